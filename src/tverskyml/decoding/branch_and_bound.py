"""The compiled search behind ``decode_exact``.

It maximises expected utility, 1 − loss. For a prediction of k labels, a true set of S labels
with t hits has utility u(t) = t / (γk + δS + ηt), where η = 1 − γ − δ. At a node some labels are
fixed in or out, which narrows each set's t. A line above u on that range makes the objective
linear in the free labels, so a top-k selection bounds the node.

Plain loops stand in for NumPy's functions, each of which takes numba about a second to compile.
"""

from typing import NamedTuple

import numpy as np

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml._util.jit import helper, kernel
from tverskyml.decoding.linear import TIE, best_under_chord, resort

# A state gives each label one of these. A prediction is a state with no free label.
_OUT, _IN, _FREE = 0, 1, 2

# Lists of integers joined end to end: list i is items[starts[i]:starts[i + 1]].
_Lists = tuple[IntArray, IntArray]


class _Row(NamedTuple):
    """One row's posterior, over the labels that have mass, heaviest first."""

    weight: FloatArray
    size: FloatArray
    starts: IntArray
    holders: IntArray  # for each label, the sets that hold it
    gamma: float
    delta: float
    n_forced: int  # so many of the first labels must be predicted


@kernel()
def solve_rows(
    labels_of_set: _Lists,
    sets_of_row: _Lists,
    weights: FloatArray,
    sizes: IntArray,
    size_of_set: IntArray,
    chord: tuple[FloatArray, FloatArray],
    loss: tuple[float, float],
    limits: tuple[int, int],
    fixed: IntArray,
    max_nodes: int,
    decision: tuple[IntArray, FloatArray, FloatArray],
) -> None:
    """Fill ``decision``: the predictions, their risks and the lower bounds.

    ``fixed`` is 1 for a label that must be predicted, and −1 for one that must not.
    """
    (set_starts, set_labels), (row_starts, row_sets) = labels_of_set, sets_of_row
    predictions, risk, lower_bound = decision
    n_rows, n_labels = predictions.shape
    least, most = limits
    for r in range(n_rows):
        sets = row_sets[row_starts[r] : row_starts[r + 1]]
        weight = weights[row_starts[r] : row_starts[r + 1]]
        joint, cardinality = np.zeros((len(sizes), n_labels)), np.zeros(len(sizes))
        size, count, mode = np.zeros(len(sets)), np.zeros(n_labels, np.int64), 0
        for s in range(len(sets)):
            size[s] = sizes[size_of_set[sets[s]]]
            cardinality[size_of_set[sets[s]]] += weight[s]
            mode = s if weight[s] > weight[mode] else mode
            for entry in range(set_starts[sets[s]], set_starts[sets[s] + 1]):
                joint[size_of_set[sets[s]], set_labels[entry]] += weight[s]
                count[set_labels[entry]] += 1

        # A label with no mass can only add a false positive, so it serves only to reach `least`.
        ranked, mass = np.zeros(n_labels, np.int64), np.zeros(n_labels)
        n_kept = n_forced = 0
        for label in range(n_labels):
            ranked[label], mass[label] = label, 2.0 * fixed[label]
            n_kept += count[label] > 0 if fixed[label] == 0 else fixed[label] > 0
            n_forced += fixed[label] > 0
            for s in range(len(sizes)):
                mass[label] += joint[s, label]
        resort(ranked, mass)
        n_kept = max(n_kept, least)
        starts, place = np.zeros(n_labels + 1, np.int64), np.zeros(n_labels, np.int64)
        for i in range(n_labels):
            place[ranked[i]], starts[i + 1] = i, starts[i] + count[ranked[i]]
        holders = np.zeros(starts[n_labels], np.uint32)
        for s in range(len(sets)):
            for entry in range(set_starts[sets[s]], set_starts[sets[s] + 1]):
                label = set_labels[entry]
                holders[starts[place[label] + 1] - count[label]] = s
                count[label] -= 1
        row = _Row(weight, size, starts, holders, loss[0], loss[1], n_forced)

        # Start from the best of the fewest labels, the paper's rule and the most probable set.
        best = np.zeros(n_kept, np.int64)
        for i in range(least):
            best[i] = _IN
        utility = _utility(row, best) if least == 0 else -1.0
        for labels in (
            best_under_chord(joint, cardinality, sizes, chord[0], chord[1], limits),
            set_labels[set_starts[sets[mode]] : set_starts[sets[mode] + 1]],
        ):
            guess = np.zeros(n_kept, np.int64)
            for i in range(n_forced):
                guess[i] = _IN
            for label in labels:
                if place[label] < n_kept:
                    guess[place[label]] = _IN
            if least <= _hits(row, guess)[1] <= most:
                reached = _climb(row, guess, limits)
                if reached > utility + TIE:
                    best, utility = guess, reached
        if utility < 0:
            utility = _climb(row, best, limits)

        best, utility, ceiling = _search(row, best, utility, limits, max_nodes)
        for i in range(n_kept):
            predictions[r, ranked[i]] = best[i]
        risk[r], lower_bound[r] = max(0.0, 1 - utility), max(0.0, 1 - ceiling)


