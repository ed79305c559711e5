"""A file that describes each label in words."""

import json
from collections.abc import Collection
from pathlib import Path

from tverskyml._util.errors import UserError
from tverskyml.datasets.files.formats import read_table
from tverskyml.datasets.files.options import ReadOptions
from tverskyml.datasets.files.streams import existing_file, read_lines
from tverskyml.datasets.files.table import Hints

_COLUMNS = ("label", "description")


def read_descriptions(path: Path, labels: Collection[str]) -> dict[str, str]:
    """From a JSON object, or two columns, which may be headed ``label`` and ``description``."""
    path = existing_file(path)
    pairs = _json_pairs(path) if path.suffix.lower() == ".json" else _rows(path)
    descriptions: dict[str, str] = {}
    for label, text in pairs:
        if descriptions.setdefault(label, text) != text:
            raise UserError(f"{path}: {label!r} has two descriptions. Keep one.")
    if not descriptions.keys() & set(labels):
        raise UserError(
            f"{path}: it describes none of the labels, such as {min(labels)!r}. "
            "Give a label's name and then its description, on each line."
        )
    return descriptions


def _json_pairs(path: Path) -> list[tuple[str, str]]:
    try:
        pairs = json.loads("".join(read_lines(path)), object_pairs_hook=tuple)
    except (json.JSONDecodeError, RecursionError) as error:
        raise UserError(f"{path}: this is not valid JSON ({error}).") from error
    if not (isinstance(pairs, tuple) and all(isinstance(text, str) for _, text in pairs)):
        raise UserError(f'{path}: it must map labels to texts, as {{"fee": "a charge"}} does.')
    return list(pairs)


def _rows(path: Path) -> list[tuple[str, str]]:
    hints = Hints(ReadOptions(columns=_COLUMNS), layouts=(_COLUMNS,))
    table = read_table(path, lambda names: range(len(names)), hints)
    if len(table.names) != 2:
        raise UserError(f"{path}: it needs two columns, a label's name and its description.")
    return list(zip(table.written(0), table.written(1), strict=True))
