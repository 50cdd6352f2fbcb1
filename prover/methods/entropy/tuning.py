"""These are the tolerances of maximum entropy, and the constants of its searches."""

# Accuracy
ENTROPY_ERROR = 1e-10  # This is the relative error that each cell may have.
ENTROPY_DRIFT = 1e-7  # Where long floats cannot do better, rounding may move a cell this far.
ENTROPY_NOISE = 1e-14  # A difference this small beside its terms counts as 0.
ENTROPY_TIE = 1e-11  # Peaks whose entropies are this close cannot be ranked.
LOWEST_LOG = -650.0  # No cell's logarithm falls below this floor.
TOO_RARE = 1e-260  # A probability this small may have been held up by that floor.

# Newton's method on a cone
ENTROPY_GROWTH = 5.0  # The springs that hold the slacks weaken by this factor at each stage.
ENTROPY_STAGES = 60
ENTROPY_STEPS = 250  # These are enough for a weight to fall to the least that a double holds.
ROUGHLY = 0.3  # A log-weight must be this near its target before the next stage.

# Non-linear statements
ENTROPY_BOXES = 5000  # So many boxes are searched for the highest peak.
SAME_PEAK = 1e-3  # Peaks are one if they give each cell of the non-linear statements this near a probability.
ROW_BOXES = 2000  # On a network, so many boxes of rows are narrowed.
PAIRED_STATES = 256  # The states of a layer with no more are compared in pairs.
MOST_SHARES = 0.99  # Below 1 the peak is the highest, and the rest is room for rounding.
TANGENT_ROUNDS = 80
SOFTEST_SPRING, STIFFEST_SPRING = 0.03, 1e-4  # A tangent gives this much, for its size, at first and at last.

# Fitting factors
FACTOR_ROWS = 4000
FACTOR_STEPS = 120
FACTOR_SAMPLES = 12  # So many worlds are drawn for each factor that is free to move.
FACTOR_RELEASES = 4  # A step is solved so many times, without the factors that it would make negative.
FACTOR_RAREST = 1e-5  # A fitted model cannot tell a smaller probability from 0.
FACTOR_MARGIN = 1e-5  # A model that is to be rounded meets each inequality with this much to spare.

# Priors
PRIOR_CELLS = 200  # A prior whose factors have so few cells is read whole,
PRIOR_JOINT_CELLS = 1 << 14  # and a larger one on just the variables in question, if they have so few.
