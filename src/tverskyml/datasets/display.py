"""A dataset's cells and rows as a person reads them."""

import numpy as np

from tverskyml._util.arrays import dense
from tverskyml.datasets.dataset import Dataset

_MOST_CELLS = 12


def cell_text(table: Dataset, feature: int, cell: float) -> str:
    if np.isnan(cell):
        return ""
    if feature in table.categories:
        return table.categories[feature][int(cell)]
    if table.kinds.get(feature) == "date":
        return str(np.datetime64(round(cell * 86400), "s")).removesuffix("T00:00:00")
    return "(vector)" if table.kinds.get(feature) == "vector" else f"{cell:.10g}"


def row_name(table: Dataset, row: int) -> str:
    """Its identifier, or its number from 1."""
    return str(row + 1 if table.ids is None else table.ids[row])


def row_text(table: Dataset, row: int, width: int = 300) -> str:
    """Its first filled cells, with texts before the others, in about ``width`` characters."""
    cells, shown = dense(table.X[[row]])[0], dict[str, str]()
    texts = [feature for feature, kind in table.kinds.items() if kind == "text"]
    for feature in dict.fromkeys([*texts, *range(min(len(cells), _MOST_CELLS))]):
        if text := cell_text(table, feature, cells[feature]):
            shown[table.column_of(feature)] = text
    named = (f"{name}: {text}" if len(cells) > 1 else text for name, text in shown.items())
    return line if len(line := "; ".join(named)) <= width else f"{line[:width]}…"
