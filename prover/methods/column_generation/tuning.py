"""These constants of column generation decide how soon a proof is found, never whether it is valid."""

NEIGHBOURHOOD_CELLS = 1 << 8, 1 << 11, 1 << 13, 1 << 16, 1 << 18
POOL_ROWS = 1500
POOL_VARIABLES = 2000
ROUGH_GAP = 2e-3  # A pool's tilt stops at this gap while better worlds are still being found.
TIED = 1e-9  # A world that gains less than this is level with those of the pool.

# The search for worlds
CHAINS = 512
SWEEPS = 8
BANNED_GAIN = -1e9  # A Gibbs chain scores an impossible world so.
MOMENT_ROUNDS = 60
WALKS = 128
WALK_STEPS = 12
WALK_MOVES = 40  # So many moves are weighed at each step.
HEATS = 1e-11, 0.003, 0.01, 0.03  # Exact draws have these temperatures, as shares of the largest gain.

# Proof by cases
PIECE_VARIABLES = 4  # Formulas are cut into pieces this narrow, to choose the variable to split on.
