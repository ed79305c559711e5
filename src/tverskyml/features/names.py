"""The labels' names and descriptions, and how much of each occurs in a text."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from tverskyml._util.arrays import FloatArray
from tverskyml._util.errors import UserError, suggestion
from tverskyml._util.words import listing

# Saved models hold stems, so a change to these needs a new class.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, where a character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_STEM_LETTERS = 5


def wordings(labels: Sequence[Any], descriptions: Mapping[Any, str] | None) -> list[list[str]]:
    """Kinds × labels: the names as words, and then the descriptions, if there are any."""
    names = {str(label): _JOINT.sub(" ", str(label)) for label in labels}
    if not (descriptions is None or hasattr(descriptions, "items")):
        raise UserError("label_descriptions must map labels to texts, as {'fee': 'a charge'} does.")
    given = {} if descriptions is None else {str(k): text for k, text in descriptions.items()}
    for label, text in given.items():
        if not isinstance(text, str):
            raise UserError(f"the description of {label!r} must be a text, but found {text!r}.")
    # Not an error, since a fold of the rows may lack a rare tag.
    if stray := [label for label in given if label not in names]:
        warnings.warn(
            f"no label of the training rows is called {listing(map(repr, stray), 5)}, so that "
            f"description is not used.{suggestion(stray[0], names)}",
            stacklevel=2,
        )
    plain = [names[str(label)] for label in labels]
    described = [given.get(str(label), "").strip() or names[str(label)] for label in labels]
    return [plain] if described == plain else [plain, described]


@dataclass(frozen=True, eq=False)
class Mentions:
    """The share of each phrase's words that a text holds. Rare words count for more."""

    stems: list[str]
    shares: sparse.csr_array
    """Phrases × stems."""

    def __call__(self, texts: Sequence[str]) -> FloatArray:
        """Texts × phrases."""
        return (_holds(texts, self.stems) @ self.shares.T).toarray()


def learn_mentions(phrases: Sequence[str], texts: Sequence[str]) -> Mentions | None:
    """None if no text holds a word of any phrase."""
    stems = sorted(set().union(*map(_stems, phrases)))
    if not (stems and (frequency := _holds(texts, stems).sum(axis=0)).any()):
        return None
    rarity = np.log((len(texts) + 2) / (frequency + 1))
    return Mentions(stems, sparse.csr_array(normalize(_holds(phrases, stems) * rarity, "l1")))


def _holds(texts: Sequence[str], stems: Sequence[str]) -> sparse.csr_array:
    return sparse.csr_array(CountVectorizer(analyzer=_stems, vocabulary=stems).transform(texts))


def _stems(text: str) -> set[str]:
    """The start of each word: crude, but it joins most inflections in most languages."""
    words = _WORD.findall(f"{text} {_JOINT.sub(' ', text)}".casefold())
    return {(word.removesuffix("s") or word)[:_STEM_LETTERS] for word in words}
