"""These constants say how far the interval rules search. None of these bears on soundness."""

# Effort is the number of terms that a search may set up.
QUICK = 40
THOROUGH = 20_000
PREMISES_PER_TERM = 16  # so many premises of inferences cost as much as one term
FIRST_ROUND = 40  # bounds are propagated after this much effort, and each time that it has grown
ROUND_GROWTH = 3
SWEEPS = 12  # passes over the inferences in one round

# Widths count the bits that a truth table needs: one for an atom, more for a many-valued variable.
FORMULA_BITS = 8  # a wider formula is treated as an atom, and tied to its operands by counting
TERM_BITS = 10
BACKGROUND_BITS = 12  # facts join the logic up to this width; the others act as probabilities of 1

NEAR_STATEMENTS = 16  # read for one term
EFFORT_PER_STATEMENT = 6  # a small effort reads fewer, and takes fewer facts
PIVOTS = 16  # events that one term is split on
PIVOT_OPERANDS = 4  # a formula with more operands does not offer them as pivots
REWRITTEN_LENGTH = 80  # a formula with more atoms and connectives is shown as it stands
PARTITION_CELLS = 32  # a variable with more values is split one value at a time
DEPTH_COST = 0.5  # doubling the length of an argument counts as this many speculative premises

# A bound whose denominator grows past LONG_BITS is rounded outward, keeping KEPT_DIGITS.
LONG_BITS = 128
KEPT_DIGITS = 20
MOST_PLACES = 900
# A derivation of more than SHORT_PROOF steps must gain more than one part in LEAST_GAIN.
SHORT_PROOF = 16
LEAST_GAIN = 10**12
PRUNED_BOUNDS = 16  # with more bounds on its terms, an expression keeps the steps for them all
