"""Example-based F1 beside Table 2 of Dembczyński et al., ICML 2013.

Scene has its original split; the others get five random splits of the published sizes.
"""

import numpy as np
import pandas as pd
from common import save
from sklearn.model_selection import ShuffleSplit

import tverskyml
from tverskyml.datasets import load_dataset
from tverskyml.estimators.logistic import TunedLogistic
from tverskyml.estimators.sharing import shared_estimates
from tverskyml.metrics import tversky_loss

# Training rows, then the F1 of BR, the independent plug-in and EFP.
PUBLISHED = {
    "scene": (1211, 55.73, 74.38, 74.44),
    "yeast": (1500, 60.59, 65.02, 65.47),
    "medical": (333, 70.19, 81.27, 80.39),
    "enron": (1123, 55.49, 56.86, 61.04),
}
F1 = {"gamma": 0.5, "delta": 0.5}
BASE = TunedLogistic(random_state=0)
METHODS = {
    "br": tverskyml.BinaryRelevanceClassifier(BASE),
    "jansche": tverskyml.IndependentTverskyClassifier(BASE, **F1),
    "dembczynski": tverskyml.GeneralFMeasureClassifier(BASE, **F1),
    "exact": tverskyml.TverskyClassifier(random_state=0, **F1),
}

if __name__ == "__main__":
    rows = []
    for name, (n_train, *published) in PUBLISHED.items():
        data, scores = load_dataset(name), []
        original = [np.split(np.arange(len(data.Y)), [n_train])]
        shuffled = ShuffleSplit(5, train_size=n_train, random_state=0).split(data.Y)
        for train, test in original if name == "scene" else shuffled:
            with shared_estimates():
                fitted = (method.fit(data.X[train], data.Y[train]) for method in METHODS.values())
                scores.append(
                    [tversky_loss(data.Y[test], m.predict(data.X[test]), **F1) for m in fitted]
                )
        ours = 100 * (1 - np.mean(scores, axis=0))
        rows += zip([name] * 4, METHODS, ours, [*published, max(published)], strict=True)
    save(pd.DataFrame(rows, columns=["dataset", "method", "f1", "published"]), "icml")
