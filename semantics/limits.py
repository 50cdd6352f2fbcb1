"""This module holds the limits and tolerances that a user can meet, and the callback that limits work."""

from fractions import Fraction
from time import monotonic
from typing import Protocol

from plg.semantics.errors import require

# Input past one of these is refused.
FILE_BYTES = 20_000_000
NETWORK_ENTRIES = 10_000_000  # in the tables of one file
NESTING = 200
NUMBER_DIGITS = 1_000  # in a numerator or denominator, so it bounds exponents too
GROUND_STATEMENTS = 200_000
GROUND_FORMULA_NODES = 2_000_000
IMPORT_DEPTH = 32
POWER_FACTORS = 256  # numbers and terms in a power, once it is written as a product
CLAIM_CASES = 4096  # ways in which joined claims can hold, or fail
TABLE_FILE_CELLS = 10_000_000
TABLE_TITLE_ROWS = 100  # the header is sought among so many
EXPONENT = 2_000  # the size of the argument of `exp`

ROUNDED_DIGITS = 17  # a constant that uses `exp` is rounded outward to so many

TIME_LIMIT_SECONDS = 60.0

# Past this many cells in a junction tree's tables, answers come from parts of the theory.
TABLE_CELLS = 1 << 19
TABLE_ENTRIES = 1 << 24  # cells times the statements and separators that each one meets
EXACT_BITS = 1 << 29  # in all the weights of one model
CASE_WORK = 1 << 25  # in a proof by cases: their number, times that of the variables and formulas

DIAGRAM_NODES = 1 << 24  # held at once on the way to one decision diagram
DIAGRAM_BITS = 10_000  # its variables
DIAGRAM_DEPTH = 600  # the nesting of its formula, with the definitions of atoms and nodes put in
DIAGRAM_ROWS = 5_000  # in a network that it holds

INDEPENDENCE_PRODUCTS = 1 << 13  # joint values of one independence, outside a network with tables
NARROW_VALUES = 16  # under `mci`, an independence with more goes to a network's tables first
ODDS_RELATIONS = 512  # that one search keeps between the posteriors of subsets of the evidence
WRITTEN_ENTRIES = 256  # a point network of more statements is answered from whole tables
MARGINAL_ENTRIES = 5_000  # with more, other statements see only the network's marginal
MARGINAL_EVENTS = 6  # on the network's nodes, in that marginal
POLYTREE_PARENTS = 8  # of a node, for 2U, where k parents cost 4^k steps
PAIR_WORLDS = 16  # a refutation by pairs of worlds takes atoms with so many joint values,
PAIR_CLAIMS = 16  # and so many statements
POLYNOMIAL_WORLDS = 1 << 16  # A polynomial proof links atoms with at most so many joint values,
CHAIN_RULE_WORLDS = 1 << 10  # or so many where it goes by conditional tables,
POLYNOMIAL_CELLS = 256  # tells so many classes of them apart,
POLYNOMIAL_PRODUCTS = 500_000  # and multiplies so many pairs of terms in one step.

# A bound is tight when a model comes this close to it.
TIGHT_GAP = Fraction(1, 10**7)
TIGHT_RELATIVE_GAP = Fraction(1, 1000)

# Under `me`, two values that differ by less than this share of their size count as equal.
NUMERICAL_EQUALITY = Fraction(1, 10**9)

EXTENSIONS = 4096  # of one MCI answer
PROVED_WORLDS = 1 << 20  # that the checker lists for one MCI answer
SEARCHED_EVIDENCE = 8  # pieces in one MCI query that takes a search, and not just their odds
UNCERTAIN_EVIDENCE = 8  # pieces in one MCI query, whose truth assignments each make a reference class
RESPELT_VALUES = 1 << 10  # joint values of a formula that is rewritten to find its reference classes


class Tick(Protocol):
    """A tick is told about how many microseconds the next step takes. It raises to stop the work."""

    def __call__(self, work: float = ..., /) -> None: ...


def untimed(work: float = 0) -> None:
    """Do nothing: this is the tick of work that has no time limit."""


def timer(seconds: float) -> Tick:
    """Return a tick that refuses the proof in hand once so many seconds have passed."""
    end = monotonic() + seconds
    return lambda work=0: require(monotonic() <= end, "the time limit was reached")


def tight_gap(bound: Fraction) -> Fraction:
    """Return how near a model must come to `bound`: relative near 0 and 1, so that those must be reached."""
    return min(TIGHT_GAP, min(abs(bound), abs(1 - abs(bound))) * TIGHT_RELATIVE_GAP)


def search_gap(bound: Fraction) -> Fraction:
    """Return the accuracy that a search works to, which is never 0. A proof file's `tight` means this."""
    return min(TIGHT_GAP, abs(bound) * TIGHT_RELATIVE_GAP) if bound else TIGHT_GAP * TIGHT_RELATIVE_GAP
