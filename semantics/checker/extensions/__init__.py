"""Each module here checks one kind of proof that the linear kernel does not."""
