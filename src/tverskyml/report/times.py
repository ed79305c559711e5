"""What each method cost, and on which machine."""

from collections import defaultdict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tverskyml._util.arrays import FloatArray
from tverskyml._util.words import listing
from tverskyml.analysis.standings import Standings
from tverskyml.report.names import criterion_name, extent, phrase
from tverskyml.report.plot import Looks, Plot, add_legend, canvas, finish, label, use_log_x
from tverskyml.report.table import BLANK, Cell, Column, ReportTable, contest
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import SECONDS


def time_table(standings: Standings) -> ReportTable:
    """A time from another machine is marked, and is never the best."""
    times, away = _seconds(standings), _timed_elsewhere(standings)
    columns = [Column.of_words("Method", times.index)]
    for heading, values in times.items():
        cells = contest(values.mask(times.index.isin(away)), text="{:,.2f}".format, absent=BLANK)
        pairs = zip(values.items(), cells, strict=True)
        cells = [Cell(f"{x:,.2f}†", x) if method in away else cell for (method, x), cell in pairs]
        columns.append(Column(heading, cells))
    caption = (
        f"Seconds for one fold in one scenario, summed over {extent(standings)}. Each method is "
        "charged in full for the estimates that it shares with others."
    )
    if away:
        caption += " † Timed on a different machine, so not comparable with the others."
        machines = [_machines(standings.results, method) for method in times.index]
        columns.append(Column.of_words("Machine", machines))
    if times["Total"].isna().any():
        caption += " Predictions made elsewhere have no time."
    return ReportTable("time", "Time per method", caption, columns)


def comparable_seconds(standings: Standings) -> pd.Series:
    """The total of each method that was timed on the control's machine."""
    return _seconds(standings)["Total"].drop(_timed_elsewhere(standings)).dropna()


def cost_plots(standings: Standings, looks: Looks) -> list[Plot]:
    """A plot for each machine that timed several methods, and the control's first."""
    total, run = _seconds(standings)["Total"], standings.results
    by_machine = defaultdict(list)
    for method in dict.fromkeys([standings.control, *standings.methods]):
        if total[method] > 0 and len(run.machines(method)) == 1:
            by_machine[_machines(run, method)].append(method)
    groups = [(machine, methods) for machine, methods in by_machine.items() if len(methods) > 1]
    return [
        _cost_plot(standings, methods, looks, f"cost_{at + 1}" if at else "cost", machine)
        for at, (machine, methods) in enumerate(groups)
    ]


def _cost_plot(
    standings: Standings, methods: list[str], looks: Looks, name: str, machine: str
) -> Plot:
    """The criterion against time, with each method numbered by its place."""
    total, means = _seconds(standings)["Total"], standings.cells().mean()
    methods = sorted(methods, key=lambda method: standings.sign * means[method])
    with canvas(5.6, 3.6) as figure:
        axes = figure.subplots()
        entries = []
        for place, method in enumerate(methods, start=1):
            (marker,) = axes.plot(total[method], means[method], linestyle="", **looks[method])
            entries.append((marker, f"{place} {label(method)}"))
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
        )
        title = f"{phrase(standings.criterion, capital=True)} against time"
        if len(methods) < len(standings.methods):
            caption += f" It holds only the methods that were timed on one machine: {machine}."
        return finish(figure, name, title, caption)


def _seconds(standings: Standings) -> pd.DataFrame:
    """By method, for one fold of every dataset. NaN where it was not timed."""
    fit, predict = (
        standings.cells(column).sum(skipna=False) / len(standings.scenarios) for column in SECONDS
    )
    return pd.DataFrame({"Fit": fit, "Predict": predict, "Total": fit + predict})


def _timed_elsewhere(standings: Standings) -> list[str]:
    """The methods that were timed on another machine than the control."""
    timed = list(_seconds(standings).dropna().index)
    machines = standings.results.machines
    home = [machines(method)[:1] for method in (standings.control, *timed) if method in timed]
    return [method for method in timed if machines(method) != home[0]]


def _machines(results: PlainResults, method: str) -> str:
    return listing(
        ", ".join(f"{value} cores" if key == "cores" else str(value) for key, value in each.items())
        for each in results.machines(method)
    )


def _number_points(axes: Axes, points: FloatArray) -> None:
    """Each number goes on the side of its point that is furthest from any other mark."""
    axes.margins(0.08)
    axes.autoscale_view()
    sides = np.array([(7, 5), (-7, 5), (7, -6), (-7, -6), (9, 0), (-9, 0), (0, 8), (0, -9)])
    spots = axes.transData.transform(points) * 72 / axes.figure.dpi
    taken = list(spots)
    for place, (point, spot) in enumerate(zip(points, spots, strict=True), start=1):
        others = np.delete(taken, place - 1, axis=0)
        room = np.linalg.norm((spot + sides)[:, None] - others, axis=2).min(axis=1)
        side = sides[room.clip(max=14).argmax()]
        taken.append(spot + side)
        axes.annotate(
            str(place), point, side, textcoords="offset points", ha="center", va="center", size=7
        )
