"""Turn rows of text cells into a ``Table``, a block at a time."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from tverskyml._errors import UserError
from tverskyml._typing import IntArray, Matrix
from tverskyml.datasets.files.table import Table, cell_place
from tverskyml.datasets.limits import check_limit

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null"})
_BLOCK_CELLS = 200_000
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")

# "1,234" and "1.234" are grouped: their mark may be a decimal or a thousands separator.
_GROUPED = r"[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_NOTATIONS = {
    (mark, grouped): re.compile(rf"^(?{'=' if grouped else '!'}{_GROUPED}).*[{mark}].*", re.M)
    for mark in ".,"
    for grouped in (True, False)
}


class Row(NamedTuple):
    """A row's cells. A sparse row also gives their columns."""

    line: int
    cells: Sequence[str]
    columns: Sequence[int] | None = None


def build_table(
    path: Path,
    names: Sequence[str],
    rows: Iterable[Row],
    text_columns: Collection[int],
    *,
    expect_decimal_comma: bool = False,
) -> Table:
    """Parse every cell outside ``text_columns`` as a number where it is one."""
    check_limit(path, len(names), "columns")
    is_text = np.isin(np.arange(len(names)), list(text_columns))
    numbers, word_codes, lines, vocabulary = [], [], [], [""]
    examples: dict[tuple[str, bool], str] = {}
    is_sparse = False
    for block in _blocks(path, rows):
        is_sparse |= any(row.columns is not None for row in block)
        lines.append(np.array([row.line for row in block]))
        starts = np.cumsum([0, *(len(row.cells) for row in block)])
        columns = _columns(block)
        cells = np.array(list(chain.from_iterable(row.cells for row in block)), dtype=object)
        codes, distinct = pd.factorize(cells)
        texts = np.array([text.strip() for text in distinct], dtype=object)

        parsed = [parse_number(text) for text in texts]
        values = np.where(is_text[columns], np.nan, np.array(parsed, dtype=float)[codes])
        numbers.append(_stored(values, columns, starts, len(names)))

        not_number = np.array([number is None for number in parsed], dtype=bool)
        is_word = np.where(is_text[columns], (texts != "")[codes], not_number[codes])
        words, inverse = np.unique(codes[is_word], return_inverse=True)
        indices = np.zeros(len(cells), np.int32)
        indices[is_word] = len(vocabulary) + inverse
        vocabulary.extend(texts[words])
        word_codes.append(_stored(indices, columns, starts, len(names)))

        is_number = ~np.isnan(values)
        numerals = "\n".join(texts[pd.unique(codes[is_number])])
        for notation, pattern in _NOTATIONS.items():
            wanted = notation not in examples and notation[0] in numerals
            if wanted and (found := pattern.search(numerals)):
                cell = (is_number & (texts == found[0])[codes]).argmax()
                line = block[np.searchsorted(starts, cell, side="right") - 1].line
                examples[notation] = f"{cell_place(path, line, names[columns[cell]])}: {found[0]!r}"
    if not lines:
        raise UserError(f"{path}: the file has no rows of data.")
    _refuse_ambiguous_numbers(examples, expect_decimal_comma)
    return Table(
        path,
        tuple(names),
        np.concatenate(lines),
        _stack(numbers),
        _stack(word_codes),
        np.array(vocabulary, dtype=object),
        is_sparse=is_sparse,
    )


def parse_number(text: str) -> float | None:
    """The number that ``text`` spells, NaN if it marks a missing value, and otherwise None."""
    try:
        # Python reads "2024_01" as a number; people do not.
        return None if "_" in text else float(text)
    except ValueError:
        if text.lower() in MISSING:
            return math.nan
        if text.startswith("−"):
            return parse_number("-" + text[1:])
        return float(text.replace(",", ".")) if _DECIMAL_COMMA.fullmatch(text) else None


def cell_text(value: object) -> str:
    """A typed cell as it would stand in a CSV file. A list becomes tags."""
    if isinstance(value, list):
        return "".join(f"{cell_text(item)};" for item in value)
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    return "" if value is None else str(value).replace("\0", "")


def _blocks(path: Path, rows: Iterable[Row]) -> Iterator[list[Row]]:
    block, size, total = [], 0, 0
    for row in rows:
        block.append(row)
        size += len(row.cells) or 1
        if size >= _BLOCK_CELLS:
            total += size
            check_limit(path, total, "cells")
            yield block
            block, size = [], 0
    if block:
        yield block


def _columns(block: list[Row]) -> IntArray:
    if all(row.columns is None for row in block):
        return np.tile(np.arange(len(block[0].cells)), len(block))
    each = (range(len(row.cells)) if row.columns is None else row.columns for row in block)
    return np.fromiter(chain.from_iterable(each), np.int32)


def _stored(values: Matrix, columns: IntArray, starts: IntArray, width: int) -> Matrix:
    kept = values != 0
    starts = np.concatenate([[0], np.cumsum(kept)])[starts]
    return sparse.csr_matrix((values[kept], columns[kept], starts), (len(starts) - 1, width))


def _stack(blocks: list[Matrix]) -> Matrix:
    """Join the blocks, and let go of them before the next copy is made."""
    matrix = sparse.vstack(blocks, format="csr")
    blocks.clear()
    return matrix.tocsc()


def _refuse_ambiguous_numbers(examples: dict[tuple[str, bool], str], expect_comma: bool) -> None:
    """A grouped number is read only if nothing says that its mark separates thousands."""
    if (",", False) in examples or (expect_comma and (".", False) not in examples):
        doubtful = examples.get((".", True))
    else:
        doubtful = examples.get((",", True))
    if doubtful:
        raise UserError(
            f"{doubtful} is ambiguous: the mark may separate decimals or thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
