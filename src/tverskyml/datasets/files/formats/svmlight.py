"""Multi-label svmlight: rows such as ``0,3 1:0.5 7:2``.

scikit-learn's reader names no line in its errors, and allocates whatever width a file implies.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tverskyml._errors import UserError
from tverskyml.datasets.files.formats.cells import Row, build_table
from tverskyml.datasets.files.streams import read_lines
from tverskyml.datasets.files.table import Table
from tverskyml.datasets.limits import check_limit

_LABELS = re.compile(r"(-?\d+(,-?\d+)*,?)?")
_PAIR = re.compile(r"(\d{1,18}):(\S+)")
_SIZES = re.compile(r"\d+ \d+ \d+")  # the Extreme Classification Repository's first line


def read_svmlight(path: Path, encoding: str) -> Table:
    """A column of tags named ``labels``, then a column ``x<index>`` per feature."""
    first, last = 1, 0
    for line, _, features in _records(path, encoding):
        first, last = min([first, *features]), max([last, *features])
        check_limit(f"{path}, line {line}", last, "columns")
    names = ["labels", *(f"x{index}" for index in range(first, last + 1))]
    rows = (
        Row(line, [f"{labels},", *features.values()], [0, *(i - first + 1 for i in features)])
        for line, labels, features in _records(path, encoding)
    )
    table = build_table(path, names, rows, [0])
    for column in range(1, len(names)):
        table.require_numbers(column, "a value must be a number")
    return replace(table, labels="labels", is_open_ended=True)


def _records(path: Path, encoding: str) -> Iterator[tuple[int, str, dict[int, str]]]:
    for line, text in enumerate(read_lines(path, encoding), 1):
        tokens = text.partition("#")[0].split()
        # scikit-learn writes a row with no label and no feature as one space.
        if (not tokens and text != " \n") or (line == 1 and _SIZES.fullmatch(text.strip())):
            continue
        labels = tokens.pop(0) if tokens and ":" not in tokens[0] else ""
        if not _LABELS.fullmatch(labels):
            raise UserError(
                f"{path}, line {line}: expected label numbers such as 0,3, "
                f"but found {labels[:60]!r}."
            )
        features: dict[int, str] = {}
        for token in tokens:
            if token.startswith("qid:"):
                continue
            if not (pair := _PAIR.fullmatch(token)) or int(pair[1]) in features:
                raise UserError(
                    f"{path}, line {line}: expected index:value, with each index once, "
                    f"but found {token[:60]!r}."
                )
            features[int(pair[1])] = pair[2]
        yield line, labels, features
