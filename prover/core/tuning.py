"""These constants of the shared numerical search decide how soon a proof is found, never if it is valid."""

from plg.semantics.limits import DIAGRAM_NODES

# Junction trees
ONE_TABLE_CELLS = 64  # Up to this size one table beats any tree.
LARGE_BAG_CELLS = 256  # What can go in a smaller bag is kept out of one this large.
DENSE_CELLS = 1 << 13  # With a bag of this size, column generation goes before the tables,
DENSE_STATEMENTS = 300  # as long as there are no more statements than this.

# Linear algebra
RIDGE = 1e-14  # This share of the diagonal is added to it, since the matrix is often singular.
SADDLE_RIDGE = 1e-6  # A row with negative weights has this ridge. Dividing by less would magnify rounding.
RIDGE_RETRIES = 1, 7, 50, 1e3, 1e5  # The ridge is multiplied by each in turn, until no pivot is 0.
SMALLEST = 1e-300  # This keeps the diagonal of an empty row positive.
CACHED_ENTRIES = 1 << 16  # So many entries of a dense matrix are multiplied at a time.
DENSE_ENTRIES = 40_000_000  # No dense matrix is larger.
SPARSE_PAIRS = 20_000_000  # No sparse step multiplies more pairs of entries.
DENSE_NANOSECONDS = 1.5e6  # A dense step this short does not repay importing scipy.
STEP_NANOSECONDS = 2e9  # A step cannot be interrupted, so none is begun that would take longer.
LONG_FLOAT_BITS = 384
LONG_FLOAT_PRODUCTS = 300_000_000  # No step in long floats takes more multiplications.

# Newton's method
LARGEST_FALL = 4.0  # A log-weight falls no further in one step.
LARGE_ROWS = (
    300  # A larger system is centred and tilted in haste, and may be left short of its exact optimum.
)
CENTRING_STEPS = 5
RESTORING_STEPS = 8
SUPPORT_STEPS = 150

# Exact arithmetic
PIVOT_SLACK_BITS = 5  # A sparser pivot may be this much smaller than the best.
UNIT_PIVOT_BITS = 8  # One that spares all elimination may be this much smaller.
TINY_ENTRIES = 40  # A system this small does not repay importing flint.
CARRIED_UNKNOWNS = 4  # A pivot's row hands on so many spare unknowns for each row that it changes.
SAMPLED_COLUMNS = 3  # So many are drawn for each row, where there are too many to use them all.
ROOMY_SHARES = 1e-13, 1e-11  # A slack above this share of its row should survive rounding. Each is tried.
REPAIRS = 6  # Rounded multipliers are corrected at most so many times.

# SAT
SLICE_PROPAGATIONS = 100_000  # The solver then hands control back, so that budgets and Ctrl-C are seen.
SPENT_VARIABLES = 200  # With so many dead variables, plus half the live ones, the solver is rebuilt.

# Values in a numerical model
CANCELLED = 1e-4  # A value this small beside its terms is read again, from their joint values.
JOINT_CELLS = 256  # A formula with so few cells is read off the model without being in the tree.

# Decision diagrams: the nodes that each round may make, and how many of the best orders it tries
DIAGRAM_ROOMS = (1 << 16, 4), (1 << 19, 4), (1 << 22, 4), (DIAGRAM_NODES, 1)
