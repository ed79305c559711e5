"""Split a column's cells into tags, however a program has written the lists."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

SEPARATORS = ";|,"
# Atomic groups, since `*+` on a group matches wrongly before Python 3.11.5.
_QUOTED = r"""u?'(?>(?:[^'\\]|\\.)*)'|u?"(?>(?:[^"\\]|\\.)*)\""""
_BARE = r"""[^][(){},'"\s][^][(){},"]*+"""
_ITEMS = re.compile(rf"np\.\w+\(({_QUOTED}|[^()]*)\)|({_QUOTED}|{_BARE})", re.S)
_CONTENT = rf"(?>(?:np\.\w+\((?:{_QUOTED}|[^()]*)\)|{_QUOTED}|{_BARE}|[\s,])*)"
# As Python, JSON, NumPy, PostgreSQL and R print a list.
_TYPE = r"\w+\((?=[\[{])|c|(?:frozen)?set"
_LIST = re.compile(rf"(?:{_TYPE})?[\[({{]({_CONTENT})[\])}}](?:,\s*dtype=.*)?\)?", re.S)
_NO_ITEMS = ("", "character(0)", "integer(0)")  # R's empty vectors
_ANGLED = re.compile(r"(<[^<>]+>)*")  # as Stack Exchange writes tags
_BITS = dict.fromkeys(("0", "0.", "0.0", "false"), False)
_BITS |= dict.fromkeys(("1", "1.", "1.0", "true"), True)
_OPENING = re.compile(r"""\[\s*[\[{'"]|[({]\s*['"]""")
_RECORD = re.compile(rf"\{{\s*(?:{_QUOTED})\s*:")
_RECORDS = re.compile(r"\[\s*\{")
_NO_LITERAL = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)


def names_only(cell: str) -> str:
    """A list of records that each have a name, as TMDB and GitHub give tags, as a list of those."""
    if _RECORDS.match(cell) and isinstance(records := _literal(cell), list):
        names = [record.get("name") if isinstance(record, dict) else None for record in records]
        if all(isinstance(name, str) for name in names):
            return json.dumps(names, ensure_ascii=False)
    return cell


def is_list(cell: str) -> bool:
    return cell in _NO_ITEMS or bool(_LIST.fullmatch(cell))


def is_broken_list(cell: str) -> bool:
    """Whether a cell opens a list of quoted tags, but is cut off or holds more than tags."""
    return bool(_OPENING.match(cell) and (_RECORD.match(cell) or not _LIST.fullmatch(cell)))


def find_separator(cells: Collection[str]) -> str | None:
    return next((mark for mark in SEPARATORS if any(mark in cell for cell in cells)), None)


def split_tags(
    cells: Sequence[str], separator: str | None, known: Collection[str] = ()
) -> list[list[str]]:
    """Each cell's tags, in order. A line break always separates, and a ``known`` tag is whole."""
    lists = {cell: match[1] for cell in cells if (match := _LIST.fullmatch(cell))}
    lists |= dict.fromkeys(_NO_ITEMS, "")
    if set(cells) - set(lists):  # among plain tags, "(none listed)" is one too
        lists = {cell: items for cell, items in lists.items() if not items or items[-1] in "'\","}
    # NumPy puts no commas between numbers.
    by_spaces = all(re.fullmatch(r"[-\d.\s]*", items) for items in lists.values())
    mark = separator or find_separator([cell for cell in cells if cell not in lists]) or ";"
    is_joined = separator not in (None, ",")  # a list's own commas are split already
    is_angled = (known or any("><" in c for c in cells)) and all(map(_ANGLED.fullmatch, cells))

    def split(cell: str) -> list[str]:
        if cell in lists:
            items = lists[cell].split() if by_spaces else _items(lists[cell])
            return [tag for item in items for tag in item.split(mark)] if is_joined else items
        if cell in known:
            return [cell]
        return cell[1:-1].split("><") if is_angled else cell.replace("\n", mark).split(mark)

    return [[normalize("NFC", tag.strip()) for tag in split(cell) if tag.strip()] for cell in cells]


def _items(text: str) -> list[str]:
    return [_unquoted(scalar or item) for scalar, item in _ITEMS.findall(text)]


def _unquoted(item: str) -> str:
    if not re.fullmatch(_QUOTED, item, re.S):
        return item
    return str(_literal(item) or item.removeprefix("u")[1:-1])


def _literal(text: str) -> Any:
    """The value that JSON or Python prints so, or None."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    with suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
        return ast.literal_eval(text)
    return None


def as_vector(tags: Sequence[str]) -> list[bool] | None:
    """The tags as a 0/1 vector, if they can be one."""
    items = " ".join(tags).lower().split()
    return [_BITS[item] for item in items] if _BITS.keys() >= set(items) else None


def vector_length(lists: Sequence[Sequence[str]]) -> int:
    """The usual length of the cells if they are 0/1 vectors, and otherwise 0."""
    vectors = [as_vector(tags) for tags in lists if tags]
    if not vectors or None in vectors:
        return 0
    lengths = Counter(len(vector or ()) for vector in vectors)
    # A list of the tags 0 and 1 repeats neither, and "0,1" alone is as likely to be one.
    repeats = any(vector and len(set(vector)) < len(vector) for vector in vectors)
    is_pair = set(lengths) == {2} and [True, False] in vectors
    return lengths.most_common(1)[0][0] if repeats or is_pair else 0
