"""These constants of the polynomial search decide how soon a proof is found, never whether it is valid."""

from fractions import Fraction

FEW_STATEMENTS = 10  # On so few, algebra goes before branch and prune.

# Certificates
MOST_STEP_WORK = 1_000_000
STEP_WORK = 600, 4000, 25_000, 150_000, MOST_STEP_WORK  # Each round's Newton steps cost no more than this,
ROUND_STEPS = 250  # and it does the work of at most so many of them.
BROAD_STEP_WORK = 4000  # A quick search stops at this round, and so does one on a large theory.
QUICK_WORK = 250_000
MOST_MONOMIALS = 25_000
HIGHEST_RISE = 8  # of the degree, above that of the premises
DEEPEST_SPLIT = 12
MOST_STATEMENTS = 64  # nearest the claim
FEW_WORLDS = 8  # With more, the claims are also written by the chain rule,
ORDERS = 6  # in the best of so many orders.
MOST_SUBSYSTEMS = 10
SQUARE_ROUNDS = 6  # Squares are added to one relaxation so many times,
SQUARES_PER_ROUND = 6
ROOT_SIZES = 1, 2, 3, 4, 6, 12  # with the largest coefficient of a root scaled to each of these.

# Models
FIRST_ROUNDS, FIRST_WORK = 1, 100_000  # A model is sought for so long before any certificate is,
MODEL_ROUNDS, MODEL_WORK = 60, 1_500_000  # and for so long beside that search.
MODEL_STATEMENTS = 200
SAMPLES = 600
SAMPLED_WEIGHTS = 1, 2, 3, 5  # A sample's weights go up to one of these.
LISTED_CELLS = 9  # With so few cells, every uniform distribution on some of them is tried too.
STARTS = 18
MARGINS = 0.5, 0.05, 1e-3  # by which the logarithm of an inequality's greater side is to pass the other
MODEL_STEPS = 30
POINTS_ROUNDED = 3
ROUNDINGS = 3, 6, 12, 40, 200, 10**4, 10**7, 10**12  # The heaviest cell is scaled to each of these.
MOVED_CELLS = 32  # The heaviest cells take the correction,
LINEAR_CHOICES = 12  # along the best of so many choices of moves.

# Bounds
GUESSES = 10  # at one end
GUESS_ROUNDS = 3  # of the search for a model that passes a guess
GUESS_STEP_WORK = 25_000
LEAST_GAIN = Fraction(1, 8)  # A guess improves on the bound by at least this share of the gap.
