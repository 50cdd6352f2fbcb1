"""Models that list their worlds, for theories whose tables would be large."""
