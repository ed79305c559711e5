"""The methods that plug estimated probabilities into a decision rule."""

from typing import Any

import numpy as np
from sklearn.utils.metaestimators import available_if

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix, row_blocks
from tverskyml.decoding import decode_independent
from tverskyml.decoding.averages import best_thresholds, find_cuts
from tverskyml.decoding.linear import decode_sizes
from tverskyml.estimators.base import LossAwareClassifier, MultiLabelClassifier, inner_folds
from tverskyml.estimators.estimates import CERTAIN, Joint, Marginals, base_model, has_probabilities
from tverskyml.estimators.logistic import TunedLogistic
from tverskyml.estimators.sharing import shared
from tverskyml.loss import TverskyLoss


class PlugInClassifier(LossAwareClassifier):
    """A base model's marginals, with a rule for the loss."""

    def __init__(self, estimator: Any = None, *, gamma: float = 1, delta: float = 1) -> None:
        self.estimator = estimator
        self.gamma = gamma
        self.delta = delta

    @property
    def best_params_(self) -> dict[str, Any]:
        """What the training rows have chosen. Of the base models, ``logistic`` chooses a ``C``."""
        models = self._marginals.models
        return {"C": models.C_} if isinstance(models, TunedLogistic) else {}

    def predict_proba(self, X: Matrix) -> FloatArray:
        """Return each label's probability, as an array of shape (n_rows, n_labels)."""
        X = self._check(X)
        return self._marginals.probabilities(X)

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._marginals = shared(Marginals, self._base_model(), X, Y)

    def _base_model(self) -> Any:
        return base_model(self.estimator, probabilistic=True)


class LinearizedTverskyClassifier(PlugInClassifier):
    """The method of Trajdos and Kurzynski (2019): the best prediction under a chord of the loss.

    In a study it is ``proposed``.

    Args:
        estimator: A classifier with ``predict_proba``, which is copied for each of the 2L + 1
            models of L labels. None means ``WekaNaiveBayes()``.
        gamma: The weight of false positives. ``set_params`` changes it with no refit.
        delta: The weight of false negatives, likewise.
    """

    @property
    def best_params_(self) -> dict[str, Any]:
        """The labels' ``C``, and the median of those that the models of set size have chosen."""
        chosen, penalties = super().best_params_, self._joint.size_penalties()
        return chosen | {"median_size_C": np.median(penalties)} if penalties else chosen

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._joint = shared(Joint, self._base_model(), X, Y)
        self._marginals = self._joint.marginals

    def _predict(self, X: Matrix) -> IntArray:
        sizes, loss = self._joint.sizes, self._decoded_loss()
        blocks = row_blocks(X, len(sizes) * len(self.classes_))
        return np.vstack(
            [decode_sizes(*shared(self._joint.probabilities, rows), sizes, loss) for rows in blocks]
        )

    def _decoded_loss(self) -> TverskyLoss:
        return self._loss()


class GeneralFMeasureClassifier(LinearizedTverskyClassifier):
    """Dembczyński's general F-measure maximiser, with β = √(δ/γ): a study's ``dembczynski``.

    That is the linearised rule at (γ, δ) / (γ + δ), where the chord is exact. The parameters are
    those of ``LinearizedTverskyClassifier``.
    """

    def _decoded_loss(self) -> TverskyLoss:
        loss = self._loss()
        total = loss.gamma + loss.delta
        return TverskyLoss(loss.gamma / total, loss.delta / total)


class IndependentTverskyClassifier(PlugInClassifier):
    """Jansche's method, a study's ``jansche``: the best prediction if labels are independent.

    The parameters are those of ``LinearizedTverskyClassifier``, with one model for each label.
    """

    def _predict(self, X: Matrix) -> IntArray:
        marginals = self._marginals.probabilities(X)
        return decode_independent(marginals, gamma=self.gamma, delta=self.delta)


class BinaryRelevanceClassifier(MultiLabelClassifier):
    """A model per label, with each marginal set against ½. In a study it is ``br``.

    Its ``score`` is the share of rows that it predicts exactly.

    Args:
        estimator: The classifier to copy for each label. None means ``WekaNaiveBayes()``. With one
            that has no probabilities, such as a linear SVM, each copy decides its label itself, and
            there is no ``predict_proba``.
    """

    def __init__(self, estimator: Any = None) -> None:
        self.estimator = estimator

    @available_if(has_probabilities)
    def predict_proba(self, X: Matrix) -> FloatArray:
        """Return each label's probability, as an array of shape (n_rows, n_labels)."""
        X = self._check(X)
        return self._marginals.probabilities(X)

    def decision_function(self, X: Matrix) -> FloatArray:
        """Return log-odds or margins, of shape (n_rows, n_labels). Those above 0 are predicted."""
        X = self._check(X)
        return shared(self._marginals.scores, X).copy()

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        self._marginals = shared(Marginals, base_model(self.estimator, probabilistic=False), X, Y)

    def _predict(self, X: Matrix) -> BoolArray:
        return shared(self._marginals.scores, X) > 0


class ThresholdTverskyClassifier(PlugInClassifier):
    """Thresholds with the least micro-averaged loss on five inner folds: a study's ``pillai``.

    Args:
        estimator: A classifier with ``predict_proba``, which is copied for each label. Its log-odds
            are thresholded. None means ``WekaNaiveBayes()``.
        gamma: The weight of false positives. ``set_params`` changes it with no refit.
        delta: The weight of false negatives, likewise.
        random_state: Shuffles the inner folds.
    """

    def __init__(
        self, estimator: Any = None, *, gamma: float = 1, delta: float = 1, random_state: Any = None
    ) -> None:
        super().__init__(estimator, gamma=gamma, delta=delta)
        self.random_state = random_state

    @property
    def best_params_(self) -> dict[str, Any]:
        """Each label's threshold on its log-odds, for the current ``gamma`` and ``delta``."""
        beyond_any_score = 2 * CERTAIN  # JSON has no infinity
        thresholds = best_thresholds(self._cuts, self._loss())
        thresholds = thresholds.clip(-beyond_any_score, beyond_any_score)
        return super().best_params_ | {"thresholds": thresholds.tolist()}

    def _fit(self, X: Matrix, Y: BoolArray) -> None:
        super()._fit(X, Y)
        self._cuts = find_cuts(out_of_fold_scores(self._base_model(), X, Y, self.random_state), Y)

    def _predict(self, X: Matrix) -> BoolArray:
        return shared(self._marginals.scores, X) > self.best_params_["thresholds"]


def out_of_fold_scores(estimator: Any, X: Matrix, Y: BoolArray, random_state: Any) -> FloatArray:
    """Each row's log-odds from models that did not see it."""
    scores = np.empty(Y.shape)
    for train, held_out in inner_folds(len(Y), random_state):
        scores[held_out] = Marginals(estimator, X[train], Y[train]).scores(X[held_out])
    return scores
