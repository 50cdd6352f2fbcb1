"""Time limits. Every loop that can run long checks a deadline."""

from math import inf
from time import monotonic


class OutOfTime(Exception):
    """The engine that catches this answers `open`, with the best bounds it has."""


class Deadline:
    def __init__(self, seconds: float = inf) -> None:
        self._end = monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - monotonic())

    def check(self) -> None:
        if monotonic() >= self._end:
            raise OutOfTime

    def share(self, fraction: float) -> Deadline:
        """An earlier deadline, which leaves the rest of the time to what follows."""
        return Deadline(self.remaining * fraction)
