"""Extremely randomised trees that find a row's neighbours at several scales.

scikit-learn's trees store a value per label in every node, and cannot list a node's rows. These
store only a range of training rows, so their size does not grow with the labels.
"""

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse

from tverskyml._jit import kernel
from tverskyml._typing import BoolArray, FloatArray, IntArray, Matrix
from tverskyml.estimators.posterior.binning import Binner

# At scale s, a row's neighbours are the smallest node on its path that has at least s rows.
SCALES = np.array([1, 4, 16, 64, 256])

_N_TREES = 200
_IN_BAG = 0.7
_ROWS_PER_NODE = 32  # a larger node is sampled; each tree draws another sample

# The columns of a node. Its left child is the next node, and a leaf's feature is −1.
_FEATURE, _THRESHOLD, _RIGHT, _START, _COUNT = range(5)


class Forest:
    def __init__(
        self,
        X: Matrix,
        targets: sparse.csr_array,
        set_of_row: IntArray,
        rng: np.random.RandomState,
        n_jobs: int | None,
    ) -> None:
        self.binner, self.set_of_row = Binner(X), set_of_row.astype(np.int32)
        by_column = np.ascontiguousarray(self.binner(X).T)
        labels = targets.indptr.astype(np.uint32), targets.indices.astype(np.uint32), targets.data
        n_tried = round(2 * len(by_column) ** 0.5)
        least_split = max(2, X.shape[0] // 10_000)  # keeps the model's size bounded
        trees = Parallel(n_jobs, require="sharedmem")(
            delayed(_grow)(by_column, labels, targets.shape[1], n_tried, least_split, seed)
            for seed in rng.randint(2**31 - 1, size=_N_TREES)
        )
        nodes, order, in_bag = zip(*trees, strict=True)
        roots = np.cumsum([0] + [len(tree) for tree in nodes[:-1]])
        self.trees = roots, np.concatenate(nodes), np.stack(order), np.stack(in_bag)

    def weights(self, X: Matrix, mix: FloatArray, own: IntArray | None = None) -> sparse.csr_array:
        """Rows × label sets, mixing the scales by ``mix``.

        Where X is the training rows ``own``, only trees that did not see a row weigh in on it,
        and it is not its own neighbour.
        """
        own = np.full(X.shape[0], -1) if own is None else own
        parts = _weigh(self.trees, self.set_of_row, self.binner(X), own, mix)
        return sparse.csr_array(parts, (X.shape[0], self.set_of_row.max() + 1))


@kernel()
def _grow(
    bins: IntArray,
    labels: tuple[IntArray, IntArray, FloatArray],
    n_labels: int,
    n_tried: int,
    least_split: int,
    seed: int,
) -> tuple[IntArray, IntArray, BoolArray]:
    """One tree's nodes, all training rows in the order of its leaves, and the rows it saw."""
    np.random.seed(seed)  # noqa: NPY002  numba's generator, one per thread
    n_features, n_rows = bins.shape
    shuffled = np.random.permutation(n_rows).astype(np.uint32)  # noqa: NPY002
    in_bag = np.zeros(n_rows, np.bool_)
    in_bag[shuffled[: int(_IN_BAG * n_rows)]] = True
    rows = np.flatnonzero(in_bag).astype(np.uint32)
    nodes = np.full((2 * len(rows), 5), -1, np.int32)
    scratch = np.zeros((2, n_labels)), np.arange(n_features), np.empty(len(rows), np.uint8)
    pending, n_nodes = [(0, len(rows), -1)], 0
    while pending:
        start, stop, right_child_of = pending.pop()
        node, n_nodes = n_nodes, n_nodes + 1
        if right_child_of >= 0:
            nodes[right_child_of, _RIGHT] = node
        if stop - start < least_split:
            continue
        feature, threshold = _split(bins, labels, rows[start:stop], n_tried, scratch)
        if feature < 0:
            continue
        nodes[node, _FEATURE], nodes[node, _THRESHOLD] = feature, threshold
        middle = start
        for place in range(start, stop):
            if bins[feature, rows[place]] <= threshold:
                rows[place], rows[middle] = rows[middle], rows[place]
                middle += 1
        pending.append((middle, stop, node))
        pending.append((start, middle, -1))
    nodes = nodes[:n_nodes].copy()
    return nodes, _fill_nodes(nodes, bins, shuffled), in_bag


@kernel()
def _split(
    bins: IntArray,
    labels: tuple[IntArray, IntArray, FloatArray],
    rows: IntArray,
    n_tried: int,
    scratch: tuple[FloatArray, IntArray, IntArray],
) -> tuple[int, int]:
    """Of some random cuts, the one that leaves the least variance in the targets; or −1."""
    (starts, label_of, value_of), (sums, features, cells) = labels, scratch
    total, right = sums[0], sums[1]
    total[:], squares = 0, 0.0
    for row in rows:
        for entry in range(starts[row], starts[row + 1]):
            total[label_of[entry]] += value_of[entry]
            squares += value_of[entry] ** 2
    present = np.flatnonzero(total)
    best, best_feature, best_threshold = 0.0, -1, 0
    if np.dot(total, total) / len(rows) > squares * (1 - 1e-9):  # the rows are all alike
        return best_feature, best_threshold

    for tried in range(len(features)):
        if tried >= n_tried and best_feature >= 0:
            break
        drawn = np.random.randint(tried, len(features))  # noqa: NPY002
        features[tried], features[drawn] = features[drawn], features[tried]
        column, low, high = bins[features[tried]], 255, 0
        for place, row in enumerate(rows):
            cells[place] = cell = column[row]
            low, high = min(low, cell), max(high, cell)
        if low == high:
            continue
        threshold, n_right = np.random.randint(low, high), 0  # noqa: NPY002
        for place, row in enumerate(rows):
            if cells[place] > threshold:
                n_right += 1
                for entry in range(starts[row], starts[row + 1]):
                    right[label_of[entry]] += value_of[entry]
        on_left = on_right = 0.0
        for label in present:
            on_left += (total[label] - right[label]) ** 2
            on_right += right[label] ** 2
            right[label] = 0
        explained = on_left / (len(rows) - n_right) + on_right / n_right
        if explained > best:
            best, best_feature, best_threshold = explained, features[tried], threshold
    return best_feature, best_threshold


@kernel()
def _fill_nodes(nodes: IntArray, bins: IntArray, rows: IntArray) -> IntArray:
    """Order ``rows`` by leaf, and give each node its range among them."""
    leaves = np.zeros(len(rows), np.int64)
    for place, row in enumerate(rows):
        node = 0
        while nodes[node, _FEATURE] >= 0:
            goes_left = bins[nodes[node, _FEATURE], row] <= nodes[node, _THRESHOLD]
            node = node + 1 if goes_left else nodes[node, _RIGHT]
        leaves[place] = node
    count = np.bincount(leaves, minlength=len(nodes))
    nodes[:, _START] = np.cumsum(count) - count
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node, _FEATURE] >= 0:
            count[node] = count[node + 1] + count[nodes[node, _RIGHT]]
    nodes[:, _COUNT] = count
    return rows[np.argsort(leaves, kind="mergesort")]


