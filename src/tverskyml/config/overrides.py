"""Keeps paths and names away from Hydra's grammar, which would reject or retype them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml._util.words import label_rule, split_names

# Any key may follow these: it names a parameter, a setting or a method.
OPEN_KEYS = (
    "base.",
    "base@",
    "method_configs.",
    "criterion_configs.",
    "preprocessing.",
    "display_names.",
)

# The keys that say how to read a user's file: those that hold lists, and all of them.
_LIST_KEYS = ("categorical", "text", "ignore", "columns", "missing")
_TEXT_KEYS = (
    "id_column",
    "group_column",
    "encoding",
    "separator",
    "decimal",
    "tag_separator",
    "date_order",
)
FILE_KEYS = ("labels", *_LIST_KEYS, *_TEXT_KEYS)


@dataclass(frozen=True)
class Overrides:
    typed: dict[str, str] = field(default_factory=dict)  # every key, with its text
    hydra: list[str] = field(default_factory=list)  # the words that Hydra reads
    verbatim: dict[str, Any] = field(default_factory=dict)  # the values that it must not

    def set(self, key: str, value: Any) -> None:
        """Take a value from Python as if it had been typed."""
        self.typed[key], self.verbatim[key] = str(value), value


def sort_overrides(words: Sequence[str]) -> Overrides:
    overrides = Overrides()
    for word in words:
        key, equals, text = word.lstrip("+").partition("=")
        if not equals:
            raise UserError(
                f"expected KEY=VALUE, but found {word!r}. Quote a value that holds spaces."
            )
        overrides.typed[key] = text
        if key in _VERBATIM and text != "null":
            overrides.verbatim[key] = _VERBATIM[key](text)
        elif key in ("datasets", "methods", "criteria"):
            overrides.verbatim[key] = []
        elif key.startswith("display_names."):
            overrides.verbatim[key] = _text(text)
        elif key.startswith("base@"):
            overrides.hydra.append(f"+{key}={text}")
        elif key.startswith(OPEN_KEYS):
            overrides.hydra.append(f"++{key}={text}")
        else:
            overrides.hydra.append(f"{key}={text}")
    return overrides


def _text(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1] if quoted else text


def _names(text: str) -> list[str]:
    return split_names(text[1:-1] if text.startswith("[") and text.endswith("]") else text)


_VERBATIM: dict[str, Callable[[str], Any]] = {
    "labels": label_rule,
    **dict.fromkeys(("datasets", "methods", "criteria", *_LIST_KEYS), _names),
    **dict.fromkeys(("control", "criterion", "against", "output", "cv.test", *_TEXT_KEYS), _text),
}
