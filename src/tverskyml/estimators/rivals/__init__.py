"""What practitioners use in place of a Tversky classifier, for a study to compare with.

Those with a threshold take ``gamma``, ``delta`` and ``random_state``, as ``OneThreshold`` does.
"""

from tverskyml.estimators.rivals.average import AverageThreshold
from tverskyml.estimators.rivals.boosting import LightGBMThreshold
from tverskyml.estimators.rivals.constant import BestConstant
from tverskyml.estimators.rivals.kernel import KernelThreshold
from tverskyml.estimators.rivals.linear import (
    ChainEnsemble,
    DecodedLogistic,
    LogisticThreshold,
    RakelEnsemble,
)
from tverskyml.estimators.rivals.nonlinear import (
    ForestPowerset,
    ForestThreshold,
    MLkNN,
    NeuralThreshold,
    random_forest,
)
from tverskyml.estimators.rivals.rankers import LinearSvmThreshold, NapkinXC, Omikuji
from tverskyml.estimators.rivals.wrappers import DecodedRival, OrConstant, RandomGroups

__all__ = [
    "AverageThreshold",
    "BestConstant",
    "ChainEnsemble",
    "DecodedLogistic",
    "DecodedRival",
    "ForestPowerset",
    "ForestThreshold",
    "KernelThreshold",
    "LightGBMThreshold",
    "LinearSvmThreshold",
    "LogisticThreshold",
    "MLkNN",
    "NapkinXC",
    "NeuralThreshold",
    "Omikuji",
    "OrConstant",
    "RakelEnsemble",
    "RandomGroups",
    "random_forest",
]
