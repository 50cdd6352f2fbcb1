"""Each module or subpackage answers one kind of query."""
