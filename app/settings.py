"""These are the limits and tuning constants of the API, the command line and the reports."""

import sys
from fractions import Fraction

SIGNIFICANT_DIGITS = 6  # of a value that is shown rounded
EXACT_DIGITS = 12  # an exact decimal with no more digits than this is shown whole
EASY_DENOMINATOR = 99  # An answer leads with a fraction only up to this.
READABLE_DENOMINATOR = 9_999  # the largest one that a fraction is shown with

NAMES_NOTED = 8  # unmentioned atoms that one note spells out
DROPPED_NAMED = 3  # of the dropped statements that one line makes
NOTES_SHOWN = 10  # on the input, at one time

PIPE_COLUMNS = 200  # the widest table that is written to a file or pipe
SUMMARY_LETTERS = 90  # a longer account of an extension takes a line for each clause
SMALL_VALUE = Fraction(1, 20)  # Where MCI and ME give less than this, bars and plots take a log scale.
BAR_COLUMNS = 21  # so that a column is 0.05

COLLECTION_THRESHOLD = 100_000  # new objects between garbage collections, while plg is at work

PROGRESS_DELAY_SECONDS = 1.0
PROGRESS_TICK_SECONDS = 0.5

DEFAULTS_LISTED = 3  # of one statement, that fare alike; more are counted
DEFAULT_LETTERS = 60  # of a default's name, beside how it fares
SWEEP_POINTS = 10_000
SWEEP_STEPS = 10  # unless others are asked for
LOG_DIGITS = 4  # of a value between the ends of a sweep by ratios
HALVINGS = 24  # of the step in which the extensions change
CHANGES_LOCATED = 12  # for one query
LISTED_WORLDS = 4096  # in the ME distribution that the API returns
SUBGROUPS = 10_000  # that `rates` states
CATEGORY_VALUES = 12  # in a column that `score` sorts cases by, though the theory never mentions it
KINDS_SHOWN = 40  # in the text of `score`
PAGE_ARGUMENTS = 60
PROGRESS_COLUMNS = 20
PLOTTED_QUERIES = 40
PLOTTED_SIZE = 1e100
DRAWN_NODES = 300
JOBS = 61 if sys.platform == "win32" else 256  # Windows allows a pool no more
WORKER_ATTEMPTS = 3  # at one piece of work, whose workers are killed
UNDO_STEPS = 200

EDITOR_SECONDS = 2.0  # for each answer in an editor, unless told
EDITOR_PAUSE_SECONDS = 0.25  # without an edit, before solving starts
EDITOR_REFRESH_SECONDS = 0.1  # between two showings of new answers
EDITOR_POLL_SECONDS = 0.5  # between two looks at the files that a theory reads
EDITOR_WAIT_SECONDS = 8.0  # for the answers, where an editor asks only once
EDITOR_SOLVERS = 4  # files that are solved at once
EDITOR_INSTANCES = 12  # of a `forall` query that are answered, and of an atom's statements that are quoted
EDITOR_MARKS = 200  # errors and notes on one file, and lines of one clash
EDITOR_NEIGHBOURS = 500  # files of a folder that a rename searches for importers

WORLDS_SHOWN = 5  # most normal worlds that `ranks` lists, unless told
SHORTFALLS_SHOWN = 6  # statements of a clash, with how far each is out
INSTANCES_WRITTEN = 24  # of a `forall` line, that a repair spells out
REASONS_SECONDS = 0.6  # of counted work beyond an answer's own, for cutting down what blocks its defaults
REFUSAL_SECONDS = 5.0  # for finding a repair, when a statement is refused

CITED_LETTERS = 100  # of one statement or formula in an explanation
SECTION_LINES = 40  # a longer part of an explanation loses its middle
REPEATED_LINES = 5  # a longer part is not shown twice
WHOLE_STAKES = 10_000  # bets are scaled to whole numbers up to this
OUTCOMES_SPELT = 7  # with more variables, a world shows only what is true in it
EXTENSIONS_EXPLAINED = 8

RANKINGS = "slope", "narrowing"  # of statements, in a report on sensitivity
INFLUENCES_SHOWN = 20
ARGUED_EVENTS = 24  # `explain` gives a fault tree with more only its cut sets
