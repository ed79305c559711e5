"""What a dataset remembers of its file, so that another file can be read like it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """The first four are names of columns. Every field needs a plain default, for old pickles.

    Attributes:
        by_position: whether the tags are a 0/1 vector.
        numbered: whether a tag may be the number of its label, counted from 0.
        forms: by feature name, a number's unit or a date's order.
        columns: the names of the columns, if the file had no header.
        missing: what else stands for no value in a feature.
    """

    id: str | None = None
    group: str | None = None
    tags: str | None = None
    weight: str | None = None
    tag_separator: str | None = None
    by_position: bool = False
    numbered: bool = False
    unknown_labels: bool = False
    forms: Mapping[str, str] | None = None
    columns: tuple[str, ...] = ()
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    missing: tuple[str, ...] = ()
