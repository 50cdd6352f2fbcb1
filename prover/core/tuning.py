"""Constants of the numerical search. They decide how soon a proof is found, never whether it is valid."""

# Linear algebra
RIDGE = 1e-14
SPARSE_RIDGE = 1e-14
SADDLE_RIDGE = 1e-8
RIDGE_RETRIES = 1, 7, 50, 1e3, 1e5  # multiples of the ridge, until no pivot is 0
CACHED_ENTRIES = 1 << 16  # of a dense matrix, that are multiplied at a time
LONG_FLOAT_BITS = 384
DENSE_NANOSECONDS = 1.5e6  # a dense step this short does not repay importing scipy
DENSE_ENTRIES = 40_000_000
STEP_NANOSECONDS = 2e9  # a step cannot be interrupted, so none is begun that would take longer
SPARSE_PAIRS = 20_000_000
LONG_FLOAT_PRODUCTS = 300_000_000

# Newton's method
LARGEST_FALL = 4.0  # of a log-weight, in one step
STEPS_A_STAGE = 60
SUPPORT_STEPS = 150

# Tilting
GROWTH = 4.0  # of β, from one stage to the next
RARE_CONDITION = 1e4  # cells that outweigh the condition by this much get larger units
ENDLESS = 1e40  # a quotient that gets this large is taken to have no bound worth seeking
ALWAYS_EXACT_ROWS = 300  # up to here, tilt on to the exact optimum although the bound is tight already
LEAST_WINDOW = 600  # columns near the query that are tried first: a twelfth of all, within these two
FIRST_WINDOW = 6000
WINDOW_SAVING = 5  # a window is tried only if the whole is so many times as large

# Maximum entropy
ENTROPY_GROWTH = 5.0
ENTROPY_STAGES = 60
ENTROPY_STEPS = 250  # enough for a weight to fall to the least that a double holds
JOINT_CELLS = 256  # of a formula that is read off the model without being in the tree
TANGENT_ROUNDS = 80
ENTROPY_ERROR = 1e-10  # relative, in each cell
ENTROPY_DRIFT = 1e-7  # the most that rounding may move a cell, where long floats cannot do better
ENTROPY_NOISE = 1e-14  # of a difference, relative to its terms
ENTROPY_TIE = 1e-11  # peaks whose entropies are this close cannot be ranked
ENTROPY_BOXES = 15  # that are searched for the highest peak,
ENTROPY_QUANTITIES = 12  # where no more than so many values are left to split
CANCELLED = 1e-4  # a value this small beside its terms is read again, from their joint values
FACTOR_ROWS = 4000
FACTOR_STEPS = 120
FACTOR_SAMPLES = 12  # worlds for each factor that is free to move
FACTOR_RELEASES = 4  # times that a step is solved again, without the factors that it would make negative
FACTOR_RAREST = 1e-5
FACTOR_MARGIN = 1e-5  # by which a fitted model meets each inequality, so that rounding it does no harm

# Branch and prune
GLANCES = (0.4, 0.03), (2.0, 0.1), (1e9, 0.5)  # tries at a claim on a network: seconds, share of the time
ROOT_CONTRACTIONS = 80  # quantities whose range is sought before any split
LOOSE_PRODUCTS = 400
NODE_CONTRACTIONS = 4
FIRST_REVIEW = 128  # nodes; at this count and each double of it, a search that has stalled is given up
NODES_BEFORE_PAIRS = 12
PLAIN_DENOMINATOR = 10**9  # a bound this simple is probably the extreme itself
PINCHED = 1e-10  # the relative width at which a box is taken to have closed in on an irrational value
CLEARLY_POSITIVE = 1e-6
GAUGE_ENTRIES = 30_000_000

# Theories too entangled for tables
NEIGHBOURHOOD_CELLS = 1 << 8, 1 << 11, 1 << 13, 1 << 16, 1 << 18
DENSE_CELLS = 1 << 13  # in one bag; from here on a pool of worlds goes before the tables,
DENSE_STATEMENTS = 300  # for up to so many statements
POOL_ROWS = 1500
POOL_VARIABLES = 2000
CHAINS = 512
SWEEPS = 8
WALKS = 128
WALK_STEPS = 12
WALK_MOVES = 40  # that are weighed at each step
HEATS = 1e-11, 0.003, 0.01, 0.03  # of exact draws, as shares of the largest gain
MOMENT_ROUNDS = 60
ROUGH_GAP = 2e-3  # at which a pool's tilt stops while better worlds are still being found
TIED = 1e-9  # a world that gains less is level with the pool's
