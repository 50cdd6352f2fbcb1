"""Column generation builds models from listed worlds, for theories whose tables would be large."""
