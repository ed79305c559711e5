"""What the runner gives an estimator, and asks of it, by scikit-learn's conventions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from tverskyml._util.arrays import Matrix, canonical
from tverskyml._util.errors import UserError
from tverskyml.classifier.base_models.fitting import raw_scores
from tverskyml.classifier.decisions.classifier import PosteriorClassifier
from tverskyml.metrics import TverskyScorer
from tverskyml.metrics.loss import TverskyLoss


def fill_in(estimator: Any, *, seed: int, nominal: Mapping[int, int]) -> bool:
    """Set every ``random_state`` and ``nominal`` that is unset. Tell if any took the seed."""
    # Past a pipeline's first step, the columns are no longer the dataset's.
    downstream = {
        id(inner)
        for part in parts(estimator)
        if isinstance(part, Pipeline)
        for step in steps(part)[1:]
        for inner in parts(step)
    }
    takes_seed = False
    for part in parts(estimator):
        unset = {name for name, value in part.get_params(deep=False).items() if value is None}
        if "random_state" in unset:
            part.set_params(random_state=seed)
            takes_seed = True
        if "nominal" in unset and id(part) not in downstream:
            part.set_params(nominal=dict(nominal))
    return takes_seed


def set_scenario(estimator: Any, loss: TverskyLoss) -> None:
    for part, params in _scenario_params(estimator, loss):
        part.set_params(**params)


def follows_scenario(estimator: Any) -> bool:
    return bool(_scenario_parts(estimator))


def refits_for_scenario(estimator: Any) -> bool:
    """Whether a new scenario needs a new fit. A search always does, as it fits copies."""
    return any(
        part is not _final(estimator) or getattr(part, "fit_depends_on_loss", True)
        for part in _scenario_parts(estimator)
    )


def accepts(estimator: Any, tag: str) -> bool:
    """Whether scikit-learn's input tag ``allow_nan`` or ``sparse`` holds for the whole method."""
    if isinstance(estimator, Pipeline):
        for step in steps(estimator):
            if not accepts(step, tag):
                return False
            if tag == "allow_nan" and _fills_gaps(step):
                break
        return True
    if is_search(estimator):
        return accepts(estimator.estimator, tag)
    try:
        return bool(getattr(get_tags(estimator).input_tags, tag))
    except AttributeError:  # not built on scikit-learn's base classes
        return False


def takes_tables(estimator: Any) -> bool:
    """Whether the method makes its own features of the raw columns."""
    return _is_tagger(estimator.estimator if is_search(estimator) else estimator)


def stay_sparse(estimator: Any) -> bool:
    """Ask the method for sparse output, if it is one of ours that takes sparse labels too."""
    is_ours = isinstance(estimator, PosteriorClassifier) or _is_tagger(estimator)
    if is_able := is_ours and hasattr(estimator, "sparse_output"):
        estimator.set_params(sparse_output=True)
    return is_able


def _is_tagger(estimator: Any) -> bool:
    # Importing Tagger here would make every method's results depend on the file readers' code.
    return getattr(estimator, "_takes_tables", False)


def is_search(estimator: Any) -> bool:
    return hasattr(estimator, "refit") and hasattr(estimator, "estimator")


def _fills_gaps(step: Any) -> bool:
    """Every imputer has this parameter."""
    return hasattr(step, "missing_values")


def _final(estimator: Any) -> Any:
    return _final(steps(estimator)[-1]) if isinstance(estimator, Pipeline) else estimator


def steps(pipeline: Pipeline) -> list[Any]:
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def parts(estimator: Any) -> list[Any]:
    """The estimator and every estimator inside it."""
    if not hasattr(estimator, "get_params"):
        return []
    values = [estimator, *estimator.get_params(deep=True).values()]
    return [part for part in values if hasattr(part, "get_params") and not isinstance(part, type)]


def _scenario_parts(estimator: Any) -> list[Any]:
    return [part for part, _ in _scenario_params(estimator, TverskyLoss(1, 1))]


