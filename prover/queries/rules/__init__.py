"""Default rules."""
