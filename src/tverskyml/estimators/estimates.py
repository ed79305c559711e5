"""The probabilities that the paper's methods decode, from any base classifier."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags

from tverskyml._util.arrays import BoolArray, FloatArray, Matrix, dense
from tverskyml._util.errors import UserError
from tverskyml._util.jit import kernel
from tverskyml.estimators.logistic import TunedLogistic
from tverskyml.estimators.sharing import shared
from tverskyml.naive_bayes import WekaNaiveBayes

# Stands for infinite log-odds, so that scores can be ranked and averaged.
CERTAIN = 1e30


class Marginals:
    """P(y_i = 1 | x), from a model per label."""

    def __init__(self, estimator: Any, X: Matrix, Y: BoolArray) -> None:
        self.has_probabilities = hasattr(estimator, "predict_proba")
        self.models = _fit_targets(estimator, X, Y)

    def scores(self, X: Matrix) -> FloatArray:
        """Log-odds, rows × labels; or the base model's own margins if it has no probabilities."""
        if not self.has_probabilities:
            return self.models.margins(X)
        pairs = zip(self.models.classes_, self.models.predict_log_proba(X), strict=True)
        log_odds = [
            p[:, 1] - p[:, 0] if len(classes) == 2 else np.full(len(p), _sure(classes[0]))
            for classes, p in pairs
        ]
        return np.column_stack(log_odds).clip(-CERTAIN, CERTAIN)

    def probabilities(self, X: Matrix) -> FloatArray:
        return expit(shared(self.scores, X))


class Joint:
    """The paper's 2L + 1 models: P(y_i = 1 | x), P(S | y_i = 1, x) and P(S | x)."""

    def __init__(self, estimator: Any, X: Matrix, Y: BoolArray) -> None:
        self.marginals = shared(Marginals, estimator, X, Y)
        self.sizes, size_index = np.unique(Y.sum(axis=1), return_inverse=True)
        self.seen_labels = np.flatnonzero(Y.any(axis=0))
        where = np.column_stack([np.ones(len(Y), bool), Y[:, self.seen_labels]])
        targets = np.broadcast_to(size_index[:, None], where.shape)
        self.size_models = _fit_targets(estimator, X, targets, where)

    def probabilities(self, X: Matrix) -> tuple[FloatArray, FloatArray]:
        """P(y_i = 1, S | x) as rows × sizes × labels, and P(S | x) as rows × sizes."""
        marginals = self.marginals.probabilities(X)
        log_proba = self.size_models.predict_log_proba(X)
        cardinality, *given_label = (_exp(np.ascontiguousarray(p, float)) for p in log_proba)
        joint = np.zeros((len(marginals), len(self.sizes), marginals.shape[1]))
        classes = self.size_models.classes_[1:]
        for label, sizes, p in zip(self.seen_labels, classes, given_label, strict=True):
            joint[:, sizes, label] = p * marginals[:, label, None]
        return joint, cardinality

    def size_penalties(self) -> list[float]:
        """The ``C`` of each model of set size that has one to choose."""
        models = self.size_models.models if isinstance(self.size_models, _ModelPerTarget) else []
        return [model.C_ for model in models if isinstance(model, TunedLogistic)]


def base_model(estimator: Any, *, probabilistic: bool) -> Any:
    """The classifier that an ``estimator`` parameter stands for."""
    if estimator is None:
        return WekaNaiveBayes()
    if probabilistic and not hasattr(estimator, "predict_proba"):
        raise UserError(
            f"this method needs probabilities, but {type(estimator).__name__} has no "
            "predict_proba. Choose another base model, or wrap it in CalibratedClassifierCV."
        )
    return estimator


def has_probabilities(method: Any) -> bool:
    """Whether a method's base model has ``predict_proba``."""
    return method.estimator is None or hasattr(method.estimator, "predict_proba")


def fit_classifier(estimator: Any, X: Matrix, y: np.ndarray, **weights: FloatArray) -> Any:
    """A fitted copy of ``estimator``, or a constant where ``y`` has one class."""
    model = clone(estimator) if (y != y[0]).any() else DummyClassifier()
    return model.fit(features_for(model, X), y, **weights)


def features_for(model: Any, X: Matrix) -> Matrix:
    """X, made dense only for a model that needs it so."""
    return X if isinstance(X, np.ndarray) or get_tags(model).input_tags.sparse else dense(X)


def _fit_targets(estimator: Any, X: Matrix, targets: Matrix, where: BoolArray | None = None) -> Any:
    """A model per column of ``targets``, each on the rows that ``where`` marks."""
    if isinstance(estimator, WekaNaiveBayes):
        return clone(estimator)._fit_targets(X, targets, where)
    if isinstance(estimator, TunedLogistic) and where is None:
        return clone(estimator).fit(X, targets)
    return _ModelPerTarget(estimator, X, targets, where)


class _ModelPerTarget:
    def __init__(self, estimator: Any, X: Matrix, targets: Matrix, where: BoolArray | None) -> None:
        X = features_for(estimator, X)
        self.models = [
            fit_classifier(estimator, X, y)
            if where is None
            else fit_classifier(estimator, X[where[:, t]], y[where[:, t]])
            for t, y in enumerate(targets.T.astype(np.int64))
        ]
        self.classes_ = [model.classes_ for model in self.models]

    def predict_log_proba(self, X: Matrix) -> list[FloatArray]:
        with np.errstate(divide="ignore"):
            return [_log_proba(model, features_for(model, X)) for model in self.models]

    def margins(self, X: Matrix) -> FloatArray:
        return np.column_stack([_margin(model, features_for(model, X)) for model in self.models])


@kernel()
def _exp(values: FloatArray) -> FloatArray:
    """The C library's exp. NumPy's own rounds differently with AVX-512, and between saturated
    probabilities the last bit decides which label is predicted."""
    return np.exp(values)


def _log_proba(model: Any, X: Matrix) -> FloatArray:
    # A model's own logarithms still differ where its probabilities have saturated.
    if hasattr(model, "predict_log_proba"):
        return model.predict_log_proba(X)
    return np.log(model.predict_proba(X))


def _margin(model: Any, X: Matrix) -> FloatArray:
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    return _sure(model.predict(X))


def _sure(present: Any) -> FloatArray:
    return np.where(present, CERTAIN, -CERTAIN)
