"""These limits and tolerances of the network methods can make an answer `open`, but never wrong."""

# Structure
NETWORK_CELLS = 1 << 20  # All the tables of a network together are no larger.
OUTSIDER_CELLS = 1 << 13  # Variables outside the graph that are read together have no more joint values.
THINNED_PARENTS = 2  # A node that may depend on all earlier ones keeps so many without question.
INNER_GRAPH_VARIABLES = 40  # With more, no graph that is stronger than the statements is sought.
ROW_VERTICES = 2_000  # No row has more extreme points.
MERGED_VALUES = 256  # A group with more joint values is not made one node.
MONOMIALS = 2_000

# Point networks
EXACT_WORK, EXACT_NODE_WORK = (
    20_000,
    100,
)  # Floats take over past this, and so much for each node that is read.
CONTRACTION_CELLS = 1 << 24  # No table in floats is larger, but for the network's own.
CONTRACTION_WORK = 10**10  # A plan that would take longer, about three hours, is not begun.

# Branch and bound
DIAGRAM_CELLS = 1 << 21  # This limits states × values × extreme points, over all layers.
BATCH_CELLS = 1 << 19  # Partial choices with so many cells in all are bounded together.
CHEAP_CELLS = 8_000  # A smaller batch branches again before it is bounded.
NEAR_ENOUGH = 20  # Above 0, a bound need only come within one part in so many of the best choice.
EXACT_CELLS = 100_000  # A search of this size is repeated in rationals.
BOX_CELLS = 20_000_000  # One bound on a box of rows visits no more cells.
LISTED_CELLS = 1 << 21  # Bernstein's form is used only if all choices of rows have so many cells in all,
BERNSTEIN_PARAMETERS = 6  # there are no more parameters than this,
BERNSTEIN_WORK = 10**8  # and a Newton step on it takes no more multiplications.
OPEN_BOXES = 200_000
OPEN_CELLS = 1 << 22  # The open boxes of a search by Taylor models have no more ends in all.
TAYLOR_COORDINATES = 150  # No Taylor model has more,
TAYLOR_CELLS = 1 << 22  # and those of one layer have no more coefficients.
SMALLEST_ENTRY = 1e-150  # The search in floats refuses smaller numbers, other than 0.

# Folding
FOLD_WORK = 300_000  # A node that takes more to fold does not hold up the search.
FOLD_ERROR = 1e-6  # Messages whose errors sum to more are not used.
HULL_POINTS = 2_000  # No message keeps more extreme points,
HULL_CELLS = 10**9  # or is chosen from candidates with more entries.
HULL_BATCH = 1 << 17  # Candidates with so many entries are pruned together.
HULL_DIMENSIONS = 5  # A hull of more dimensions is not sought.
HULL_MISS = 1e-11  # A point is kept unless the others give each of its entries so nearly.

# Mixtures and witnesses
MIXTURE_STAGES, MIXTURE_STEPS, MIXTURE_GROWTH = 14, 25, 6.0
LONGEST_STEP, LOG_FLOOR = 100.0, -60.0  # These limit the log-weights of a mixture.
SQP_UNKNOWNS, SQP_STEPS = 200, 60
PROJECTION_STEPS = 50
MARGIN = 1e-11  # A witness is aimed so far inside each inequality, relative to its terms.
REFINEMENTS = 64  # Each of these exact Newton steps gains about a dozen digits.
NEGLIGIBLE = 1e-14  # A smaller weight on an extreme point is also tried as 0.

# Independence
CLOSURE_ITEMS = 11  # The semi-graphoid closure is taken over no more items.
GRID_POINTS = 3**7  # A proof by the numbers tests no more choices of rows.
INDEPENDENCE_CELLS = 256  # A claim with more joint values is tested on pairs of its variables.
RANDOM_MODELS, TESTED_PAIRS = 4, 200

# Maximum entropy
SWEEPS, BISECTIONS, ROOT_STEPS = 500, 64, 30
LAST_NODES = 8  # So many nodes are tried as the last one, whose rows are solved to meet the equations.
