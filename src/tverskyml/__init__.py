"""Multi-label classification under the Tversky loss."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tverskyml.api import load_results, run_study
    from tverskyml.estimators.decoder import TverskyDecoder
    from tverskyml.estimators.exact import TverskyClassifier
    from tverskyml.estimators.plug_in import (
        BinaryRelevanceClassifier,
        GeneralFMeasureClassifier,
        IndependentTverskyClassifier,
        LinearizedTverskyClassifier,
    )
    from tverskyml.estimators.powerset import LabelPowersetClassifier
    from tverskyml.estimators.svm import StructuredSVMClassifier
    from tverskyml.estimators.threshold import ThresholdTverskyClassifier
    from tverskyml.naive_bayes import WekaNaiveBayes
    from tverskyml.tagger import Tagger

__all__ = [
    "BinaryRelevanceClassifier",
    "GeneralFMeasureClassifier",
    "IndependentTverskyClassifier",
    "LabelPowersetClassifier",
    "LinearizedTverskyClassifier",
    "StructuredSVMClassifier",
    "Tagger",
    "ThresholdTverskyClassifier",
    "TverskyClassifier",
    "TverskyDecoder",
    "WekaNaiveBayes",
    "load_results",
    "run_study",
]

# Loaded on first use: scikit-learn and numba take a second, and `--help` needs neither.
_HOMES = {
    "BinaryRelevanceClassifier": "estimators.plug_in",
    "GeneralFMeasureClassifier": "estimators.plug_in",
    "IndependentTverskyClassifier": "estimators.plug_in",
    "LabelPowersetClassifier": "estimators.powerset",
    "LinearizedTverskyClassifier": "estimators.plug_in",
    "StructuredSVMClassifier": "estimators.svm",
    "Tagger": "tagger",
    "ThresholdTverskyClassifier": "estimators.threshold",
    "TverskyClassifier": "estimators.exact",
    "TverskyDecoder": "estimators.decoder",
    "WekaNaiveBayes": "naive_bayes",
    "load_results": "api",
    "run_study": "api",
}
_SUBMODULES = ("analysis", "datasets", "decoding", "metrics", "results")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]
