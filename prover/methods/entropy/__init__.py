"""The model of greatest entropy."""
