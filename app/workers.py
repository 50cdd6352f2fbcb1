"""This module holds the far side of an executor, and the pool of processes behind `--jobs`."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import contextmanager
from functools import partial

from plg.answering import Reasoner, Work, WorkerLost
from plg.semantics.errors import PlgError
from plg.settings import WORKER_ATTEMPTS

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


def preload(*modules: str) -> None:
    """Have the fork server load the prover and these modules once, so that each worker need not."""
    multiprocessing.set_forkserver_preload(
        ["__main__", __name__, "plg.prover.engine", "plg.prover.queries.numeric", *modules]
    )


def start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


class _WorkerPool(ThreadPoolExecutor):
    """Each thread hands its work to a process of its own, and replaces one that dies.

    A death breaks a whole `ProcessPoolExecutor`, so with one for all, it would lose every worker's work.
    """

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs)
        self._processes: dict[int, ProcessPoolExecutor] = {}
        self._lock, self._has_ended = threading.Lock(), False

    def submit[**P, T](self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return super().submit(self._hand_on, partial(work, *args, **kwargs))

    def _hand_on[T](self, work: Callable[[], T]) -> T:
        thread = threading.get_ident()
        for _ in range(WORKER_ATTEMPTS):
            try:
                with self._lock:
                    if self._has_ended:
                        raise CancelledError
                    if thread not in self._processes:
                        self._processes[thread] = ProcessPoolExecutor(1, initializer=start_worker)
                    if sys.platform != "win32":  # a worker inherits the mask, and so is quiet as it starts
                        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                    future = self._processes[thread].submit(work)
                return future.result()
            except BrokenExecutor, BrokenPipeError:
                with self._lock:
                    self._processes.pop(thread, None)
        raise WorkerLost(
            f"a worker was killed {WORKER_ATTEMPTS} times on the same piece of work"
            "\n  hint: memory may have run out; try fewer --jobs"
        )

    def end(self) -> None:
        self.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._has_ended = True
            for process in self._processes.values():
                process.terminate_workers()


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """Leaving the block ends the workers at once, with whatever they were doing."""
    preload()
    threads, pool = set(threading.enumerate()), _WorkerPool(jobs)
    try:
        yield pool
    finally:
        pool.end()
        # If a pool's own thread is still closing its pipes at exit, Python prints a traceback.
        for thread in set(threading.enumerate()) - threads:
            if not thread.daemon:
                thread.join()
