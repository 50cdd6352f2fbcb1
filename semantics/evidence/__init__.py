"""This package holds answers, proofs and models, as frozen data."""
