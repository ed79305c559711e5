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

from tverskyml.datasets.files.suspects import other_spellings

SEPARATORS = ";|,"
# Atomic groups, since `*+` on a group matches wrongly before Python 3.11.5.
_QUOTED = r"""'(?>(?:[^'\\]|\\.)*)'|"(?>(?:[^"\\]|\\.)*)\""""
_BARE = r"""[^][(){},'"\s][^][(){},"]*+"""
_ITEMS = re.compile(rf"np\.\w+\(({_QUOTED}|[^()]*)\)|({_QUOTED}|{_BARE})", re.S)
_CONTENT = rf"(?>(?:np\.\w+\((?:{_QUOTED}|[^()]*)\)|{_QUOTED}|{_BARE}|[\s,])*)"
# As Python, JSON, NumPy, PostgreSQL and R print a list.
_LIST = re.compile(rf"(?:array\(|c|set)?[\[({{]({_CONTENT})[\])}}](?:,\s*dtype=.*)?\)?", re.S)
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
    if set(cells) - {"", *lists}:  # among plain tags, "(none listed)" is one too
        lists = {cell: items for cell, items in lists.items() if not items or items[-1] in "'\","}
    # NumPy puts no commas between numbers.
    by_spaces = all(re.fullmatch(r"[-\d.\s]*", items) for items in lists.values())
    mark = separator or find_separator([cell for cell in cells if cell not in lists]) or ";"
    is_angled = (known or any("><" in c for c in cells)) and all(map(_ANGLED.fullmatch, cells))

    def split(cell: str) -> list[str]:
        if cell in lists:
            return lists[cell].split() if by_spaces else _items(lists[cell])
        if cell in known:
            return [cell]
        return cell[1:-1].split("><") if is_angled else cell.replace("\n", mark).split(mark)

    return [[normalize("NFC", tag.strip()) for tag in split(cell) if tag.strip()] for cell in cells]


def _items(text: str) -> list[str]:
    return [_unquoted(scalar or item) for scalar, item in _ITEMS.findall(text)]


def _unquoted(item: str) -> str:
    return str(_literal(item) or item[1:-1]) if item.startswith(("'", '"')) else item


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
        marks = Counter(re.findall(r"[\W_]", "".join(tags))).most_common(8)
        joined = {mark: _joined(tags, mark) for mark, _ in marks}
        if suspects := [mark for mark in joined if joined[mark]]:
            # The true separator leaves the fewest tags: the space in "cs.AI cs.CL", not the dot.
            mark = min(suspects, key=lambda mark: len(set().union(*_parts(tags, mark).values())))
            found.append(
                f"each of {joined[mark][:5]} is read as one label. If it is a list of tags, "
                f"say so with --tag-separator {mark!r}."
            )
    return found


def _parts(tags: Sequence[str], mark: str) -> dict[str, set[str]]:
    return {tag: set(map(str.strip, tag.split(mark))) - {""} for tag in tags}


def _joined(tags: Sequence[str], mark: str) -> list[str]:
    """The tags that ``mark`` splits into parts which other tags have too."""
    parts = _parts(tags, mark)
    uses = Counter(part for tag in tags for part in parts[tag])
    return [tag for tag in tags if len(parts[tag]) > 1 and all(uses[p] > 1 for p in parts[tag])]
