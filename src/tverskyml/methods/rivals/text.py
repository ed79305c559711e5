"""The rivals that read a fold's raw texts. Only a study can feed them."""

import math
import tempfile
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix
from tverskyml._util.errors import UserError
from tverskyml._util.sharing import shared
from tverskyml._util.words import WORD
from tverskyml.classifier.base import LossWeights
from tverskyml.classifier.base_models.logistic import fit_weights
from tverskyml.classifier.base_models.scaling import Scaler
from tverskyml.datasets.raw_rows import RawRows
from tverskyml.methods.rivals.one_threshold import OneThreshold, from_extra
from tverskyml.methods.rivals.rankers import Ranker, Ranking
from tverskyml.metrics.calibration import log_loss
from tverskyml.tagging.features.text_encoder import Pretrained, TextEncoder
from tverskyml.tagging.features.views import joined_texts, texts_by_column
from tverskyml.tagging.tagger import Tagger

ENGLISH, MULTILINGUAL = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"
_TRIAL_LABELS = 400


def encoder_for(rows: RawRows, *, fine_tune: bool = False) -> TextEncoder:
    """By the ``language`` in the dataset's entry. Ours and the rivals get the same."""
    is_english = rows.dataset.info.get("language", "en") == "en"
    return TextEncoder(ENGLISH if is_english else MULTILINGUAL, fine_tune=fine_tune)


@dataclass(kw_only=True, eq=False, repr=False)
class EncoderTagger(BaseEstimator, LossWeights):
    """``Tagger`` with the encoder for the dataset's language."""

    _takes_tables, fit_depends_on_loss = True, False

    fine_tune: bool = False
    sparse_output: bool = False
    random_state: Any = None

    def fit(self, X: RawRows, y: IntArray) -> Self:
        self._tagger = _fitted_tagger(X, y, self.fine_tune, self.random_state)
        self.best_params_ = _named(self._tagger.encoder_)
        return self

    def predict(self, X: RawRows) -> Matrix:
        return self.decide(X).labels

    def decide(self, X: RawRows) -> Any:
        return self._as_set().decide(X)

    def predict_proba(self, X: RawRows) -> Matrix:
        return self._as_set().predict_proba(X)

    def estimate(self) -> Any:
        return self._as_set().estimate()

    def _as_set(self) -> Tagger:
        settings = {name: getattr(self, name) for name in ("gamma", "delta", "sparse_output")}
        return copy(self._tagger).set_params(**settings)


def _fitted_tagger(X: RawRows, Y: Matrix, fine_tune: bool, random_state: Any) -> Tagger:
    encoder = encoder_for(X, fine_tune=fine_tune)
    return shared(_fit, Tagger(encoder=encoder, random_state=random_state), X, Y.astype(np.int64))


def _fit(tagger: Tagger, X: RawRows, Y: IntArray) -> Tagger:
    return tagger.fit(X, Y)


def _named(encoder: TextEncoder) -> dict[str, Any]:
    return {"encoder": encoder.model, "revision": encoder.revision}


class _OnTexts(OneThreshold):
    _takes_tables = True

    def fit(self, X: RawRows, y: Matrix = None, *, Y: Matrix = None) -> Self:
        labels = np.asarray(self._given_labels(X, y, Y), bool)
        self._fit(X, labels)
        return self._name_labels(labels, labels.shape[1])

    def _check(self, X: RawRows) -> RawRows:
        return X


def _texts(rows: RawRows) -> Any:
    table = rows.dataset
    if not (columns := [column for column, kind in table.kinds.items() if kind == "text"]):
        raise UserError(f"{table.name} has no column of text, which this method needs.")
    return np.array(joined_texts(texts_by_column(table, columns)), object)


