"""A batch of work runs here or on any `concurrent.futures.Executor`, and its results come in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING, Any

from plg.answering import Reasoner, Work
from plg.progress import progress
from plg.semantics.errors import PlgError
from plg.semantics.language.theory import Theory
from plg.settings import PROGRESS_COLUMNS

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a batch. `finished` is what the call would return, with only the answers so far."""

    def __init__(self, finished: Any) -> None:
        super().__init__()
        self.finished = finished


def gathered[T, R](items: Iterable[T], report: Callable[[tuple[T, ...]], R]) -> R:
    """Return the report on all the items, or after Ctrl-C raise `Interrupted` with the one on those done."""
    done: list[T] = []
    try:
        for item in items:
            done.append(item)
    except KeyboardInterrupt:
        raise Interrupted(report(tuple(done))) from None
    return report(tuple(done))


def carry_out[T](
    batch: Iterable[tuple[Theory, Sequence[Work[T]]]],
    total: int,
    reasoner: Reasoner,
    executor: Executor | None,
    together: bool = False,
) -> Iterator[T]:
    """An executor is given all the work at once. Without one, each piece is done when it is asked for.

    `together` gives each theory's work to one worker, so that it is compiled only once.
    """
    if executor is None:
        return _in_order((partial(w, reasoner, theory) for theory, works in batch for w in works), total)
    import pickle

    from plg.workers import do_work

    tasks = []
    for theory, works in batch:
        packed = pickle.dumps(theory)
        for share in [works] if together else [[work] for work in works]:
            tasks.append((executor.submit(do_work, packed, reasoner.engine, share), len(share)))
    steps = (partial(_outcome, future, place) for future, count in tasks for place in range(count))
    return _in_order(steps, total, [future.cancel for future, _ in tasks])


def _outcome[T](future: Future[list[T | PlgError]], place: int) -> T:
    outcome = future.result()[place]
    if isinstance(outcome, PlgError):
        raise outcome
    return outcome


def _in_order[T](
    steps: Iterable[Callable[[], T]], total: int, cancels: Iterable[Callable[[], object]] = ()
) -> Iterator[T]:
    start = monotonic()
    try:
        for number, step in enumerate(steps, 1):
            filled = "#" * (PROGRESS_COLUMNS * (number - 1) // total)
            bar = f"[{filled:-<{PROGRESS_COLUMNS}}] " * (total > 1)
            with progress(f"{bar}answering {number} of {total}", start):
                result = step()
            yield result
    except BaseException:
        for cancel in cancels:
            cancel()
        raise
