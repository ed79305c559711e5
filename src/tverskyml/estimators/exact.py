"""The classifier to use: a posterior over label sets, decoded exactly."""

from typing import Any

from sklearn.utils.validation import validate_data

from tverskyml._util.arrays import FEATURES, FloatArray, Matrix, canonical
from tverskyml.decoding.exact import MAX_NODES
from tverskyml.estimators.base import refuse_frozen
from tverskyml.estimators.decisions import PosteriorClassifier
from tverskyml.estimators.posterior.given import fit_given
from tverskyml.estimators.posterior.protocol import FittedPosterior, Rows
from tverskyml.estimators.posterior.stacked import fit_default
from tverskyml.estimators.sharing import shared


class TverskyClassifier(PosteriorClassifier):
    """Predicts the label set with the least expected Tversky loss.

    Features may be dense or sparse, on any scale, with NaN for missing values. Only ``estimator``
    and ``random_state`` shape the fit: the other parameters can be changed afterwards.

    Parameters
    ----------
    estimator : classifier or posterior, optional
        Models the label sets: a scikit-learn forest; any classifier with ``predict_proba``, which
        gets a class per label set; or an object with ``fit`` and ``predict_sets``. The default
        needs no tuning, and is usually best.
    gamma, delta : float
        The weights of false positives and false negatives: (1, 1) is Jaccard and (½, ½) is F1.
    average : {"samples", "macro", "micro"}
        The loss to minimise: by row, by label, or over pooled counts. The last two use thresholds
        tuned on held-out training rows. With an ``estimator``, choose one of them before ``fit``.
    min_labels, max_labels : int
        The least and the most labels in a row's prediction.
    max_nodes : int
        The search budget per row.
    random_state : int, RandomState or None
        Seeds the default posterior and the inner folds. A given ``estimator`` keeps its own seed.
    n_jobs : int, optional
        Threads for the default posterior's trees and for decoding; −1 is one per core.
    verbose : bool
        Report progress on standard error.

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> X, Y = make_multilabel_classification(random_state=0)
    >>> TverskyClassifier(gamma=2, delta=1).fit(X, Y).predict(X[:3]).shape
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
        self.max_nodes = max_nodes
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _validate(self, X: Matrix, *, reset: bool) -> Matrix:
        return validate_data(self, canonical(X), reset=reset, **FEATURES)

    def _fit_posterior(self, X: Matrix, Y: FloatArray, weights: FloatArray) -> FittedPosterior:
        refuse_frozen(self)
        if not (kept := weights > 0).all():
            X, Y, weights = X[kept], Y[kept], weights[kept]
        if self.estimator is None:
            return shared(fit_default, Rows.of(X), Y, weights, self.random_state, self.n_jobs)
        hold_out = self.average != "samples"
        return fit_given(self.estimator, Rows.of(X), Y, weights, hold_out, self.random_state)

    def _rows(self, X: Matrix) -> Rows:
        return Rows.of(X)
