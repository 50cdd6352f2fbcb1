"""This package is the interactive prompt."""
