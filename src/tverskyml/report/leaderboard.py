"""Is a method better, how surely, and at what cost?"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from tverskyml._util.arrays import FloatArray
from tverskyml._util.words import counted
from tverskyml.analysis.evidence import Chances
from tverskyml.analysis.leaderboard import leaderboard
from tverskyml.analysis.standings import Standings
from tverskyml.report.names import criterion_name, phrase, stem
from tverskyml.report.plot import Looks, Plot, add_legend, canvas, finish, label, use_log_x
from tverskyml.report.table import BLANK, Cell, ReportTable, contest, number, rank_cells
from tverskyml.report.times import seconds, timed_elsewhere
from tverskyml.results.schema import Scenario


def leaderboard_table(standings: Standings, scenario: Scenario | None = None) -> ReportTable:
    """In one scenario, or over all of them."""
    board, n_datasets = leaderboard(standings, [scenario] if scenario else standings.scenarios)
    columns = {
        ("", "Method"): list(map(Cell, board.index)),
        ("", "Mean"): contest(board["mean"], standings.sign, absent=BLANK),
        ("Rank", "mean"): rank_cells(board["rank"]),
        ("Rank", "from"): [number(value, ".2f") for value in board["rank_low"]],
        ("Rank", "to"): [number(value, ".2f") for value in board["rank_high"]],
        ("Win rate", "mean"): contest(board["wins"], -1, text="{:.0%}".format),
        ("Win rate", "from"): [number(value, ".0%") for value in board["wins_low"]],
        ("Win rate", "to"): [number(value, ".0%") for value in board["wins_high"]],
    }
    caption = (
        f"Over {counted(n_datasets, 'dataset')}. The win rate is the share of rivals beaten, with "
        "a tie as a half. From and to bound a 95% bootstrap interval over datasets."
    )
    if board["failed"].any():
        columns["", "Cells failed"] = [number(count, "d") for count in board["failed"]]
        caption += (
            " A method ranks last wherever it failed. The mean is over the "
            f"{counted(len(standings.datasets), 'dataset')} with no gap."
        )
    name, where = "leaderboard", "over all scenarios"
    if scenario:
        name, where = stem(f"{name}_{standings.criterion}", scenario), f"at (γ, δ) = {scenario}"
    title = f"Leaderboard by {phrase(standings.criterion)}, {where}"
    return ReportTable(
        name, title, caption, list(columns), list(zip(*columns.values(), strict=True))
    )


def chance_tables(standings: Standings) -> list[ReportTable]:
    """The chances that the control is better than each rival, equivalent or worse."""
    found = {str(scenario): standings.chances(scenario) for scenario in standings.scenarios}
    rivals = list(next(iter(found.values())))
    if not rivals:
        return []
    body = [
        [Cell(rival), *(cell for each in found.values() for cell in chance_cells(each[rival]))]
        for rival in rivals
    ]
    test = (
        "signed-rank test over datasets"
        if len(standings.datasets) > 1
        else "correlated t-test over folds"
    )
    caption = (
        f"Probabilities by the Bayesian {test}, on {phrase(standings.criterion)}. Equivalent means "
        f"within {standings.results.view.rope:g}. Bold marks 95% or more."
    )
    columns = [("", "Rival"), *((s, word) for s in found for word in ("better", "equiv.", "worse"))]
    title = f"The chances that {standings.control} is better than each rival"
    return [ReportTable("chances", title, caption, columns, body)]


def chance_cells(chances: Chances) -> list[Cell]:
    return [Cell(f"{chance:.0%}", chance, bold=chance >= 0.95) for chance in chances]


def cost_plots(standings: Standings, looks: Looks) -> Sequence[Plot]:
    """The criterion against time, with each method numbered by its place."""
    total = seconds(standings).sum(axis=1, skipna=False)
    means = standings.cells().mean().sort_values(ascending=not standings.greater_is_better)
    methods = [method for method in means.index if total[method] > 0]
    if len(methods) < 2:
        return []
    away = timed_elsewhere(standings)
    with canvas(5.6, 3.6) as figure:
        axes = figure.subplots()
        entries = []
        for place, method in enumerate(methods, start=1):
            (marker,) = axes.plot(total[method], means[method], linestyle="", **looks[method])
            entries.append((marker, f"{place} {label(method)}{'†' * (method in away)}"))
        # In the order of their values, the methods that are faster than all before them.
        times = total[methods].to_numpy()
        front = np.array(methods)[times == np.minimum.accumulate(times)]
        axes.step(total[front], means[front], where="pre", color="#BBBBBB", zorder=0)
        better = "higher" if standings.greater_is_better else "lower"
        use_log_x(axes)
        _number_points(axes, np.column_stack([times, means[methods]]))
        axes.set_xlabel("Seconds to fit and predict")
        axes.set_ylabel(f"{criterion_name(standings.criterion)} ({better} is better)")
        figure.subplots_adjust(bottom=0.14)
        add_legend(figure, entries, 3)
        caption = (
            "Means over datasets and scenarios, and seconds for one fold of every dataset. The "
            "line joins the methods that no other beats on both."
        ) + " † Timed on a different machine." * bool(away)
        return [
            finish(
                figure, "cost", f"{phrase(standings.criterion, capital=True)} against time", caption
            )
        ]


def _number_points(axes: Axes, points: FloatArray) -> None:
    """Each number goes in the corner of its point that has the fewest marks nearby."""
    axes.margins(0.08)
    axes.autoscale_view()
    corners = np.array([(7, 5), (-7, 5), (7, -6), (-7, -6)])
    spots = axes.transData.transform(points) * 72 / axes.figure.dpi
    taken = list(spots)
    for place, (point, spot) in enumerate(zip(points, spots, strict=True), start=1):
        room = np.linalg.norm((spot + corners)[:, None] - taken, axis=2)
        corner = corners[(room < 14).sum(axis=1).argmin()]
        taken.append(spot + corner)
        axes.annotate(
            str(place), point, corner, textcoords="offset points", ha="center", va="center", size=7
        )
