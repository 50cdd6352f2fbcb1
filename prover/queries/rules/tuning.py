"""These are the limits and tolerances of the rule engine."""

from plg.prover.budget import SECOND

PARTS_KEPT = 32  # solvers kept for later queries
NAMES_SHOWN = 5  # statements that a note lists
GROUPS_SHOWN_TOGETHER = 3  # past so many unconnected groups of rules, `c` and `me` set aside what they can

# Past this many connected rules, exponents are worked out only for a query that needs them.
EAGER_EXPONENT_RULES = 150
# `ranks` solves equation 9 case by case when no more exponents than this are unsettled.
REFINED_EXPONENTS = 24
SOLVING_WORK = 15 * SECOND  # for solving equation 9 case by case, where other steps wait their turn
SPARE_WORK = SECOND  # to show that a query known to fail has the limit 0
FAILURES_BEFORE_RESTART = 12  # in the search for weights; it grows by half each time

# The worlds of the connected statements are counted up to this many, and followed to small ε when
# the rules sort them into no more than so many kinds.
COUNTED_WORLDS = 1 << 20
FOLLOWED_KINDS = 50_000
FITTED_KINDS = 3_000  # for the exponents that `ranks` lists
# A limit that no verdict needs is sought only up to these sizes; work is kinds times rules.
LIMIT_WORLDS = 1 << 16
LIMIT_WORK = 2_000

# The entropy solution is followed through ε/(1 - ε) = 2^-k, and read when k is a power of two.
EARLY_STOPS = (1, 2, 4, 6, 8, 12, 16, 24, 32)  # the path bends here; after these, k doubles
FIRST_READING = 256  # by now ε outweighs any number of worlds that is counted, many times over
LATE_READING = 1024  # logarithms are not believed before this
LAST_READING = 8192
LAST_SPARE_READING = 2048  # for a limit or an exponent that no verdict needs
BATCH_KINDS = 256
NEWTON_STEPS = 2_000
NEWTON_RISE = 2  # the most that one step adds to a world's log-probability
ROUGH_STEP = 1e-2

SETTLED = 1e-13  # a logarithm that moves or bends less than this when k doubles has stopped
LIMIT_DENOMINATOR = 10**5
EXPONENT_DENOMINATOR, EXPONENT_ERROR = 12, 2e-3

CLASH_BLOCKS = 8  # A long clash is shrunk in so many blocks before its entries are tried singly.