@helper()
def _search(
    row: _Row, best: IntArray, utility: float, limits: tuple[int, int], max_nodes: int
) -> tuple[IntArray, float, float]:
    """The best prediction found, its utility, and a utility that no prediction exceeds."""
    n_labels, best_hits = len(best), _hits(row, best)[0]
    root = np.zeros(n_labels, np.int64)
    for label in range(n_labels):
        root[label] = _IN if label < row.n_forced else _FREE

    # Bound every size first, so that the budget goes to the most promising ones.
    stack = [(0.0, 0, root)]
    for k in range(max(1, limits[0]), min(n_labels, limits[1]) + 1):
        if _utility_ceiling(row, k) <= utility + TIE:
            break
        node = (_relax(row, root, k, best_hits)[0], k, root)
        stack.append(node)
        place = len(stack) - 1
        while place > 0 and stack[place - 1][0] > node[0]:
            stack[place], stack[place - 1] = stack[place - 1], node
            place -= 1

    while len(stack) > 0 and max_nodes > 0:
        bound, k, state = stack.pop()
        if bound <= utility + TIE:
            continue
        max_nodes -= 1
        relaxed, gain, order, n_chosen = _relax(row, state, k, best_hits)
        bound = min(bound, relaxed)
        if bound <= utility + TIE:
            continue
        candidate = np.zeros(n_labels, np.int64)
        for label in range(n_labels):
            candidate[label] = state[label] == _IN
        for i in range(n_chosen):
            candidate[order[i]] = _IN
        if _utility(row, candidate) > utility + TIE:
            best, utility = candidate, _climb(row, candidate, limits)
            best_hits = _hits(row, best)[0]
        without = state.copy()
        label = _settle(without, gain, order, n_chosen, relaxed - utility - TIE)
        if label >= 0:
            within = without.copy()
            without[label], within[label] = _OUT, _IN
            stack.append((bound, k, without))
            stack.append((bound, k, within))

    ceiling = utility
    for bound, _, _ in stack:
        if bound > utility + TIE:
            ceiling = max(ceiling, bound)
    return best, utility, ceiling


@helper(error_model="numpy")
def _relax(
    row: _Row, state: IntArray, k: int, best_hits: FloatArray
) -> tuple[float, FloatArray, IntArray, int]:
    """A node's bound, each label's gain, the free labels by gain, and how many to choose."""
    weight, size, starts, holders, gamma, delta, _ = row
    fixed, n_fixed = _hits(row, state)
    free, order, n_free = np.zeros(len(weight)), np.zeros(len(state), np.int64), 0
    for label in range(len(state)):
        if state[label] == _FREE:
            order[n_free], n_free = label, n_free + 1
            for s in holders[starts[label] : starts[label + 1]]:
                free[s] += 1
    order, n_chosen = order[:n_free], k - n_fixed
    n_refused, eta = n_free - n_chosen, 1 - gamma - delta
    bound, slope = 0.0, np.zeros(len(weight))
    for s in range(len(weight)):
        low = fixed[s] + max(0.0, free[s] - n_refused)
        high = fixed[s] + min(free[s], float(n_chosen))
        if high == 0:
            continue
        if eta > 0 and high > low + 1:
            # u is concave, so the line through two neighbouring integers lies above it.
            low = min(max(best_hits[s], low), high - 1)
            high = low + 1
        at_low = _total(low, float(k), size[s], gamma, delta)
        scale = weight[s] / (at_low * _total(high, float(k), size[s], gamma, delta))
        slope[s] = scale * (gamma * k + delta * size[s])
        bound += slope[s] * fixed[s] + scale * eta * low * high
    gain = np.zeros(len(state))
    for i in order:
        total = 0.0
        for s in holders[starts[i] : starts[i + 1]]:
            total += slope[s]
        gain[i] = total
    resort(order, gain)
    gained = 0.0
    for i in order[:n_chosen]:
        gained += gain[i]
    return bound + gained, gain, order, n_chosen


