"""This package finds short derivations by interval rules, which a person can read."""
