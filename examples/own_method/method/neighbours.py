"""A method of your own: the nearest training rows vote on each label."""

from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import Normalizer, StandardScaler


class NeighbourVote(BaseEstimator):
    """Predicts a label where missing it would cost more than predicting it wrongly."""

    # The runner sets gamma and delta to each scenario. This says that one fit serves them all.
    fit_depends_on_loss = False

    def __init__(self, n_neighbors=10, *, gamma=1.0, delta=1.0):
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.delta = delta

    def fit(self, X, Y):
        self.scaler_ = (Normalizer() if sparse.issparse(X) else StandardScaler()).fit(X)
        self.index_ = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(Y)))
        self.index_.fit(self.scaler_.transform(X))
        self.labels_ = sparse.csr_array(Y)
        return self

    def predict_proba(self, X):
        nearest = self.index_.kneighbors_graph(self.scaler_.transform(X))
        return (nearest @ self.labels_).toarray() / self.index_.n_neighbors

    def predict(self, X):
        votes = self.predict_proba(X)
        return self.delta * votes > self.gamma * (1 - votes)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True  # or the runner would make the words of a text dense
        return tags
