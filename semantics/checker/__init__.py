"""This is the proof checker, which works in exact arithmetic and imports nothing from the search.

The modules here are the linear kernel. It checks models, and linear bounds and refutations. In reading order:

- `trees`, `linear`: a witness is a distribution, and a sum of features is nowhere negative.
- `claims`: a distribution meets a claim.
- `frames`: the constraints that a proof cites are those of its statements.
- `premises`: those statements are in force in the theory.
- `evidence`: what each piece of evidence establishes.
- `proof_file`: what is established gives the answer that is claimed.

Every other kind of evidence names a module of `extensions`, which is imported when that kind is first met.
"""
