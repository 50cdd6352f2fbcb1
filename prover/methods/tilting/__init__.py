"""Tilting the maximum-entropy model gives hard bounds for linear theories."""
