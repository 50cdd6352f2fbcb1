import ctypes
import platform

import pytest
from greenlet import greenlet

from plg.prover.budget import Deadline
from plg.prover.core.turns import FIRST_TURN, take_turns


def counter(name, log, steps):
    def search(budget):
        for _ in range(steps):
            budget.check(FIRST_TURN / 100)
            log.append(name)
        yield name

    return search


def test_work_is_shared_by_weight():
    log = []
    ended = take_turns([counter("light", log, 1000), counter("heavy", log, 700)], Deadline(), [1, 10])
    assert next(ended) == "heavy"
    assert 20 <= log.count("light") <= 70
    assert list(ended) == ["light"]


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="numpy walks the stack with glibc's backtrace")
def test_numpy_finds_its_ten_frames_within_the_searchs_own_stack():
    def frames():
        return ctypes.CDLL(None).backtrace((ctypes.c_void_p * 1000)(), 1000)

    (padded,) = take_turns([lambda _: [frames()]], Deadline())
    assert padded - greenlet(frames).switch() >= 10
