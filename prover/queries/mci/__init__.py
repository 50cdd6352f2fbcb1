"""Specificity-prioritized maximization of conditional independence."""
