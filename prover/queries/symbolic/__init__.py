"""This package finds bounds as expressions in a theory's parameters."""
