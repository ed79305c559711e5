"""What practitioners use in place of a Tversky classifier, for a study to compare with."""

from tverskyml.estimators.rivals.boosting import LightGBMThreshold
from tverskyml.estimators.rivals.decoded import DecodedRival
from tverskyml.estimators.rivals.forest import ForestPowerset, ForestThreshold, random_forest
from tverskyml.estimators.rivals.linear import ChainEnsemble, LogisticThreshold, RakelEnsemble
from tverskyml.estimators.rivals.multilearn import OrConstant, RandomGroups
from tverskyml.estimators.rivals.neighbours import MLkNN
from tverskyml.estimators.rivals.network import NeuralThreshold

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