def _scenario_params(estimator: Any, loss: TverskyLoss) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each part that the scenario concerns, with the parameters that tell it."""
    weights: dict[str, Any] = {"gamma": loss.gamma, "delta": loss.delta}

    def follow(value: Any) -> Any:
        return replace(value, **weights) if isinstance(value, TverskyScorer) else value

    def follows(part: Any) -> bool:
        return getattr(estimator, "follows_scenario", True) and getattr(
            part, "follows_scenario", True
        )

    for part in filter(follows, parts(estimator)):
        current = part.get_params(deep=False)
        params = dict(weights) if weights.keys() <= current.keys() else {}
        # A search would go by accuracy, which our estimators' own score is not. One further in
        # may see a single label.
        is_unscored = (
            part is _final(estimator) and is_search(part) and current.get("scoring", 0) is None
        )
        if is_unscored and not hasattr(_final(part.estimator), "fit_depends_on_loss"):
            params["scoring"] = TverskyScorer(**weights)
        for name, value in current.items():
            if isinstance(value, TverskyScorer):
                params[name] = follow(value)
            elif isinstance(value, dict) and TverskyScorer in map(type, value.values()):
                params[name] = {key: follow(scorer) for key, scorer in value.items()}
        if params:
            yield part, params


def label_matrix(output: Any, shape: tuple[int, ...], method: str) -> Matrix:
    labels = _with_shape(output, shape, f"method {method!r} predicted")
    values = _values(labels)
    valid = (values == 0) | (values == 1)
    if not valid.all():
        raise UserError(
            f"method {method!r} must predict 0 or 1, but predicted {values[~valid].tolist()[0]!r}."
        )
    return labels.astype(np.uint8)


def checked_scores(estimator: Any, X: Matrix, shape: tuple[int, ...], method: str) -> Matrix | None:
    """A score for each row and label, if the estimator gives one."""
    if not (hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")):
        return None
    scores = raw_scores(estimator, X)
    if np.shape(scores) == (shape[0], 2) and shape[1] == 1:  # one label, seen as two classes
        scores = scores[:, 1]
    scores = _with_shape(scores, shape, f"method {method!r} scored").astype(np.float64)
    if has_nan(scores):
        raise UserError(f"method {method!r} gave NaN as a label's score.")
    return scores


def own_estimate(estimator: Any, method: str) -> float:
    """The example-based loss that a fitted method expects on new rows. NaN if it does not say."""
    model = _final(getattr(_final(estimator), "best_estimator_", estimator))
    try:
        found = model.estimate() if hasattr(model, "estimate") else None
    except UserError:  # ours, where it has held out no rows
        found = None
    if isinstance(found, pd.DataFrame):
        found = found["value"]["ex_tversky"]
    loss: Any = np.nan if found is None else found
    if not isinstance(loss, int | float | np.number) or loss < 0 or loss > 1:
        raise UserError(
            f"estimate() of method {method!r} must return a loss from 0 to 1, or None, but "
            f"returned {found!r}."
        )
    return float(loss)


def gives_probabilities(estimator: Any) -> bool:
    return hasattr(estimator, "predict_proba") and not getattr(
        estimator, "_squashes_margins", False
    )


def _with_shape(output: Any, shape: tuple[int, ...], source: str) -> Matrix:
    array = sparse.csr_array(canonical(output)) if sparse.issparse(output) else np.asarray(output)
    if array.ndim == 1 and shape == (array.shape[0], 1):
        array = array[:, np.newaxis]
    if array.shape != shape:
        raise UserError(f"{source} an array of shape {array.shape}, but rows × labels is {shape}.")
    return array


def _values(matrix: Matrix) -> Matrix:
    return matrix.data if sparse.issparse(matrix) else matrix


def has_nan(X: Matrix) -> bool:
    return bool(np.isnan(_values(X)).any())
