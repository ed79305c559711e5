"""A method of your own: the nearest training rows vote on each label."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler


class NeighbourVote(BaseEstimator):
    """Predicts a label where missing it would cost more than predicting it wrongly."""

    # The runner sets gamma and delta to each scenario. This says that one fit serves them all.
    fit_depends_on_loss = False

    def __init__(self, n_neighbors=10, *, gamma=1.0, delta=1.0):
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.delta = delta

    def fit(self, X, Y):
        self.scaler_ = StandardScaler().fit(X)
        self.index_ = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(X)))
        self.index_.fit(self.scaler_.transform(X))
        self.labels_ = np.asarray(Y)
        return self

    def predict_proba(self, X):
        nearest = self.index_.kneighbors(self.scaler_.transform(X), return_distance=False)
        return self.labels_[nearest].mean(axis=1)

    def predict(self, X):
        votes = self.predict_proba(X)
        return self.delta * votes > self.gamma * (1 - votes)
