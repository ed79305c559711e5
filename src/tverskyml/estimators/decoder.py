"""Label sets from the per-label scores of another model."""

from typing import Any

import numpy as np
from sklearn.utils import _safe_indexing as take_rows  # public, despite its name
from sklearn.utils import get_tags, indexable
from sklearn.utils.validation import validate_data

from tverskyml._util.arrays import FloatArray, Matrix, canonical, dense
from tverskyml._util.errors import UserError
from tverskyml.decoding.exact import MAX_NODES
from tverskyml.estimators.base import is_frozen
from tverskyml.estimators.decisions import PosteriorClassifier
from tverskyml.estimators.label_scores import cross_fit, label_scores
from tverskyml.estimators.posterior.keys import row_keys
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.posterior.stacked import fit_on_scores

_SUREST = 1e-6  # probabilities are kept this far from 0 and 1


class TverskyDecoder(PosteriorClassifier):
    """Learns which label sets follow from another model's scores, and decodes them exactly.

    Scores are probabilities, or any finite numbers that rise with the probability, such as logits.

    Parameters
    ----------
    estimator : classifier, optional
        With None, X is the scores, a column per label, of rows that their model was not trained
        on. A classifier is cross-fitted, once per label if it takes only one, and X is whatever it
        takes. A ``FrozenEstimator`` is used as it is, so fit the decoder on rows new to it.
    gamma, delta, average, min_labels, max_labels, max_nodes
        As in ``TverskyClassifier``. Changing them needs no refit.
    cv : int, splitter or iterable of splits
        The folds for cross-fitting. A number of folds keeps repeated rows together.
    random_state, n_jobs, verbose
        As in ``TverskyClassifier``.

    Attributes
    ----------
    estimator_ : classifier or None
        The model that scores new rows, fitted on all training rows unless it is frozen.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, Y = make_multilabel_classification(random_state=0)
    >>> TverskyDecoder(LogisticRegression(), gamma=2).fit(X, Y).predict(X[:3]).shape
    (3, 5)
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        gamma: float = 1,
        delta: float = 1,
        average: str = "samples",
        min_labels: int = 0,
        max_labels: int | None = None,
        cv: Any = 5,
        max_nodes: int = MAX_NODES,
        random_state: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.gamma = gamma
        self.delta = delta
        self.average = average
        self.min_labels = min_labels
        self.max_labels = max_labels
        self.cv = cv
        self.max_nodes = max_nodes
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _validate(self, X: Matrix, *, reset: bool) -> Matrix:
        if self.estimator is None:
            return dense(validate_data(self, X, reset=reset, accept_sparse=True, dtype=float))
        # The estimator checks the rest: a pipeline may take text.
        return validate_data(self, canonical(indexable(X)[0]), reset=reset, skip_check_array=True)

    def _fit_posterior(self, X: Matrix, Y: FloatArray, weights: FloatArray) -> FittedPosterior:
        keys, kept = row_keys(X), np.flatnonzero(weights)
        if self.estimator is None or is_frozen(self.estimator):
            self.estimator_ = self.estimator
            scores = self._scores(take_rows(X, kept))
        else:
            folds = self.cv, keys, self.random_state
            self.estimator_, scores = cross_fit(self.estimator, X, Y, weights, *folds)
        if scores.shape[1] != Y.shape[1]:
            raise UserError(
                f"there must be a score for each of the {Y.shape[1]} labels, but found "
                f"{scores.shape[1]} columns. If X holds features, pass an estimator that scores "
                "every label, or use TverskyClassifier."
            )
        self._takes_probabilities = bool(scores.min() >= -_SUREST and scores.max() <= 1 + _SUREST)
        rows = Rows(self._logits(scores), keys[kept])
        return fit_on_scores(rows, Y[kept], weights[kept], self.random_state, self.n_jobs)

    def _rows(self, X: Matrix) -> Rows:
        return Rows(self._logits(self._scores(X)), row_keys(X))

    def _scores(self, X: Matrix) -> FloatArray:
        return X if self.estimator_ is None else label_scores(self.estimator_, X)

    def _logits(self, scores: FloatArray) -> FloatArray:
        if not self._takes_probabilities:
            return scores
        if self.estimator_ is None and (stray := scores[abs(scores - 0.5) > 0.55]).size:
            raise UserError(
                f"this decoder was fitted on probabilities, but X holds {stray[0]}. "
                "Pass the same kind of score to fit and to predict."
            )
        p = scores.clip(_SUREST, 1 - _SUREST)
        return np.log(p / (1 - p))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.estimator is None:
            tags.input_tags.allow_nan = False
        else:
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags
