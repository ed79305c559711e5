"""The criterion against each parameter that a sweep varied."""

import re
from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes

from tverskyml.analysis.standings import Standings
from tverskyml.report.names import criterion_name, extent, phrase
from tverskyml.report.plot import Looks, Plot, add_legend, canvas, finish, label, use_log_x


def sweep_plots(standings: Standings, looks: Looks) -> list[Plot]:
    # By key: a line for each method and setting of the other keys, with a variant at each value.
    sweeps: dict[str, dict[str, dict[Any, str]]] = defaultdict(lambda: defaultdict(dict))
    for name in standings.methods:
        method = standings.results.methods[name]
        for key, value in method.varied.items():
            others = "".join(f"[{k}={v}]" for k, v in method.varied.items() if k != key)
            sweeps[key][f"{method.variant_of}{others}"][value] = name
    return [_plot(standings, key, lines, looks) for key, lines in sweeps.items()]


def _plot(standings: Standings, key: str, lines: dict[str, dict[Any, str]], looks: Looks) -> Plot:
    values = list(dict.fromkeys(value for line in lines.values() for value in line))
    numeric = not any(isinstance(value, str) for value in values)
    places = {value: value if numeric else at for at, value in enumerate(values)}
    scenarios = standings.scenarios
    columns = min(len(scenarios), 4)
    rows = -(-len(scenarios) // columns)
    with canvas(1 + 2.1 * max(columns, 1.5), 2.5 * rows) as figure:
        figure.set_layout_engine("constrained")
        for at, scenario in enumerate(scenarios, start=1):
            axes = figure.add_subplot(rows, columns, at)
            means = standings.ranked(scenario).mean()
            entries = []
            for name, variants in lines.items():
                points = sorted((places[value], means[each]) for value, each in variants.items())
                look = looks[next(iter(variants.values()))]
                style = "-" if numeric else ":"
                (line,) = axes.plot(*zip(*points, strict=True), linestyle=style, **look)
                entries.append((line, label(name)))
            _mark_values(axes, places, numeric)
            axes.set_title(f"(γ, δ) = {scenario}", size=9)
            axes.set_xlabel(label(key))
            axes.grid(axis="y")
        figure.axes[0].set_ylabel(criterion_name(standings.criterion))
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        add_legend(figure, entries, min(3, columns + 1))
        better = "higher" if standings.greater_is_better else "lower"
        caption = (
            f"Mean over {extent(standings)}; {better} is better. These are scores on the "
            "test folds, so the best of them flatters its setting."
        )
        title = f"{phrase(standings.criterion, capital=True)} against {key}"
        return finish(figure, f"sweep_{re.sub(r'[^A-Za-z0-9.]+', '_', key)}", title, caption)


def _mark_values(axes: Axes, places: dict[Any, float], numeric: bool) -> None:
    if numeric and 0 < 30 * min(places) <= max(places):
        use_log_x(axes)
    if not numeric:
        axes.set_xticks(
            list(places.values()), map(label, map(str, places)), rotation=30, ha="right"
        )
    elif len(places) <= 7:
        axes.set_xticks(list(places), [f"{value:g}" for value in places])
    axes.margins(x=0.1)
