"""What every format is read into: cells under column names, with no roles assigned yet."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tverskyml._errors import UserError
from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix

# Column names or globs, a count (n first, -n last), or a Mulan XML file.
Labels: TypeAlias = str | int | Path | Sequence[str]

# Given a header, the columns to keep as written, even where they look like numbers.
TextColumns: TypeAlias = Callable[[Sequence[str]], Collection[int]]


@dataclass(frozen=True, eq=False)
class Table:
    """Each cell is a number, a word or missing.

    Attributes:
        lines: where in the file each row is.
        numbers: CSC matrix; NaN where the cell is a word or missing.
        word_codes: CSC matrix of indices into ``vocabulary``, whose first entry is "".
        nominal: the columns that the file declares to be categories.
        labels: the labels that the file declares.
        bag: the column that holds multi-instance bags.
        is_sparse: whether the file leaves zeros out.
        is_open_ended: whether it also leaves out columns that are all zeros.
    """

    path: Path
    names: tuple[str, ...]
    lines: IntArray
    numbers: Matrix
    word_codes: Matrix
    vocabulary: NDArray[np.object_]
    nominal: frozenset[int] = frozenset()
    labels: Labels | None = None
    bag: int | None = None
    is_sparse: bool = False
    is_open_ended: bool = False

    def has_words(self, column: int) -> bool:
        return bool(self.word_codes.indptr[column + 1] > self.word_codes.indptr[column])

    def words(self, column: int) -> NDArray[np.object_]:
        """The column's words, with "" for the other cells."""
        return self.vocabulary[dense_column(self.word_codes, column)]

    def values(self, column: int) -> FloatArray:
        return dense_column(self.numbers, column)

    def require_numbers(self, column: int, rule: str, *, binary: bool = False) -> None:
        """Refuse words and, if ``binary``, any number but 0 and 1. Missing cells pass."""
        if self.has_words(column):
            self.refuse(self.words(column) != "", column, rule)
        stored = self.numbers.data[self.numbers.indptr[column] : self.numbers.indptr[column + 1]]
        if binary and not (np.isnan(stored) | (stored == 1)).all():
            values = self.values(column)
            self.refuse(~(np.isnan(values) | np.isin(values, (0, 1))), column, rule)

    def refuse(self, wrong: BoolArray, column: int, rule: str, advice: str = "") -> None:
        """Raise an error that names the first ``wrong`` cell of the column, if there is one."""
        if not wrong.any():
            return
        row = int(wrong.argmax())
        word, value = self.words(column)[row], self.values(column)[row]
        found = repr(word[:60] or f"{value:.15g}") if word or value == value else "no value"
        place = cell_place(self.path, self.lines[row], self.names[column])
        raise UserError(f"{place}: {rule}, but found {found}. {advice}".rstrip())


def cell_place(path: Path, line: int, name: str) -> str:
    return f"{path}, line {line}, column {name!r}"


def dense_column(matrix: Matrix, column: int) -> NDArray[Any]:
    """One column of a CSC matrix, without the cost of SciPy's indexing."""
    stored = slice(matrix.indptr[column], matrix.indptr[column + 1])
    values = np.zeros(matrix.shape[0], matrix.dtype)
    values[matrix.indices[stored]] = matrix.data[stored]
    return values


def check_names(place: str, names: Sequence[str]) -> None:
    """Refuse a repeated column name."""
    first: dict[str, int] = {}
    for column, name in enumerate(names, 1):
        if first.setdefault(name, column) != column:
            raise UserError(
                f"{place}, column {column}: the name {name!r} is repeated "
                f"from column {first[name]}. Rename one of them."
            )


def concatenate(tables: Sequence[Table]) -> Table:
    """The rows of files that have the same columns."""
    first, offset, codes = tables[0], 0, []
    for table in tables:
        if table.names != first.names:
            raise UserError(f"{table.path}: its columns differ from those of {first.path}.")
        codes.append(table.word_codes.copy())
        codes[-1].data += offset
        offset += len(table.vocabulary)
    return replace(
        first,
        lines=np.concatenate([table.lines for table in tables]),
        numbers=sparse.vstack([table.numbers for table in tables], format="csc"),
        word_codes=sparse.vstack(codes, format="csc"),
        vocabulary=np.concatenate([table.vocabulary for table in tables]),
    )