class EncoderLogistic(Ranker, _OnTexts):
    """Logistic regression on the frozen encoder.

    Log loss chooses the penalty, and between the embedding alone and with the middle layer, which
    ours use.
    """

    _SEARCH = tuple(
        [{"C": 4.0**power, "middle_layer": is_used} for power in range(-1, 8)]
        for is_used in (True, False)
    )
    _HELD_OUT_ROWS = _TRIAL_ROWS = 3000
    _STOPS_WHEN_WORSE = True

    def _fit_marginals(self, X: RawRows, Y: BoolArray) -> tuple[Matrix, BoolArray]:
        self._embed = Pretrained(encoder_for(X))
        self._embed.may_cache(_texts(X))
        held_out = super()._fit_marginals(self._embed(_texts(X)), Y)
        self._tuned = {**_named(self._embed.encoder), **self._tuned}
        return held_out

    def _marginals(self, X: RawRows) -> Matrix:
        return super()._marginals(self._embed(_texts(X)))

    def _trial_labels(self, Y: BoolArray, rng: np.random.RandomState) -> IntArray:
        """Evenly from common to rare, since the rare ones want a weaker penalty."""
        counts = Y.sum(axis=0)
        order = np.argsort(-counts, kind="stable")[: max(1, np.count_nonzero(counts))]
        step = math.ceil(len(order) / _TRIAL_LABELS)
        return order[step // 2 :: step]

    def _trial_loss(self, scores: Matrix, truth: BoolArray) -> float:
        return log_loss(truth, scores)

    def _train(
        self, X: Matrix, Y: BoolArray, weights: FloatArray | None, seed: int, **settings: Any
    ) -> Ranking:
        width = X.shape[1] if settings["middle_layer"] else self._embed.width
        scale, occurs = Scaler(X[:, :width]), Y.any(axis=0)
        fitted = fit_weights(scale(X[:, :width]), Y[:, occurs], settings["C"], row_weights=weights)

        def rank(X: Matrix) -> FloatArray:
            scores = np.zeros((len(X), Y.shape[1]))
            scores[:, occurs] = expit(scale(X[:, :width]) @ fitted[:-1] + fitted[-1])
            return scores

        return rank


class FineTunedEncoder(_OnTexts):
    """The network that ``Tagger`` fine-tunes, alone. So both have had the very same steps.

    The rows that it had not yet seen tune the threshold.
    """

    def _fit_marginals(self, X: RawRows, Y: BoolArray) -> tuple[FloatArray, BoolArray]:
        tagger = _fitted_tagger(X, Y, True, self.random_state)
        self._network = _fine_tuned_part(tagger)
        self._tuned = {**_named(tagger.encoder_), "steps": self._network._n_steps}
        return self._network.held_out_marginals()

    def _marginals(self, X: RawRows) -> FloatArray:
        return self._network.marginals(_texts(X))


def _fine_tuned_part(tagger: Tagger) -> Any:
    """One of the parts that its classifier blends."""
    from tverskyml.tagging.features.fine_tuning import FineTuning  # it needs torch

    parts = tagger.estimator_._posterior.labels.view_parts
    return next(part for part in parts if isinstance(part, FineTuning))


class FastText(Ranker, _OnTexts):
    """fastText with its one-versus-all loss, and no pretrained vectors. Its threads race."""

    _SEARCH = (
        [
            {"updates": updates, **pieces}  # few rows need far more epochs than many do
            for updates in (40_000, 160_000)
            for pieces in ({"wordNgrams": 1}, {"wordNgrams": 2}, {"minn": 4, "maxn": 5})
        ],
    )

    @staticmethod
    def _library() -> Any:
        with from_extra("peers"):
            import fasttext
        return fasttext

    def _fit_marginals(self, X: RawRows, Y: BoolArray) -> tuple[Matrix, BoolArray]:
        return super()._fit_marginals(_tokens(X), Y)

    def _marginals(self, X: RawRows) -> Matrix:
        return super()._marginals(_tokens(X))

    def _train(
        self, X: Any, Y: BoolArray, weights: FloatArray | None, seed: int, **settings: Any
    ) -> Ranking:
        rows, epochs = np.arange(len(Y)), max(5, settings.pop("updates") // len(Y))
        if weights is not None:  # it takes none, so one epoch repeats each row by its weight
            turns = (np.arange(epochs * len(Y)) + 0.5) / epochs
            rows, epochs = np.searchsorted(weights.cumsum(), turns), 1
        # It would skip a row with no label, so those get one that is never read back.
        marks = np.c_[Y, ~Y.any(axis=1)]
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "train.txt")).open("w", encoding="utf-8") as file:
                for row in np.random.default_rng(seed).permutation(rows):
                    print(*(f"__label__{i}" for i in np.flatnonzero(marks[row])), X[row], file=file)
            usual = {"loss": "ova", "lr": 0.5, "dim": 50, "bucket": 200_000, "verbose": 0}
            train = self._library().train_supervised
            # Each thread initialises a tenth of the weights, so fewer would leave garbage in them.
            model = train(str(path), epoch=epochs, thread=12, seed=seed, **usual, **settings)

        def rank(texts: Any) -> FloatArray:
            scores = np.zeros((len(texts), marks.shape[1]))
            for row, names, values in zip(scores, *model.predict(list(texts), k=-1), strict=True):
                row[[int(name.removeprefix("__label__")) for name in names]] = values
            return scores[:, :-1].clip(max=1)

        return rank


def _tokens(rows: RawRows) -> Any:
    """In lower case, on one line, and with punctuation set apart, as fastText's tutorial has it."""
    spaced = (WORD.sub(r" \g<0> ", text.lower()) for text in _texts(rows))
    return np.array([" ".join(text.split()) for text in spaced], object)
