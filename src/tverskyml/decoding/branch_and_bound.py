"""The compiled search behind ``decode_exact``.

It maximises expected utility, 1 − loss. For a prediction of k labels, a true set of S labels
with t hits has utility u(t) = t / (γk + δS + ηt), where η = 1 − γ − δ. At a node some labels are
fixed in or out, which narrows each set's t. A line above u on that range makes the objective
linear in the free labels, so a top-k selection bounds the node.
"""

from typing import NamedTuple

import numpy as np

from tverskyml._jit import kernel
from tverskyml._typing import BoolArray, FloatArray, IntArray
from tverskyml.decoding.linear import TIE, best_under_chord, resort

_OUT, _IN, _FREE = 0, 1, 2

# Lists of integers joined end to end: list i is items[starts[i]:starts[i + 1]].
_Lists = tuple[IntArray, IntArray]


class _Problem(NamedTuple):
    """One row's posterior, over the labels that have mass, heaviest first."""

    weight: FloatArray
    size: FloatArray
    starts: IntArray
    holders: IntArray  # for each label, the sets that hold it
    gamma: float
    delta: float


@kernel()
def solve_rows(
    labels_of_set: _Lists,
    sets_of_row: _Lists,
    weights: FloatArray,
    sizes: IntArray,
    size_of_set: IntArray,
    chord: tuple[FloatArray, FloatArray],
    loss: tuple[float, float],
    max_nodes: int,
) -> tuple[IntArray, FloatArray, FloatArray]:
    (set_starts, set_labels), (row_starts, row_sets) = labels_of_set, sets_of_row
    n_rows, n_labels = len(row_starts) - 1, len(chord[0]) - 1
    predictions = np.zeros((n_rows, n_labels), np.int64)
    risk, lower_bound = np.empty(n_rows), np.empty(n_rows)
    for row in range(n_rows):
        sets = row_sets[row_starts[row] : row_starts[row + 1]]
        weight = weights[row_starts[row] : row_starts[row + 1]]
        joint, cardinality = np.zeros((len(sizes), n_labels)), np.zeros(len(sizes))
        count = np.zeros(n_labels, np.int64)
        for i, s in enumerate(sets):
            cardinality[size_of_set[s]] += weight[i]
            for label in set_labels[set_starts[s] : set_starts[s + 1]]:
                joint[size_of_set[s], label] += weight[i]
                count[label] += 1

        # A label with no mass can only add a false positive.
        kept = np.argsort(-joint.sum(axis=0), kind="mergesort")[: np.count_nonzero(count)]
        starts = np.concatenate((np.zeros(1, np.int64), np.cumsum(count[kept])))
        holders, fill = np.empty(starts[-1], np.uint32), np.zeros(n_labels, np.int64)
        fill[kept] = starts[:-1]
        for i, s in enumerate(sets):
            for label in set_labels[set_starts[s] : set_starts[s + 1]]:
                holders[fill[label]] = i
                fill[label] += 1
        size = sizes[size_of_set[sets]].astype(np.float64)
        problem = _Problem(weight, size, starts, holders, loss[0], loss[1])

        guesses = np.zeros((3, n_labels), np.bool_)  # nothing, the paper's rule, the mode
        guesses[1][best_under_chord(joint, cardinality, sizes, chord[0], chord[1])] = True
        mode = sets[weight.argmax()]
        guesses[2][set_labels[set_starts[mode] : set_starts[mode + 1]]] = True
        best, utility, ceiling = _solve(problem, guesses[:, kept], max_nodes)
        predictions[row][kept[best]] = 1
        risk[row], lower_bound[row] = max(0.0, 1 - utility), max(0.0, 1 - ceiling)
    return predictions, risk, lower_bound


@kernel()
def _solve(problem: _Problem, guesses: BoolArray, max_nodes: int) -> tuple[BoolArray, float, float]:
    """The best prediction found, its utility, and a utility that no prediction exceeds."""
    n_labels = guesses.shape[1]
    best, utility = guesses[0].copy(), _utility(problem, guesses[0])
    for guess in guesses[1:]:
        candidate = guess.copy()
        reached = _climb(problem, candidate)
        if reached > utility + TIE:
            best, utility = candidate, reached
    best_hits = _hits(problem, best)

    # Bound every size first, so that the budget goes to the most promising ones.
    root: IntArray = np.full(n_labels, _FREE, np.int8)
    bounds = np.zeros(n_labels + 1)
    for k in range(1, n_labels + 1):
        if _utility_ceiling(problem, k) <= utility + TIE:
            break
        bounds[k] = _relax(problem, root, k, best_hits)[0]
    stack = [(bounds[k], k, root) for k in np.argsort(bounds) if bounds[k] > utility + TIE]

    while stack and max_nodes > 0:
        bound, k, state = stack.pop()
        if bound <= utility + TIE:
            continue
        max_nodes -= 1
        relaxed, gain, order, n_chosen = _relax(problem, state, k, best_hits)
        bound = min(bound, relaxed)
        if bound <= utility + TIE:
            continue
        candidate = state == _IN
        candidate[order[:n_chosen]] = True
        if _utility(problem, candidate) > utility + TIE:
            best, utility = candidate, _climb(problem, candidate)
            best_hits = _hits(problem, best)
        for child in _branch(state, gain, order, n_chosen, relaxed - utility - TIE):
            stack.append((bound, k, child))

    ceiling = utility
    for bound, _, _ in stack:
        if bound > utility + TIE:
            ceiling = max(ceiling, bound)
    return best, utility, ceiling


