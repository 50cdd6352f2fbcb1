"""A shrunk conflict is one of the minimal ones that were planted."""

from random import Random

import pytest

from plg.prover.core.conflicts import minimal_conflict


@pytest.mark.parametrize("seed", range(20))
def test_the_conflict_that_ends_earliest_is_found(seed):
    random = Random(seed)
    planted = [sorted(random.sample(range(30), random.randint(1, 6))) for _ in range(4)]
    found = minimal_conflict(range(30), lambda items: any(set(each) <= set(items) for each in planted))
    assert found == min(planted, key=lambda each: each[::-1])
