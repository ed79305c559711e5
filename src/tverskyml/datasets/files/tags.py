"""Split a column's cells into tags, however a program has written the lists."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from unicodedata import normalize

from tverskyml.datasets.files.suspects import other_spellings

SEPARATORS = ";|,"
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ITEM = rf"""(?:np\.\w+\()?({_QUOTED})\)?|np\.\w+\(([^()]*)\)|([^][(){{}},'"\s][^][(){{}},"]*+)"""
_ITEMS = re.compile(_ITEM, re.S)
# As Python, JSON, NumPy, PostgreSQL and R print a list.
_LIST = re.compile(
    rf"(?:array\(|c|set)?[\[({{](?P<items>(?:{_ITEM}|[\s,])*+)[\])}}](?:,\s*dtype=.*)?\)?", re.S
)
NESTED = re.compile(r"""\[\s*[\[{].*|\{\s*["'][^"']*["']\s*:.*""", re.S)


def find_separator(cells: Collection[str]) -> str | None:
    return next((mark for mark in SEPARATORS if any(mark in cell for cell in cells)), None)


def split_tags(
    cells: Sequence[str], separator: str | None, known: Collection[str] = ()
) -> list[list[str]]:
    """Each cell's tags, in order. A line break always separates, and a ``known`` tag is whole."""
    lists = {cell: match["items"] for cell in cells if (match := _LIST.fullmatch(cell))}
    if len(lists) < sum(map(bool, cells)):  # among plain tags, "(none listed)" is one too
        lists = {cell: items for cell, items in lists.items() if not items or items[-1] in "'\","}
    # NumPy puts no commas between numbers.
    by_spaces = all(re.fullmatch(r"[-\d.\s]*", items) for items in lists.values())
    mark = separator or find_separator([cell for cell in cells if cell not in lists]) or ";"

    def split(cell: str) -> list[str]:
        if cell in lists:
            return lists[cell].split() if by_spaces else _items(lists[cell])
        return [cell] if cell in known else cell.replace("\n", mark).split(mark)

    return [[normalize("NFC", tag.strip()) for tag in split(cell) if tag.strip()] for cell in cells]


def _items(text: str) -> list[str]:
    return [_unquoted(quoted) if quoted else a or b for quoted, a, b in _ITEMS.findall(text)]


def _unquoted(quoted: str) -> str:
    if "\\" in quoted:
        with suppress(ValueError):
            return json.loads(quoted)
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(quoted)
    return quoted[1:-1]


def as_vectors(lists: Sequence[Sequence[str]]) -> list[list[bool]] | None:
    """The cells as 0/1 vectors, if that is what they all are. An empty cell stays empty."""
    bits = {"0": False, "0.": False, "0.0": False, "false": False}
    bits |= {"1": True, "1.": True, "1.0": True, "true": True}
    vectors = []
    for tags in lists:
        items = " ".join(tags).lower().split()
        if not bits.keys() >= set(items):
            return None
        vectors.append([bits[item] for item in items])
    filled = [vector for vector in vectors if vector]
    # Where "0,1" is the only form, it is as likely the tags 0 and 1.
    is_regular = len(set(map(len, filled))) == 1 and len(filled[0]) > 1
    return vectors if is_regular and any(vector != [False, True] for vector in filled) else None


def doubts(tags: Sequence[str], cells: Collection[str], separator: str | None) -> list[str]:
    """What suggests that the cells were split wrongly, or that a tag has two spellings."""
    known = {tag.casefold() for tag in tags}
    parts = {tag: re.split(f"[{SEPARATORS}]", tag.casefold()) for tag in tags}
    lists = [tag for tag in tags if parts[tag][1:] and known & set(map(str.strip, parts[tag]))]
    found = []
    if doubtful := other_spellings(tags) + lists:
        found.append(
            f"these look like other spellings or lists of tags: {doubtful[:10]}. "
            "Each is read as a label of its own."
        )
    if separator is None and set(cells) <= {"", *tags}:  # no cell was split
        for mark in " /+&":
            uses = Counter(part for tag in tags for part in set(tag.split(mark)))
            joined = [t for t in tags if mark in t and all(uses[p] > 1 for p in t.split(mark))]
            if joined:
                found.append(
                    f"each of {joined[:5]} is read as one label. If it is a list of tags, "
                    f"say so with --tag-separator {mark!r}."
                )
    return found
