"""Every test runs BLAS on one thread, as the command line does."""

import os
import time

import pytest

# On a busy machine, BLAS's threads wait for each other and make small products twenty times slower.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture
def without(monkeypatch):
    """Take the named methods out of the table."""
    from plg.prover import schedule  # It loads numpy, which must see the setting above.

    def remove(*names):
        kept = tuple(method for method in schedule.METHODS if type(method).__name__ not in names)
        assert len(kept) == len(schedule.METHODS) - len(names)
        monkeypatch.setattr(schedule, "METHODS", kept)

    return remove


@pytest.fixture(autouse=True)
def limits_in_processor_time(monkeypatch):
    """A busy machine must not use up a query's time."""
    monkeypatch.setattr("plg.prover.budget.monotonic", time.process_time)
