"""Multi-label classification under the Tversky loss."""

from typing import TYPE_CHECKING

from tverskyml._compat import paths as _paths
from tverskyml._util.lazy import on_demand as _on_demand

if TYPE_CHECKING:
    from tverskyml.api import load_results, run_study
    from tverskyml.estimators.decisions.promises import Promise
    from tverskyml.estimators.decisions.rules import Rules
    from tverskyml.estimators.decoder import TverskyDecoder
    from tverskyml.estimators.exact import TverskyClassifier
    from tverskyml.estimators.plug_in import (
        BinaryRelevanceClassifier,
        GeneralFMeasureClassifier,
        IndependentTverskyClassifier,
        LinearizedTverskyClassifier,
        ThresholdTverskyClassifier,
    )
    from tverskyml.estimators.powerset import LabelPowersetClassifier
    from tverskyml.estimators.svm import StructuredSVMClassifier
    from tverskyml.features.text_encoder import TextEncoder
    from tverskyml.naive_bayes import WekaNaiveBayes
    from tverskyml.tagging.model_file import load_model
    from tverskyml.tagging.review import review_labels
    from tverskyml.tagging.tagger import Tagger

__all__ = [
    "BinaryRelevanceClassifier",
    "GeneralFMeasureClassifier",
    "IndependentTverskyClassifier",
    "LabelPowersetClassifier",
    "LinearizedTverskyClassifier",
    "Promise",
    "Rules",
    "StructuredSVMClassifier",
    "Tagger",
    "TextEncoder",
    "ThresholdTverskyClassifier",
    "TverskyClassifier",
    "TverskyDecoder",
    "WekaNaiveBayes",
    "load_model",
    "load_results",
    "review_labels",
    "run_study",
]

_HOMES = {
    "BinaryRelevanceClassifier": "estimators.plug_in",
    "GeneralFMeasureClassifier": "estimators.plug_in",
    "IndependentTverskyClassifier": "estimators.plug_in",
    "LabelPowersetClassifier": "estimators.powerset",
    "LinearizedTverskyClassifier": "estimators.plug_in",
    "Promise": "estimators.decisions.promises",
    "Rules": "estimators.decisions.rules",
    "StructuredSVMClassifier": "estimators.svm",
    "Tagger": "tagging.tagger",
    "TextEncoder": "features.text_encoder",
    "ThresholdTverskyClassifier": "estimators.plug_in",
    "TverskyClassifier": "estimators.exact",
    "TverskyDecoder": "estimators.decoder",
    "WekaNaiveBayes": "naive_bayes",
    "load_model": "tagging.model_file",
    "load_results": "api",
    "review_labels": "tagging.review",
    "run_study": "api",
    **dict.fromkeys(("analysis", "datasets", "decoding", "metrics", "results"), ""),
}
__getattr__, __dir__ = _on_demand(__name__, _HOMES)
_paths.install()
