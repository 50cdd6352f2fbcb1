"""This package says what formulas, statements and proofs mean, and holds the checker."""
