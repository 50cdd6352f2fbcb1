"""The far side of an executor, and the pool of processes behind `--jobs`."""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from plg.answering import Reasoner, Work
from plg.semantics.errors import PlgError
from plg.semantics.theory import Theory

# A prover serves one thread. Each keeps its last, since a theory's queries come one after another.
_kept = threading.local()


def pack(theory: Theory) -> bytes:
    """Pickled once for all of its queries; a worker unpacks only a theory that it does not hold already."""
    return pickle.dumps(theory)


def do_work[T](packed: bytes, engine: str, works: Sequence[Work[T]]) -> list[T | PlgError]:
    """A refusal ends the list, so that what came before it is still shown."""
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


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """Leaving the block ends the workers at once, with whatever they were doing."""
    import_module("plg.prover.numeric")  # forked workers then need not each load it
    others, threads = set(multiprocessing.active_children()), set(threading.enumerate())
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
    try:
        yield pool
    finally:
        workers = set(multiprocessing.active_children()) - others
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.terminate()
        # If the pool's own thread is still closing its pipes at exit, Python prints a traceback.
        for thread in set(threading.enumerate()) - threads:
            if not thread.daemon:
                thread.join()
