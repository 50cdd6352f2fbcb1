"""These constants of tilting decide how soon a proof is found, never whether it is valid."""

GROWTH = 4.0  # β grows at least by this factor from one stage to the next.
STEPS_A_STAGE = 60
RARE_CONDITION = 1e4  # Cells that outweigh the condition by this much get larger units.
ENDLESS = 1e40  # A quotient that gets this large is taken to have no bound worth seeking.
ALWAYS_EXACT_ROWS = 300  # Up to here, a tilt goes on to the exact optimum although it is tight already.
LEAST_WINDOW = 600  # The first window has a twelfth of the columns, but at least this many
FIRST_WINDOW = 6000  # and at most this many.
WINDOW_SAVING = 5  # A window is tried only if the whole is so many times as large.
