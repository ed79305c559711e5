"""Rivals that only rank labels, and so scale to thousands: a linear SVM, omikuji and napkinXC."""

import tempfile
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state
from sklearn.utils.extmath import row_norms

from tverskyml._util.arrays import BoolArray, FloatArray, IntArray, Matrix, row_blocks
from tverskyml._util.entries import pruned
from tverskyml._util.sharing import shared
from tverskyml.methods.rivals.one_threshold import OneThreshold, from_extra
from tverskyml.methods.rivals.trials import TriedInKind
from tverskyml.metrics.loss import TverskyLoss

Ranking = Callable[[Matrix], Matrix]  # from rows to their labels' scores, between 0 and 1
Settings = Mapping[str, Any]

_TOP, _TRIAL_LABELS = 100, 100
_LEAST_WEIGHT = 0.01  # as in DiSMEC, or thousands of labels would not fit in memory


class Ranker(TriedInKind, OneThreshold):
    """Held-out rows choose its settings, and the rule. It is then fitted on all the rows.

    Each of ``_SEARCH`` is tried in turn, on top of the best settings so far. With times, the last
    to be tried is how much more the latest row weighs than the first.
    """

    _MIN_LABELS = np.arange(21)
    _THRESHOLDS = np.geomspace(0.005, 0.98, 150).round(5)
    _MOST_LABELS = _TOP
    _SEARCH: Sequence[Sequence[Settings]] = ()
    _HELD_OUT_ROWS, _TRIAL_ROWS = 1500, 400
    _WEIGHS_ROWS, _STOPS_WHEN_WORSE = True, False

    @abstractmethod
    def _train(
        self, X: Matrix, Y: BoolArray, weights: FloatArray | None, seed: int, **settings: Any
    ) -> Ranking: ...

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[Matrix, BoolArray]:
        rng = check_random_state(self.random_state)
        trials, seed = self._trials(len(Y), rng), rng.randint(2**30)
        tried = Y[:, self._trial_labels(Y, rng)]

        def trained(Y: BoolArray, rows: IntArray, rise: float = 1, **settings: Any) -> Ranking:
            return self._train(X[rows], Y[rows], trials.weights(rows, rise), seed, **settings)

        def held_out(Y: BoolArray, n_rows: int, settings: Settings) -> tuple[Matrix, BoolArray]:
            folds = trials.holding_out(n_rows)
            scores = [trained(Y, train, **settings)(X[test]) for train, test in folds]
            truth = np.vstack([Y[test] for _, test in folds])
            return sparse.vstack(list(map(sparse.csr_array, scores)), "csr"), truth

        best: Settings = {"rise": 1} if (rises := trials.rises[1:] * self._WEIGHS_ROWS) else {}
        least = np.inf
        for options in (*self._SEARCH, [{"rise": rise} for rise in rises]):
            previous = np.inf
            for settings in [{**best, **option} for option in options]:
                loss = self._trial_loss(*held_out(tried, self._TRIAL_ROWS, settings))
                if loss < least:
                    best, least = settings, loss
                if self._STOPS_WHEN_WORSE and loss >= previous:
                    break
                previous = loss
        self._tuned, self._rank = best, trained(Y, np.arange(len(Y)), **best)
        return held_out(Y, self._HELD_OUT_ROWS, best)

    def _trial_labels(self, Y: BoolArray, rng: np.random.RandomState) -> IntArray:
        """Drawn in proportion to their counts."""
        shares = Y.sum(axis=0) + 1e-9
        count = min(_TRIAL_LABELS, len(shares))
        return np.sort(rng.choice(len(shares), count, replace=False, p=shares / shares.sum()))

    def _trial_loss(self, scores: Matrix, truth: BoolArray) -> float:
        """The Jaccard loss under the best rule."""
        return float(TverskyLoss(1, 1)(*self._counts_by_rule(scores, truth)).mean(axis=1).min())

    def _marginals(self, X: Matrix) -> Matrix:
        return shared(self._rank, X)


