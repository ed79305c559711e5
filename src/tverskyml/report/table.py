"""A table's content, apart from how it is written out."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from tverskyml.analysis.statistics import Comparison, merge_noise


@dataclass(frozen=True)
class Cell:
    """``text`` is for reading. ``value`` and ``spread`` are for sorting and for CSV."""

    text: str
    value: float | None = None
    bold: bool = False
    spread: float | None = None


GAP = Cell("gap")
BLANK = Cell("–")
LACKING = Cell("n/a")


@dataclass(frozen=True)
class ReportTable:
    """``name`` is its files' stem, and ``number`` a name such as Table 3.

    A column is a group, which may be empty, and a heading. ``footer`` rows are never sorted.
    """

    name: str
    title: str
    caption: str
    columns: Sequence[tuple[str, str]]
    body: Sequence[Sequence[Cell]]
    footer: Sequence[Sequence[Cell]] = ()
    number: str = ""

    @property
    def rows(self) -> list[Sequence[Cell]]:
        return [*self.body, *self.footer]

    @property
    def headings(self) -> list[str]:
        return [f"{group} {heading}" if group else heading for group, heading in self.columns]

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each run of columns under one group and its length, or nothing if there is no group."""
        runs = [(group, len(list(run))) for group, run in groupby(g for g, _ in self.columns)]
        return runs if any(group for group, _ in runs) else []

    @property
    def is_text(self) -> list[bool]:
        """Whether each column holds words, which are aligned left, rather than numbers."""
        return [
            all(cell.value is None for cell in column) and not set(column) <= {GAP, BLANK, LACKING}
            for column in zip(*self.rows, strict=True)
        ]


def ungrouped(*headings: str) -> list[tuple[str, str]]:
    return [("", heading) for heading in headings]


def value_text(value: float) -> str:
    """Three decimals. From 0 to 1, that is .000 below .001 and 1.000 above .999."""
    if not 0 <= value <= 1:
        return _formatted(value, ",.3f" if abs(value) < 1000 else ",.0f")
    return (
        ".000" if value < 0.001 else "1.000" if value > 0.999 else f"{value:.3f}".removeprefix("0")
    )


def p_text(p: float) -> str:
    return "<.001" if p < 0.001 else f"{p:.3f}".removeprefix("0")


def number(value: float | None, style: str) -> Cell:
    if value is None or math.isnan(value):
        return BLANK
    return Cell(_formatted(value, style), value)


def _formatted(value: float, style: str) -> str:
    """With a true minus sign, and with no sign where all the digits are 0."""
    text = format(value, style)
    return text.replace("-", "−") if text.strip("+-0.,%") else text.lstrip("+-")


def p_cell(p: float | None, alpha: float) -> Cell:
    return BLANK if p is None else Cell(p_text(p), p, bold=p <= alpha)


def verdict_cell(found: Comparison, rival: str) -> Cell:
    """The rival's p, with a mark for which of the two won."""
    cell = p_cell(found.p_values.get(rival), found.alpha)
    mark = "▲" * (rival in found.loses_to) + "▼" * (rival in found.beats)
    return replace(cell, text=f"{mark}{cell.text}")


def verdict_caption(found: Comparison) -> str:
    if found.p_values.empty:
        return ""
    test = "Wilcoxon's test" if found.n_datasets > 1 else "the corrected t-test over folds"
    return (
        f"p is {test} against {found.control}, with Holm's correction. At α = {found.alpha:g}, ▲ "
        f"is significantly better than {found.control} and ▼ worse."
    )


def contest(
    values: Iterable[float],
    sign: int = 1,
    *,
    text: Callable[[float], str] = value_text,
    absent: Cell = GAP,
) -> list[Cell]:
    """Cells with the lowest value in bold, or the highest if ``sign`` is −1. NaN is ``absent``."""
    array = np.array(list(values), dtype=float)
    present = ~np.isnan(array)
    merged = merge_noise(sign * array[present])
    best = np.zeros(len(array), dtype=bool)
    best[present] = merged == merged.min(initial=np.inf)
    return [
        absent if math.isnan(value) else Cell(text(value), value, bold)
        for value, bold in zip(array.tolist(), best.tolist(), strict=True)
    ]


def rank_cells(ranks: Iterable[float]) -> list[Cell]:
    return contest(ranks, text="{:.2f}".format, absent=BLANK)
