"""Methods on one decision diagram, for wide formulas over independent, dependent or mixed events."""
