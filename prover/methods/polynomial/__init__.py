"""Algebra settles claims that are tight along a whole surface, which no box can."""
