"""These methods find the model of greatest entropy."""