class _TermRanker(Ranker):
    """For sparse terms. Plain counts become TF-IDF, with which these do far better.

    Numbers beside the terms, such as a date, are shrunk so that they do not drown those.
    """

    def _fit_marginals(self, X: Matrix, Y: BoolArray) -> tuple[Matrix, BoolArray]:
        X = sparse.csr_matrix(X)
        self._weigh = _weigher(X).fit(X)
        return super()._fit_marginals(self._weighed(X), Y)

    def _marginals(self, X: Matrix) -> Matrix:
        return super()._marginals(self._weighed(X))

    def _weighed(self, X: Matrix) -> sparse.csr_matrix:
        return sparse.csr_matrix(self._weigh.transform(sparse.csr_matrix(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags


def _weigher(X: sparse.csr_matrix) -> Any:
    """A column that most rows fill, and not with marks, holds a number and no term."""
    if row_norms(X).max() < 1.001:
        return FunctionTransformer()
    is_large = abs(X).max(axis=0).toarray()[0] > 1
    if not (is_number := is_large & (2 * X.getnnz(axis=0) > X.shape[0])).any():
        return TfidfTransformer()
    parts = [
        ("numbers", MaxAbsScaler(), is_number),
        ("terms", _weigher(X[:, ~is_number]), ~is_number),
    ]
    shrunk = {"numbers": is_number.sum() ** -0.5}
    return ColumnTransformer(parts, sparse_threshold=1, transformer_weights=shrunk)


class LinearSvmThreshold(_TermRanker):
    """scikit-learn's ``LinearSVC`` for each label. A score is a squashed margin."""

    _squashes_margins = True  # so they are no probabilities, for a study
    _SEARCH = (
        [
            {"C": C, "class_weight": weight}
            for weight in (None, "balanced")
            for C in (0.1, 0.3, 1, 3, 10)
        ],
    )

    def _train(
        self, X: Matrix, Y: BoolArray, weights: FloatArray | None, seed: int, **settings: Any
    ) -> Ranking:
        slopes, intercepts = [], np.where(Y[0], np.inf, -np.inf)  # for labels that never vary
        for label, y in enumerate(Y.T):
            slope = np.zeros((1, X.shape[1]))
            if y.any() and not y.all():
                svm = LinearSVC(dual=True, tol=0.01, random_state=seed, **settings)
                svm.fit(X, y, weights)
                slope, intercepts[label] = svm.coef_, svm.intercept_[0]
            slopes.append(sparse.csr_array(slope * (abs(slope) > _LEAST_WEIGHT), dtype="f4"))
        return partial(_squashed_margins, sparse.csr_array(sparse.vstack(slopes).T), intercepts)


def _squashed_margins(slopes: Matrix, intercepts: FloatArray, X: Matrix) -> Matrix:
    margins = ((rows @ slopes).toarray() + intercepts for rows in row_blocks(X, len(intercepts)))
    return sparse.vstack([pruned(expit(2 * each), _TOP) for each in margins], "csr")


class Omikuji(_TermRanker):
    """omikuji's three label trees, as Bonsai. It takes no seed, so its runs differ a little."""

    _WEIGHS_ROWS = False

    @staticmethod
    def _library() -> Any:
        with from_extra("peers"):
            import omikuji
        return omikuji

    def _train(
        self, X: Matrix, Y: BoolArray, weights: FloatArray | None, seed: int, **settings: Any
    ) -> Ranking:
        omikuji = self._library()
        bonsai = omikuji.Model.default_hyper_param()
        bonsai.cluster_balanced, bonsai.cluster_k, bonsai.max_depth = False, 100, 3
        X, Y = _usable(X, Y)
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "train.txt")).open("w") as file:
                print(*X.shape, Y.shape[1], file=file)
                for terms, y in zip(_pairs(X), Y, strict=True):
                    cells = (f"{term}:{value:.6g}" for term, value in terms)
                    print(",".join(map(str, y.indices)), *cells, file=file)
            model = omikuji.Model.train_on_data(str(path), bonsai, n_threads=1)
        return lambda X: _scores([model.predict(row, top_k=_TOP) for row in _pairs(X)], Y.shape[1])


class NapkinXC(_TermRanker):
    """An ensemble of three of napkinXC's probabilistic label trees."""

    _WEIGHS_ROWS = False

    @staticmethod
    def _library() -> Any:
        with from_extra("peers"):
            import napkinxc.models
        return napkinxc.models

    def _train(
        self, X: Matrix, Y: BoolArray, weights: FloatArray | None, seed: int, **settings: Any
    ) -> Ranking:
        folder = tempfile.TemporaryDirectory()
        model = self._library().PLT(folder.name, ensemble=3, threads=1, seed=seed)
        model.fit(*_usable(X, Y))
        model.folder = folder  # which must last for as long as the model does
        return lambda X: _scores(model.predict_proba(_single(X), top_k=_TOP), Y.shape[1])


def _single(X: Matrix) -> sparse.csr_matrix:
    return sparse.csr_matrix(X, dtype=np.float32).sorted_indices()


def _usable(X: Matrix, Y: BoolArray) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Label trees learn nothing from a row with no term or no label, and omikuji refuses it."""
    rows = (X.getnnz(axis=1) > 0) & Y.any(axis=1)
    return _single(X[rows]), _single(sparse.csr_matrix(Y)[rows])


def _pairs(X: Matrix) -> Iterable[list[tuple[int, float]]]:
    return (list(zip(x.indices.tolist(), x.data.tolist(), strict=True)) for x in _single(X))


def _scores(ranked: Sequence[Sequence[tuple[int, float]]], n_labels: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(ranked)), list(map(len, ranked)))
    labels, scores = np.reshape([pair for row in ranked for pair in row], (-1, 2)).T
    return sparse.csr_array((scores, (rows, labels.astype(int))), (len(ranked), n_labels))
