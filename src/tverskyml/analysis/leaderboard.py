"""Mean ranks and win rates, with how far they would move on other datasets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from tverskyml.analysis.standings import Standings
from tverskyml.analysis.statistics import merge_noise
from tverskyml.results.schema import Scenario

_RESAMPLES = 2000


def leaderboard(standings: Standings, scenarios: Sequence[Scenario]) -> tuple[pd.DataFrame, int]:
    """A row for each method, the best first, and the number of datasets.

    A method ranks last in each cell where it failed, so that failing never helps it. ``mean`` is
    over the datasets on which none failed. The bounds are those of a 95% bootstrap interval over
    datasets, and NaN for one dataset.
    """
    run = standings.results
    failed = {(each["dataset"], each["method"]) for each in run.provenance["failures"]}
    methods = [m for m in standings.entered_methods if m not in standings.lacking]
    methods = [m for m in methods if m in standings.methods or any(m == f for _, f in failed)]
    datasets = [
        dataset
        for dataset, row in standings.complete[methods].iterrows()
        if row.any() and all(has or (dataset, method) in failed for method, has in row.items())
    ] or list(standings.datasets)
    # Scenarios × datasets × methods.
    losses = standings.sign * np.array(
        [standings.values(s).loc[datasets, methods] for s in scenarios]
    )
    places = stats.rankdata(np.apply_along_axis(merge_noise, 2, losses), axis=2, nan_policy="omit")
    ranks = np.nan_to_num(places, nan=len(methods)).mean(axis=0)

    n = len(datasets)
    draws = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), _RESAMPLES)
    low, high = np.percentile(draws @ ranks / n, [2.5, 97.5], axis=0) if n > 1 else (np.nan, np.nan)
    table = pd.DataFrame({"rank": ranks.mean(axis=0), "rank_low": low, "rank_high": high}, methods)
    # The share of rivals that it beats, with a tie as a half, follows from its rank.
    for rank, wins in {"rank": "wins", "rank_high": "wins_low", "rank_low": "wins_high"}.items():
        table[wins] = (len(methods) - table[rank]) / max(len(methods) - 1, 1)
    table["mean"] = pd.concat(map(standings.ranked, scenarios)).mean()
    table["failed"] = np.isnan(losses).sum(axis=(0, 1))
    return table.sort_values("rank", kind="stable", key=lambda rank: rank.round(9)), n
