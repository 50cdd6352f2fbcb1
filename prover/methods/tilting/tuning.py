"""These constants of tilting decide how soon a proof is found, never whether it is valid."""

GROWTH = 4.0  # β grows at least by this factor from one stage to the next.
STEPS_A_STAGE = 60
STEPS_TO_RETREAT = 12  # A stage that takes more steps may be begun again,
RETREAT = 8.0  # with β smaller by this factor,
RETREATS = 20  # at most so many times.
LIGHTEST = 1e-13  # A column that falls to this share of its first weight is ignored.
HASTY_START = 30.0  # A hasty tilt starts with β times the largest cost at this,
HASTY_GROWTH = 2.6  # and multiplies it by this
HASTY_STEPS = 32  # so many times.
HASTY_FALL = 3.0  # A log-weight falls no further in one of its steps.
NEAR_A_BOUND = 1e-3  # In a large theory, no witness is sought for a known bound until the value is this near.
RARE_CONDITION = 1e4  # Cells that outweigh the condition by this much get larger units.
ENDLESS = 1e40  # A quotient that gets this large is taken to have no bound worth seeking.
LEAST_PRUNED = 200  # With so many columns, barren bags are left out,
LARGEST_TRUNK = 0.8  # if no more than this share of the columns remains.
LEAST_WINDOW = 600  # The first window has a twelfth of the columns, but at least this many
FIRST_WINDOW = 6000  # and at most this many.
WINDOW_SAVING = 5  # A window is tried only if the whole is so many times as large.
