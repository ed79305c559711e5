"""A method of your own: the nearest training rows vote on each label."""

from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import Normalizer, StandardScaler

from tverskyml.metrics import tversky_loss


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
        self.index_ = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(Y) - 1))
        self.index_.fit(self.scaler_.transform(X))
        self.labels_ = sparse.csr_array(Y)
        return self

    def predict_proba(self, X):
        return self._votes(self.index_.kneighbors_graph(self.scaler_.transform(X)))

    def predict(self, X):
        return self._decide(self.predict_proba(X))

    def estimate(self):
        """Optional: the loss that it expects. Each training row is left out of its own vote."""
        predicted = self._decide(self._votes(self.index_.kneighbors_graph()))
        return tversky_loss(self.labels_, predicted, gamma=self.gamma, delta=self.delta)

    def _votes(self, nearest):
        return (nearest @ self.labels_).toarray() / self.index_.n_neighbors

    def _decide(self, votes):
        return self.delta * votes > self.gamma * (1 - votes)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True  # or the runner would make the words of a text dense
        return tags
