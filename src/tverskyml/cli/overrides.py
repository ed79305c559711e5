"""Keeps paths and names away from Hydra's grammar, which would reject or retype them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tverskyml._errors import UserError
from tverskyml._names import label_rule, split_names

# Any key may follow these: the estimator or the dataset checks it.
OPEN_KEYS = ("base.", "method_configs.", "preprocessing.")


@dataclass(frozen=True)
class Overrides:
    typed: dict[str, str] = field(default_factory=dict)  # every key, with its text
    hydra: list[str] = field(default_factory=list)  # the words that Hydra reads
    verbatim: dict[str, Any] = field(default_factory=dict)  # the values that it must not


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
        elif key in ("datasets", "methods"):
            overrides.verbatim[key] = []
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
    "datasets": _names,
    "methods": _names,
    "categorical": _names,
    "labels": label_rule,
    **dict.fromkeys(("control", "output", "id_column", "group_column", "cv.test"), _text),
}
