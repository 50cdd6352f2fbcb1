"""These constants of the diagram methods decide how soon an answer is found, never whether it is valid."""

from fractions import Fraction

WIDE_FORMULA = 12  # A formula with more atoms than this is worth a diagram.
FEW_CONSTRAINTS = 24  # Each statement about several atoms may double the diagram.
LINEAR_EVENTS = 8  # A second independence has a linear statement for each subset of its events.
SELECTED_POINTS = 200  # A group takes several bits for each extreme point.
DIAGRAMS_KEPT = 6
REORDERED_NODES = 1 << 22  # A conditional query gives up the order that suits it past this.
CHECKED_NODES = 60_000  # A diagram that took more to make leaves no evidence, unless a proof is asked for.
PROVED_NODES = 4_000_000
CHECKED_BITS = 700  # The checker recurses once for each.
EXACT_WORK = 150_000  # Doubles with an error bound stand in for an exact pass that would cost more.
EXACT_CASES = 100  # Branch and bound settles for a tight bound after so many cases.
HALVINGS, BISECTIONS = (
    16.0,
    9,
)  # A rough bound on a ratio is sought so far from the best value, in so many steps.
INSET = Fraction(1, 10**12)  # A witness keeps this share of an interval away from an end that is excluded.
MARGIN = Fraction(1, 10**11)  # A bound in doubles gives way by this share, so that rounding cannot hide it.

# Column generation
MOVES = 3  # A box is halved once so many more of its points have been tried.
POLICY_ROWS = 4000
POLICY_CELLS = 1 << 22  # The first policies have about so many bits in all.
HEATS = 0.1, 0.01  # Prices are shaken by these shares, to find several good policies in one round.