@kernel(error_model="numpy")
def _relax(
    problem: _Problem, state: IntArray, k: int, best_hits: FloatArray
) -> tuple[float, FloatArray, IntArray, int]:
    """A node's bound, each label's gain, the free labels by gain, and how many to choose."""
    weight, size, starts, holders, gamma, delta = problem
    order = np.flatnonzero(state == _FREE)
    n_chosen = k - int(np.count_nonzero(state == _IN))
    n_refused = len(order) - n_chosen
    fixed, free = _hits(problem, state == _IN), _hits(problem, state == _FREE)
    eta = 1 - gamma - delta
    bound, slope = 0.0, np.zeros(len(weight))
    for s in range(len(weight)):
        low, high = fixed[s] + max(0, free[s] - n_refused), fixed[s] + min(free[s], n_chosen)
        if high == 0:
            continue
        if eta > 0 and high > low + 1:
            # u is concave, so the line through two neighbouring integers lies above it.
            low = min(max(best_hits[s], low), high - 1)
            high = low + 1
        scale = weight[s] / (_total(problem, low, k, s) * _total(problem, high, k, s))
        slope[s] = scale * (gamma * k + delta * size[s])
        bound += slope[s] * fixed[s] + scale * eta * low * high
    gain = np.zeros(len(state))
    for label in order:
        total = 0.0
        for s in holders[starts[label] : starts[label + 1]]:
            total += slope[s]
        gain[label] = total
    resort(order, gain)
    return bound + gain[order[:n_chosen]].sum(), gain, order, n_chosen


@kernel()
def _branch(
    state: IntArray, gain: FloatArray, order: IntArray, n_chosen: int, slack: float
) -> list[IntArray]:
    """A node's children. ``slack`` is how far its bound lies above the best utility."""
    without = state.copy()
    if 0 < n_chosen < len(order):
        # A label is settled if changing its side would cost the bound all of its slack.
        last_in, first_out = gain[order[n_chosen - 1]], gain[order[n_chosen]]
        for label in order[n_chosen:]:
            if last_in - gain[label] >= slack:
                without[label] = _OUT
        for label in order[:n_chosen]:
            without[label] = _IN
            if gain[label] - first_out < slack:
                within = without.copy()
                without[label] = _OUT
                return [without, within]
    return [without][:0]  # empty, in a way that numba can type


@kernel()
def _climb(problem: _Problem, chosen: BoolArray) -> float:
    """Add or drop the best single label, in place, while that helps. Returns the utility."""
    weight, _, starts, holders, _, _ = problem
    utility = _utility(problem, chosen)
    change = np.empty(len(weight))
    while True:
        hits, k = _hits(problem, chosen), int(np.count_nonzero(chosen))
        flip, reached = -1, utility + TIE
        for step in (1, -1):
            if k + step < 1:
                continue
            unchanged = 0.0
            for s in range(len(weight)):
                # The clamps touch only sets that every such move hits, or that none does.
                missed = _worth(problem, min(hits[s], k + step), k + step, s)
                moved = min(max(hits[s] + step, 0), problem.size[s])
                unchanged += missed
                change[s] = _worth(problem, moved, k + step, s) - missed
            for label in np.flatnonzero(chosen == (step < 0)):
                total = unchanged
                for s in holders[starts[label] : starts[label + 1]]:
                    total += change[s]
                if total > reached:
                    flip, reached = int(label), total
        if flip < 0:
            return utility
        chosen[flip], utility = not chosen[flip], reached


@kernel()
def _utility(problem: _Problem, chosen: BoolArray) -> float:
    k = int(np.count_nonzero(chosen))
    if k == 0:
        return problem.weight[problem.size == 0].sum()
    utility = 0.0
    for s, hits in enumerate(_hits(problem, chosen)):
        utility += _worth(problem, hits, k, s)
    return utility


@kernel()
def _utility_ceiling(problem: _Problem, k: int) -> float:
    """No prediction of k or more labels beats one that holds every true label."""
    ceiling = 0.0
    for s in range(len(problem.weight)):
        ceiling += _worth(problem, problem.size[s], max(k, problem.size[s]), s)
    return ceiling


@kernel()
def _hits(problem: _Problem, chosen: BoolArray) -> FloatArray:
    hits = np.zeros(len(problem.weight))
    for label in range(len(chosen)):
        if chosen[label]:
            for s in problem.holders[problem.starts[label] : problem.starts[label + 1]]:
                hits[s] += 1
    return hits


@kernel(inline="always", error_model="numpy")
def _worth(problem: _Problem, hits: float, k: float, s: int) -> float:
    return problem.weight[s] * hits / _total(problem, hits, k, s) if hits > 0 else 0.0


@kernel(inline="always")
def _total(problem: _Problem, hits: float, k: float, s: int) -> float:
    """TP + γ·FP + δ·FN."""
    return hits + problem.gamma * (k - hits) + problem.delta * (problem.size[s] - hits)
