"""The limits and tolerances of the network engine. None of them can make an answer wrong, only `open`."""

NETWORK_CELLS = 1 << 20  # in all the tables of a network together
OUTSIDER_CELLS = 1 << 13  # of the variables outside the graph that are read together, with their nodes
ROW_VERTICES = 2_000  # extreme points of one row
DIAGRAM_CELLS = 1 << 21  # states × values × extreme points, over all layers
BATCH_CELLS = 1 << 19  # of the partial choices that are bounded together
EXACT_CELLS = 100_000  # the work allowed for repeating a search in rationals
BOX_CELLS = 20_000_000  # and for one bound on a box of rows
OPEN_BOXES = 200_000

THINNED_PARENTS = 2  # a node that may depend on all earlier ones keeps up to so many without question
INNER_GRAPH_VARIABLES = 40  # for finding a graph that is stronger than the statements
CLOSURE_ITEMS = 11  # for the full semi-graphoid closure
GRID_POINTS = 3**7  # for proving an independence by the numbers
INDEPENDENCE_CELLS = 256

SMALLEST_ENTRY = 1e-150  # floating-point search refuses smaller nonzero numbers
MARGIN = 1e-11  # by which a witness is aimed inside each inequality, relative to its terms
