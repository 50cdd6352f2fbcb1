"""This package answers queries about default rules."""
