"""What practitioners use in place of a Tversky classifier, for a study to compare with.

Those with a threshold take ``gamma``, ``delta`` and ``random_state``, as ``OneThreshold`` does.
"""

from tverskyml.estimators.rivals.boosting import LightGBMThreshold
from tverskyml.estimators.rivals.linear import ChainEnsemble, LogisticThreshold, RakelEnsemble
from tverskyml.estimators.rivals.nonlinear import (
    ForestPowerset,
    ForestThreshold,
    MLkNN,
    NeuralThreshold,
    random_forest,
)
from tverskyml.estimators.rivals.wrappers import DecodedRival, OrConstant, RandomGroups

__all__ = [
    "ChainEnsemble",
    "DecodedRival",
    "ForestPowerset",
    "ForestThreshold",
    "LightGBMThreshold",
    "LogisticThreshold",
    "MLkNN",
    "NeuralThreshold",
    "OrConstant",
    "RakelEnsemble",
    "RandomGroups",
    "random_forest",
]
