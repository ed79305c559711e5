"""Labels from indicator columns, or from one column of tags."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tverskyml._util.arrays import BoolArray, FloatArray
from tverskyml._util.errors import UserError
from tverskyml.datasets.files import tags
from tverskyml.datasets.files.columns import NO_HEADER
from tverskyml.datasets.files.numerals import means_missing, parse_number
from tverskyml.datasets.files.roles import Roles
from tverskyml.datasets.files.table import Table
from tverskyml.datasets.files.tag_doubts import separator_doubts, tag_doubts
from tverskyml.datasets.limits import check_limit

TRUTH_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
# In a lone column these may be tags.
_INITIALS = {word[0]: meaning for word, meaning in TRUTH_WORDS.items()}
_TAGS = "If the column holds tags, say so with --tag-separator ','."
_ABSENT = "If an empty cell means no, write 0 in it."
_UNKNOWN = "If it is unknown, say so with --unknown-labels."


def indicator_labels(
    table: Table, columns: Sequence[int], *, allow_unknown: bool = False
) -> NDArray[Any]:
    Y = _empty_labels(table, len(columns))
    unknown = np.zeros(Y.shape, bool) if allow_unknown else None
    for label, column in enumerate(columns):
        values = _truth_values(table, column, TRUTH_WORDS | _INITIALS)
        rule, is_missing = "a label must be 0/1, true/false or yes/no", np.isnan(values)
        table.refuse(
            ~(is_missing | (values == 0) | (abs(values) == 1)),
            column,
            rule,
            _TAGS if len(columns) == 1 else "",
        )
        if unknown is None:
            table.refuse(is_missing, column, rule, f"{_ABSENT} {_UNKNOWN}")
        else:
            unknown[:, label] = is_missing
        if (values == 0).any():
            advice = "A column may use -1/+1 or 0/1, but beside 0 a -1 may mean unknown."
            table.refuse(values == -1, column, rule, advice)
        Y[:, label] = values == 1
    labels = _with_unknown(table, Y, unknown)
    if unknown is not None and unknown.any() and Y[~unknown].all():
        warnings.warn(f"{table.path}: every known label is 1. {_ABSENT}", stacklevel=2)
    return labels


def holds_tags(table: Table, columns: Sequence[int]) -> bool:
    """Whether the labels are one column of tags, rather than indicators."""
    if len(columns) != 1 or not table.has_words(columns[0]):
        return False
    words = set(table.words(columns[0]))
    is_truth = np.isin(_truth_values(table, columns[0], TRUTH_WORDS), (-1, 0, 1))
    is_split = tags.find_separator(words) or any("\n" in word for word in words)
    return not is_truth.any() or (not is_truth.all() and bool(is_split))


def find_tags(
    table: Table, column: int, roles: Roles, names: Sequence[str]
) -> tuple[Roles, tuple[str, ...]]:
    """How a training file's tags are written, and their labels, unless the user ``names`` them."""
    _, cells, lists = _split(table, column, roles, names)
    if size := 0 if table.is_open_ended else tags.vector_length(lists):
        if names and len(names) != size:
            raise UserError(f"{table.place(column)}: it has {size} labels, but {len(names)} names.")
        names = names or [f"{table.names[column]}_{position}" for position in range(size)]
        return replace(roles, by_position=True), tuple(names)
    found = set().union(*lists)
    if names:
        if stray := sorted(found - set(names) - set(map(str, range(len(names))))):
            raise UserError(
                f"{table.place(column)}: a tag must be one of the {len(names)} tag names, or "
                f"its number counted from 0, but found {stray[0]!r}."
            )
        return replace(roles, numbered=True), tuple(names)
    if not found:
        raise UserError(f"{table.place(column)}: no row has a label.")
    # Tags that are numbers sort as numbers.
    names = sorted(found, key=lambda tag: (tag.isdecimal() * len(tag), tag))
    doubts = list(tag_doubts(names, cells))
    if roles.tag_separator is None and max(map(len, lists)) == 1:
        doubts += separator_doubts(names)
    if set(tags.split_tags([table.names[column]], roles.tag_separator)[0]) <= found:
        doubts.append(f"its name is also a tag. Is the header repeated, or missing? {NO_HEADER}")
    for doubt in doubts:
        warnings.warn(f"{table.place(column)}: {doubt}", stacklevel=2)
    return roles, tuple(names)


def tag_labels(table: Table, column: int, roles: Roles, names: Sequence[str]) -> NDArray[Any]:
    """Indicators of the labels ``names``."""
    codes, cells, lists = _split(table, column, roles, names)
    is_empty = np.array([not cell for cell in cells])
    if roles.by_position:
        vectors = [tags.as_vector(items) or [] for items in lists]
        is_wrong = np.array([len(vector) != len(names) for vector in vectors])
        rule = f"a cell must be a vector of {len(names)} labels, each 0 or 1"
        table.refuse((is_wrong & ~(is_empty & roles.unknown_labels))[codes], column, rule)
        members = [np.flatnonzero(vector).tolist() for vector in vectors]
    else:
        positions = {str(label): label for label in range(len(names) * roles.numbered)}
        positions |= {name: label for label, name in enumerate(names)}
        if unseen := sorted(set().union(*lists) - set(positions)):
            message = f"tags that the training file lacks are ignored: {unseen[:10]}."
            warnings.warn(f"{table.place(column)}: {message}", stacklevel=2)
        members = [[positions[tag] for tag in items if tag in positions] for items in lists]
    Y = _empty_labels(table, len(names))
    for row, code in enumerate(codes):
        Y[row, members[code]] = 1
    return _with_unknown(table, Y, is_empty[codes, None] if roles.unknown_labels else None)


def _split(
    table: Table, column: int, roles: Roles, known: Sequence[str]
) -> tuple[NDArray[Any], list[str], list[list[str]]]:
    """Each row's index among the distinct cells; those cells, "" if missing; and their tags."""
    codes, distinct = pd.factorize(table.words(column))
    distinct = np.array([tags.names_only(cell) for cell in distinct], object)
    is_marked = np.array([cell != "" and means_missing(cell) for cell in distinct])
    rule = "a cell must list the row's tags, or be empty if it has none"
    if not roles.unknown_labels:
        table.refuse(is_marked[codes], column, rule, _UNKNOWN)
    is_broken = np.array([tags.is_broken_list(cell) for cell in distinct])
    table.refuse(is_broken[codes], column, rule, "Close the list, and keep only the tags' names.")
    cells = np.where(is_marked, "", distinct).tolist()
    return codes, cells, tags.split_tags(cells, roles.tag_separator, set(known))


def _empty_labels(table: Table, n_labels: int) -> NDArray[np.uint8]:
    check_limit(table.path, len(table.lines) * n_labels, "label cells (rows × labels)")
    return np.zeros((len(table.lines), n_labels), np.uint8)


def _with_unknown(table: Table, Y: NDArray[np.uint8], unknown: BoolArray | None) -> NDArray[Any]:
    if unknown is None or not unknown.any():
        return Y
    if unknown.all():
        raise UserError(f"{table.path}: every label is unknown.")
    return np.where(unknown, np.float32(np.nan), Y)


def _truth_values(table: Table, column: int, truths: Mapping[str, float]) -> FloatArray:
    """The column as numbers: words outside ``truths`` are infinite."""
    if not table.has_words(column):
        return table.values(column)
    codes, words = pd.factorize(table.words(column))
    meanings = (truths.get(word.lower(), parse_number(word)) for word in words)
    return np.array([np.inf if meaning is None else meaning for meaning in meanings])[codes]
