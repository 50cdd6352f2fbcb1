"""This package encodes statements as linear features, counters, relaxations and network tables."""
