"""Lists and counts inside a sentence."""

from collections.abc import Iterable


def listing(items: Iterable[object], most: int | None = None) -> str:
    """``a, b and c``, or ``none``. Beyond ``most`` items, the last says how many more."""
    words = [str(item) for item in items] or ["none"]
    if most is not None and len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
