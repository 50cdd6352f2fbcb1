"""This module makes and saves matplotlib figures. Labels are never read as mathematics or TeX."""

import io
import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Any

from plg.files import require_writable, write_file
from plg.reports.plain import printable
from plg.semantics.errors import InputError

if TYPE_CHECKING:
    import matplotlib.figure

type Figure = matplotlib.figure.Figure  # `inspect.signature` can show an alias without matplotlib

SUFFIXES = (".png", ".svg", ".pdf")


def label(text: str, width: int, lines: int = 4) -> str:
    return "\n".join(wrap(printable(text), width, max_lines=lines, placeholder=" ..."))


def _require_matplotlib() -> None:
    if not find_spec("matplotlib"):
        raise InputError("pictures need matplotlib", remedy="install it with `pip install matplotlib`")


def require_picture(path: Path, *, replace: bool) -> None:
    """Refuse now what `plot` would refuse."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot draw to {path}", remedy=f"end the name with one of {', '.join(SUFFIXES)}")
    require_writable(path, replace=replace)
    _require_matplotlib()


@contextmanager
def _style() -> Iterator[None]:
    _require_matplotlib()
    from matplotlib import rc_context

    # An SVG keeps its text as text, so that the viewer's fonts can show any script.
    style: Any = {"text.parse_math": False, "text.usetex": False, "svg.fonttype": "none", "font.size": 9}
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


class Drawable(ABC):
    @abstractmethod
    def _draw(self, figure: Figure) -> None: ...

    def figure(self) -> Figure:
        """Return it as a matplotlib figure."""
        with _style():
            from matplotlib.figure import Figure

            self._draw(drawn := Figure(layout="constrained"))
            return drawn

    def picture(self, kind: str) -> bytes:
        """Return the figure as the content of a `png`, `svg` or `pdf` file."""
        with _style():
            self.figure().savefig(content := io.BytesIO(), format=kind, dpi=150)
        return content.getvalue()

    def plot(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the figure as PNG, SVG or PDF, as the suffix says."""
        require_picture(path := Path(path), replace=replace)
        write_file(path, self.picture(path.suffix.lower()[1:]), replace=replace)
