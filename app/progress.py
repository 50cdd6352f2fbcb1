"""Long work gets a status line. It shows on a terminal only, and only once the work has run a while."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from plg.settings import PROGRESS_DELAY_SECONDS, PROGRESS_TICK_SECONDS


@contextmanager
def progress(activity: str, since: float | None = None) -> Iterator[None]:
    """`since` is when the whole batch began, by `time.monotonic`, so that many short steps show too."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield
        return
    from threading import Event, Thread

    start, done = since or monotonic(), Event()
    columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80

    def show() -> None:
        shown = ""
        pause = max(0.0, start + PROGRESS_DELAY_SECONDS - monotonic())
        while not done.wait(pause):
            shown = f"{activity}, {monotonic() - start:.0f} s (Ctrl-C stops)"[: columns - 1]
            print(f"\r{shown}", end="", file=sys.stderr, flush=True)
            pause = PROGRESS_TICK_SECONDS
        if shown:
            print(f"\r{'':{min(len(shown) + 2, columns - 1)}}\r", end="", file=sys.stderr, flush=True)

    ticker = Thread(target=show, daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
