"""This module holds the far side of an executor, and the pool of processes behind `--jobs`."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager

from plg.answering import Reasoner, Work
from plg.semantics.errors import PlgError

# A prover serves one thread. Each keeps its last, since a theory's queries come one after another.
_kept = threading.local()


def do_work[T](packed: bytes, engine: str, works: Sequence[Work[T]]) -> list[T | PlgError]:
    """A worker unpickles only a theory that it does not hold. A refusal ends the list of outcomes."""
    if getattr(_kept, "key", None) != (packed, engine):
        _kept.theory, _kept.reasoner, _kept.key = pickle.loads(packed), Reasoner(engine), (packed, engine)
    outcomes: list[T | PlgError] = []
    try:
        for work in works:
            outcomes.append(work(_kept.reasoner, _kept.theory))
    except PlgError as error:
        outcomes.append(error)
    return outcomes


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


class _WorkerPool(ProcessPoolExecutor):
    if sys.platform != "win32":

        def submit[**P, T](self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
            """Hold Ctrl-C back while a worker may start. The worker inherits the mask, and so stays quiet."""
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                return super().submit(work, *args, **kwargs)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """Leaving the block ends the workers at once, with whatever they were doing."""
    # The fork server loads these once, so that each worker need not.
    multiprocessing.set_forkserver_preload(
        ["__main__", __name__, "plg.prover.engine", "plg.prover.queries.numeric"]
    )
    threads, pool = set(threading.enumerate()), _WorkerPool(jobs, initializer=_start_worker)
    try:
        yield pool
    finally:
        pool.terminate_workers()
        # If the pool's own thread is still closing its pipes at exit, Python prints a traceback.
        for thread in set(threading.enumerate()) - threads:
            if not thread.daemon:
                thread.join()
