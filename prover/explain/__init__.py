"""This package turns answers into arguments, proof files and repairs."""
