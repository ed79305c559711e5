"""What all figures share: each method's look, the type, and repeatable files."""

import io
import textwrap
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from tverskyml._util.words import printable

Looks = dict[str, dict[str, Any]]

# From Okabe and Ito's palette and Paul Tol's. Black is kept for the critical difference.
_COLOURS = (
    *("#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#777777"),
    *("#332288", "#56B4E9", "#882255", "#999933", "#44AA99", "#663300"),
)
_MARKERS = "os^Dv<*PX>ph"
_STYLE: dict[str, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 9,
    "grid.color": "#DDDDDD",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "text.parse_math": False,  # a name may hold dollar signs
}
_DPI = 170


@dataclass(frozen=True)
class Plot:
    """A finished figure. ``name`` is its files' stem, and ``number`` a name such as Figure 4."""

    name: str
    title: str
    caption: str
    pdf: bytes
    png: bytes
    number: str = ""


def assign_looks(methods: Collection[str], known: Sequence[str] = ()) -> Looks:
    """Line properties by method. The known keep theirs in every run; others take what is free."""
    free = (i for i in count() if i >= len(known) or known[i] not in methods)
    found = {}
    for method in methods:
        lap, slot = divmod(known.index(method) if method in known else next(free), len(_COLOURS))
        marker = _MARKERS[(slot + lap) % len(_MARKERS)]
        found[method] = {
            "color": _COLOURS[slot],
            "marker": marker,
            "markersize": {"*": 9, "D": 5, "s": 5.5}.get(marker, 6.5),
            "markeredgecolor": "white",
            "markeredgewidth": 0.5,
        }
    return found


def label(name: str) -> str:
    """A name in at most three short lines, broken at spaces and underscores where it can be."""
    breakable = printable(name).replace("_", "_\t")
    wrapper = textwrap.TextWrapper(
        28, max_lines=3, placeholder="…", expand_tabs=False, replace_whitespace=False
    )
    return wrapper.fill(breakable).replace("\t", "")


def use_log_x(axes: Axes) -> None:
    """With plain numbers: the default labels need the mathematics that our style turns off."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 1000 * low else (1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(NullLocator())


def add_legend(figure: Figure, entries: Sequence[tuple[Artist, str]], columns: int) -> None:
    """A legend that hangs below the figure."""
    handles, texts = zip(*entries, strict=True)
    legend = figure.legend(
        handles, [" "] * len(texts), loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns
    )
    # Set afterwards, since a legend skips any label that starts with an underscore.
    for artist, text in zip(legend.get_texts(), texts, strict=True):
        artist.set_text(text)


@contextmanager
def canvas(width: float, height: float) -> Iterator[Figure]:
    """A figure in our style, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width, height), dpi=_DPI)
        FigureCanvasAgg(figure)
        yield figure


def finish(figure: Figure, name: str, title: str, caption: str) -> Plot:
    """Crop the figure to its content, and write it with no date."""
    box = figure.get_tightbbox().padded(0.1)
    pdf, png = io.BytesIO(), io.BytesIO()
    figure.savefig(pdf, format="pdf", bbox_inches=box, metadata={"CreationDate": None})
    figure.savefig(png, format="png", bbox_inches=box)
    return Plot(name, title, caption, pdf.getvalue(), png.getvalue())
