"""Each module here checks a kind of proof that the linear kernel does not read.

An extension has `establish(known, evidence)`, which adds to what is known or raises `InvalidProof`.
"""
