"""The working precision of flint is one setting for the whole process, so threads take turns with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_TURN = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """All arithmetic on flint's balls belongs inside this."""
    with _TURN, ctx.workprec(bits):
        yield
