"""Bounds as expressions in a theory's parameters."""
