"""A theory is solved in a process of its own, which the next edit can end at once, whatever it is doing."""

import asyncio
import multiprocessing
import os
import sys
from collections.abc import AsyncGenerator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection

from plg import api
from plg.lsp.findings import Finding, Remark, Severity, faults, solved
from plg.semantics.errors import InputError
from plg.workers import preload, start_worker


def _solve(text: str, file: str, seconds: float, pipe: Connection) -> None:
    start_worker()
    if sys.platform != "win32":
        os.nice(10)  # typing comes first
    try:
        for finding in solved(api.parse(text, file=file, time_limit=seconds)):
            pipe.send(finding)
    except InputError as error:  # an import has changed since the text was read
        pipe.send(faults(error)[0])
    except Exception as error:
        pipe.send(Remark(Severity.WARNING, f"no more answers, because of a fault in plg: {error!r}", None))
    pipe.send(None)


async def findings(text: str, file: str, seconds: float) -> AsyncGenerator[Finding]:
    """Yield each finding as it is made. Closing the generator kills the process."""
    preload(__name__)
    receiving, sending = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_solve, args=(text, file, seconds, sending), daemon=True)

    def start() -> None:
        with sending:
            process.start()

    def kill(_: object) -> None:
        if process.pid:
            process.kill()

    def clear() -> None:
        process.join()
        receiving.close()

    # Each step may block, so they take turns on a thread. The first start waits for the fork server.
    thread = ThreadPoolExecutor(1)
    started = thread.submit(start)
    try:
        await asyncio.shield(asyncio.wrap_future(started))
        while finding := await asyncio.wrap_future(thread.submit(receiving.recv)):
            yield finding
    except EOFError, OSError:
        yield Remark(Severity.WARNING, "no more answers: the solver was killed, perhaps for its memory", None)
    finally:
        started.add_done_callback(kill)
        thread.submit(clear)
        thread.shutdown(wait=False)
