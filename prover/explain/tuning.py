"""These limits shape explanations and comparisons."""

from fractions import Fraction

from plg.prover.budget import SECOND

STEP_WORK = 3 * SECOND  # for one step that an explanation can do without: a model or a bound
DERIVATION_WORK = 0.8 * SECOND  # for a derivation by the interval rules,
DERIVATION_WORK_PER_STATEMENT = 2000  # and this much more for each statement
FEW_BETS = 10
TRIMMING_WORK = 0.15 * SECOND  # for cutting down more bets than that
SHRINKING_WORK = 6 * SECOND  # for cutting down the statements behind one bound
SHRUNK_STATEMENTS = 60  # more are not cut down
TERM_WORK = 10 * SECOND  # for one term or one default, in the ME model

DERIVATION_STEPS = 30  # a longer one gives way to bets, unless it reads that many statements too
NETWORK_STEPS = 16  # a longer one gives way to the tables of a network
SIMPLE_DENOMINATOR = 1000  # an inexact bound near such a fraction is shown by a model at that fraction
TABLE_WORLDS = 32  # of a maximum-entropy model that is shown
CLASSES_BOUNDED = 12  # reference classes whose unstated range is worked out
MEASURED_VALUES = 256  # joint values of a default, up to which its largest gap in the ME model is found
WIDE_DEFAULTS = 50  # defaults with more, that are decided for one query

SPARSE_WORK = 2 * SECOND  # for making one polynomial identity short
WHOLE_STEP_WORK = 4000  # of a relaxation that is tried in place of an argument by cases
ALGEBRA_WAYS = 12  # ways to fail, up to which each gets an argument by algebra
NAMED_CUBES = 5  # variables, up to which every conjunction of their values may name some cells
NAMED_PAIRS = 40  # events, up to which the conjunction of any two may
INTERVALS_MEASURED = 60  # stated intervals whose value in the ME model is looked at
BASE_RATES_TRIED = 3  # that nobody gave, each of which takes another ME model
BASE_RATE_WORK = SECOND / 8  # after which no further one is tried
# Sensitivity: a number moves by this share of its distance from 0 or 1.
EXACT_STEP, ROUGH_STEP = Fraction(1, 10**5), Fraction(1, 100)
REASKED_EVENTS = 12  # With more events than this, slopes are read from a diagram where there is one.

CUT_SETS = 10
CUT_SET_PATHS = 2000  # so many are searched for them
