"""Theories whose independences are those of one network, and derivations of independence."""