@helper()
def _settle(state: IntArray, gain: FloatArray, order: IntArray, n_chosen: int, slack: float) -> int:
    """Fix the labels whose change of side would cost the bound all its slack over the best.

    Returns the label to branch on, or −1 if none is left.
    """
    if 0 < n_chosen < len(order):
        last_in, first_out = gain[order[n_chosen - 1]], gain[order[n_chosen]]
        for i in range(n_chosen, len(order)):
            if last_in - gain[order[i]] >= slack:
                state[order[i]] = _OUT
        for i in range(n_chosen):
            if gain[order[i]] - first_out < slack:
                return order[i]
            state[order[i]] = _IN
    return -1


@helper()
def _climb(row: _Row, chosen: IntArray, limits: tuple[int, int]) -> float:
    """Add or drop the best single label, in place, while that helps. Returns the utility."""
    weight, size, starts, holders, gamma, delta, n_forced = row
    utility, change = _utility(row, chosen), np.zeros(len(weight))
    while True:
        hits, n_chosen = _hits(row, chosen)
        flip, reached = -1, utility + TIE
        for step in (1, -1):
            if not max(1, limits[0]) <= n_chosen + step <= limits[1]:
                continue
            k, unchanged = float(n_chosen + step), 0.0
            for s in range(len(weight)):
                # The clamps touch only sets that every such move hits, or that none does.
                missed = _worth(weight[s], min(hits[s], k), k, size[s], gamma, delta)
                moved = min(max(hits[s] + step, 0.0), size[s])
                unchanged += missed
                change[s] = _worth(weight[s], moved, k, size[s], gamma, delta) - missed
            for label in range(n_forced, len(chosen)):
                if (chosen[label] == _IN) == (step < 0):
                    total = unchanged
                    for s in holders[starts[label] : starts[label + 1]]:
                        total += change[s]
                    if total > reached:
                        flip, reached = label, total
        if flip < 0:
            return utility
        chosen[flip], utility = _IN - chosen[flip], reached


@helper()
def _utility(row: _Row, chosen: IntArray) -> float:
    (hits, k), utility = _hits(row, chosen), 0.0
    for s in range(len(hits)):
        if k == 0 and row.size[s] == 0:
            utility += row.weight[s]
        utility += _worth(row.weight[s], hits[s], float(k), row.size[s], row.gamma, row.delta)
    return utility


@helper()
def _utility_ceiling(row: _Row, k: int) -> float:
    """No prediction of k or more labels beats one that holds every true label."""
    ceiling = 0.0
    for s in range(len(row.weight)):
        size = row.size[s]
        ceiling += _worth(row.weight[s], size, max(float(k), size), size, row.gamma, row.delta)
    return ceiling


@helper()
def _hits(row: _Row, state: IntArray) -> tuple[FloatArray, int]:
    """How many labels are in: of each set, and in all."""
    hits, n_in = np.zeros(len(row.weight)), 0
    for label in range(len(state)):
        if state[label] == _IN:
            n_in += 1
            for s in row.holders[row.starts[label] : row.starts[label + 1]]:
                hits[s] += 1
    return hits, n_in


@helper(error_model="numpy")
def _worth(weight: float, hits: float, k: float, size: float, gamma: float, delta: float) -> float:
    return weight * hits / _total(hits, k, size, gamma, delta) if hits > 0 else 0.0


@helper()
def _total(hits: float, k: float, size: float, gamma: float, delta: float) -> float:
    """TP + γ·FP + δ·FN."""
    return hits + gamma * (k - hits) + delta * (size - hits)
