"""Turns a method's config into an estimator, and finds out what that estimator needs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hydra.utils import instantiate
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from tverskyml._errors import UserError
from tverskyml.loss import TverskyLoss
from tverskyml.metrics import TverskyScorer


@dataclass(frozen=True)
class Method:
    name: str
    config: Mapping[str, Any]

    def check(self) -> None:
        """Raise a ``UserError`` unless the config describes something that fits and predicts."""
        if "_target_" not in self.config:
            raise UserError(f"method {self.name!r} needs a _target_: the estimator's import path.")
        try:
            estimator = self.build(seed=0, nominal={})
        except Exception as error:
            cause: BaseException = error
            while cause.__cause__ is not None:
                cause = cause.__cause__
            raise UserError(
                f"method {self.name!r} ({self.config['_target_']}) cannot be built: "
                f"{describe(cause)}"
            ) from error
        # On the class, because a meta-estimator may hide predict until it is fitted.
        if not (hasattr(type(estimator), "fit") and hasattr(type(estimator), "predict")):
            raise UserError(
                f"method {self.name!r}: {type(estimator).__name__} needs a fit and a predict."
            )

    def build(self, *, seed: int, nominal: Mapping[int, int]) -> Any:
        """A new estimator, with every unset ``random_state`` and ``nominal`` filled in."""
        estimator = instantiate(dict(self.config), _convert_="all")
        parts = _parts(estimator)
        # Past a pipeline's first step, the columns are no longer the dataset's.
        downstream = {
            id(inner)
            for part in parts
            if isinstance(part, Pipeline)
            for step in _steps(part)[1:]
            for inner in _parts(step)
        }
        for part in parts:
            unset = {name for name, value in part.get_params(deep=False).items() if value is None}
            if "random_state" in unset:
                part.set_params(random_state=seed)
            if "nominal" in unset and id(part) not in downstream:
                part.set_params(nominal=dict(nominal))
        return estimator


def describe(error: BaseException) -> str:
    """An exception on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"


def set_scenario(estimator: Any, loss: TverskyLoss) -> None:
    for part, params in _scenario_params(estimator, loss):
        part.set_params(**params)


def follows_scenario(estimator: Any) -> bool:
    return bool(_scenario_parts(estimator))


def refits_for_scenario(estimator: Any) -> bool:
    """Whether a new scenario needs a new fit. A search always does, as it fits copies."""
    final = estimator
    while isinstance(final, Pipeline):
        final = _steps(final)[-1]
    return any(
        part is not final or getattr(part, "fit_depends_on_loss", True)
        for part in _scenario_parts(estimator)
    )


def accepts(estimator: Any, tag: str) -> bool:
    """Whether scikit-learn's input tag ``allow_nan`` or ``sparse`` holds for the whole method."""
    if isinstance(estimator, Pipeline):
        for step in _steps(estimator):
            if not accepts(step, tag):
                return False
            if tag == "allow_nan" and type(step).__module__.startswith("sklearn.impute"):
                break
        return True
    if type(estimator).__module__.startswith("sklearn.model_selection"):
        return accepts(estimator.estimator, tag)
    try:
        return bool(getattr(get_tags(estimator).input_tags, tag))
    except AttributeError:  # not built on scikit-learn's base classes
        return False


def _steps(pipeline: Pipeline) -> list[Any]:
    return [step for _, step in pipeline.steps if step not in (None, "passthrough")]


def _parts(estimator: Any) -> list[Any]:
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

    for part in _parts(estimator):
        current = part.get_params(deep=False)
        params = dict(weights) if weights.keys() <= current.keys() else {}
        for name, value in current.items():
            if isinstance(value, TverskyScorer):
                params[name] = follow(value)
            elif isinstance(value, dict) and TverskyScorer in map(type, value.values()):
                params[name] = {key: follow(scorer) for key, scorer in value.items()}
        if params:
            yield part, params
