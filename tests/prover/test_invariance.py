"""Under all three semantics, an answer depends on what a theory means and not on how it is written."""

import pytest
from invariance_trials import trial


@pytest.mark.parametrize("extreme", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_respelling_swapping_and_complements_change_nothing(seed, extreme):
    statuses = trial(seed, extreme, seconds=3)
    assert statuses == ["inconsistent"] or any("tight" in status for status in statuses)
