"""These constants of branch and prune decide how soon a proof is found, never whether it is valid."""

from fractions import Fraction

LOOSE_PRODUCTS = 400  # A program with more products than this is not searched.
GAUGE_ENTRIES = 30_000_000  # No dense table of quantities by cells is larger.
ROOT_CONTRACTIONS = 80  # The ranges of so many quantities are sought before any split,
NODE_CONTRACTIONS = 4  # and those of so many at each later node.
FIRST_REVIEW = 128  # At so many nodes, and at each double of that, a search that has stalled gives up.
NODES_BEFORE_ALGEBRA = 12  # A polynomial certificate is sought after so many nodes,
ALGEBRA_STEP_WORK = 4000  # among relaxations whose Newton steps cost no more than this.
ALGEBRA_CLAIMS = 8  # It is told that conditions are possible until it has so many claims.
LIMIT_BITS = 40  # A bound that is not exact is rounded outward to so many bits.
PLAIN_DENOMINATOR = 10**9  # A bound this simple is probably the extreme itself.
SIMPLE_DENOMINATOR = 10**3  # So is a value this simple that bisection finds.
WORK_BEFORE_SLICES = 400_000  # Such a value gets so much work to be proved exactly.
CONSTANT = 1e-11  # A quantity that moves less than this, for its size, is probably fixed.
PINCHED = 1e-10  # A box of this relative width is taken to have closed in on an irrational value.
CLEARLY_POSITIVE = 1e-6
NUDGES = Fraction(0), Fraction(1, 10**9), Fraction(1, 10**3)  # A dive leaves the best point by these shares.
GLANCES = (0.4, 0.03), (2.0, 0.1), (1e9, 0.5)  # tries at a claim on a network: seconds, share of the time
FEW_STATEMENTS = 16  # With no more than these, a model or a refutation mostly takes a node or two.