@kernel()
def _weigh(
    trees: tuple[IntArray, IntArray, IntArray, BoolArray],
    set_of_row: IntArray,
    bins: IntArray,
    own: IntArray,
    mix: FloatArray,
) -> tuple[FloatArray, IntArray, IntArray]:
    roots, nodes, order, in_bag = trees
    n_sets = set_of_row.max() + 1
    most = len(bins) * min(n_sets, len(roots) * np.count_nonzero(mix) * _ROWS_PER_NODE)
    weights, sets = np.empty(most), np.empty(most, np.int32)
    starts, mass = np.zeros(len(bins) + 1, np.int32), np.zeros(n_sets)
    at_scale, neighbours = np.empty(len(SCALES), np.int64), np.empty(_ROWS_PER_NODE, np.int64)
    for row in range(len(bins)):
        end = starts[row]
        for tree, root in enumerate(roots):
            if own[row] >= 0 and in_bag[tree, own[row]]:
                continue
            _descend(nodes[root:], bins[row], int(own[row] >= 0), at_scale)
            for scale, share in enumerate(mix):
                node, n_found = root + at_scale[scale], 0
                count = nodes[node, _COUNT]
                n_drawn = min(count, _ROWS_PER_NODE) if share else 0
                for draw in range(n_drawn):
                    other = order[tree, nodes[node, _START] + int((draw + 0.5) * count / n_drawn)]
                    if other != own[row]:
                        neighbours[n_found] = set_of_row[other]
                        n_found += 1
                for found in neighbours[:n_found]:
                    if mass[found] == 0:
                        sets[end] = found
                        end += 1
                    mass[found] += share / n_found
        found_sets = sets[starts[row] : end]
        weights[starts[row] : end] = mass[found_sets] / mass[found_sets].sum()
        mass[found_sets], starts[row + 1] = 0, end
    return weights[: starts[-1]].copy(), sets[: starts[-1]].copy(), starts


@kernel(inline="always")
def _descend(nodes: IntArray, bins: IntArray, n_excluded: int, at_scale: IntArray) -> None:
    node, widest = 0, len(SCALES) - 1
    while nodes[node, _FEATURE] >= 0:
        goes_left = bins[nodes[node, _FEATURE]] <= nodes[node, _THRESHOLD]
        child = node + 1 if goes_left else nodes[node, _RIGHT]
        while widest >= 0 and nodes[child, _COUNT] - n_excluded < SCALES[widest]:
            at_scale[widest] = node
            widest -= 1
        node = child
    at_scale[: widest + 1] = node
