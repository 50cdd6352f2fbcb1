from fractions import Fraction

import pytest
from scipy.stats import binomtest

from plg.grammar.wilson import wilson_interval


@pytest.mark.parametrize("confidence", ["0.5", "0.95", "0.9999"])
@pytest.mark.parametrize(("k", "n"), [(0, 1), (1, 1), (12, 340), (5, 10), (1, 10**7), (10**6 - 2, 10**6)])
def test_it_is_scipys_interval_rounded_outward(k, n, confidence):
    low, high = wilson_interval(Fraction(k), Fraction(n), Fraction(confidence))
    truth = binomtest(k, n).proportion_ci(float(confidence), "wilson")
    assert 0 <= truth.low - low <= 1.1e-5 * min(low, 1 - low)
    assert 0 <= high - truth.high <= 1.1e-5 * min(high, 1 - high)
