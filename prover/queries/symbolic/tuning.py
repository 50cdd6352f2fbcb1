"""These limit the symbolic engine. Past one of the first five, a problem is refused as too large."""

from plg.prover.budget import SECOND

WORLDS = 1 << 20  # of the atoms that statements link together
WORLD_CLASSES = 4096  # worlds that the statements tell apart
RAYS = 5000  # corners or facets of a cone, at any stage
MUTUAL_EVENTS = 8  # in one `indep`, which stands for an equation for each subset
ROWS = 5000  # inequalities, at any stage of elimination

# Past these, a term that may be redundant is kept.
CONFLICTS = 400  # in one search for parameter values
LEAST_CONFLICTS = 20
FAILURES = 10  # so many searches that fail shorten the later ones
DEGREE = 8
VARIABLE_ORDERS = 3

PROVISO_WORK = 5 * SECOND  # for showing that some values of the params give a model
