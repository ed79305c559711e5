"""BOOMER's predictions for the leaderboard. It needs an older scikit-learn, so it runs apart:

    tverskyml export experiment=leaderboard output=results/leaderboard_export
    python3.12 -m venv .peers/boomer && .peers/boomer/bin/pip install mlrl-boomer==0.15.6 pandas
    .peers/boomer/bin/python experiments/peer_boomer.py results/leaderboard_export results/boomer

It learns its default 1,000 rules. For each scenario, a fifth of the training rows chooses how they
predict: by its F-measure maximiser, by its closest known label set, or by a threshold with or
without the top label. It is then fitted again on all the training rows.
"""

from typing import Any

from exported import Ways, main, thresholded
from mlrl.boosting import BoomerClassifier
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import train_test_split


def ways(X: Any, Y: Any, X_new: Any) -> Ways:
    # BOOMER stops at the first rule whose sampled features are all constant.
    varying = VarianceThreshold().fit(X)
    X, X_new = varying.transform(X), varying.transform(X_new)
    model = BoomerClassifier(
        binary_predictor="gfm",
        prediction_format="dense",
        random_state=1,
        parallel_rule_refinement="false",
        parallel_statistic_update="false",
        parallel_prediction="false",
    ).fit(X, Y)
    found = {"gfm": model.predict(X_new)}
    found["example-wise"] = model.set_params(binary_predictor="example-wise").predict(X_new)
    chances = model.set_params(probability_predictor="output-wise").predict_proba(X_new)
    return found | thresholded(chances)


def boomer(X: Any, Y: Any, X_new: Any) -> Any:
    X_inner, X_held, Y_inner, Y_held = train_test_split(X, Y, test_size=0.2, random_state=0)
    return Y_held, ways(X_inner, Y_inner, X_held), ways(X, Y, X_new), {}


if __name__ == "__main__":
    main(boomer)
