"""This package holds what a theory can say: formulas, expressions and statements."""
