"""Radars of ranks, critical-difference diagrams, and values by dataset."""

import math

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.transforms import offset_copy
from scikit_posthocs import critical_difference_diagram

from tverskyml._util.arrays import FloatArray
from tverskyml.analysis.standings import Standings
from tverskyml.metrics.criterion import PAPER_CRITERIA
from tverskyml.report.names import extent, heading, phrase, stem
from tverskyml.report.plot import Looks, Plot, add_legend, canvas, finish, label
from tverskyml.results.schema import DEFAULT_CRITERION, Scenario

_HUB = 0.16  # the radius of rank 1, so that the best methods do not pile up in one point
_MOST_COLOURED = 7


def radar(standings: Standings, scenario: Scenario, look: Looks) -> Plot:
    """An axis per criterion, with the average rank as radius."""
    ranks = np.array([standings.comparison(scenario, column).ranks for column in PAPER_CRITERIA])
    difference = standings.comparison(scenario).corrected_difference
    worst = len(standings.methods)
    angles = 2 * np.pi * np.arange(len(PAPER_CRITERIA)) / len(PAPER_CRITERIA)
    spokes = np.array([np.sin(angles), np.cos(angles)])

    def points(rank: FloatArray | float) -> FloatArray:
        """The x and y of a rank on each axis, and on the first again to close the outline."""
        xy = spokes * (_HUB + (1 - _HUB) * (rank - 1) / (worst - 1))
        return np.hstack([xy, xy[:, :1]])

    with canvas(4.6, 4.6) as figure:
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-1.25, 1.25), ylim=(-1.25, 1.25))
        axes.set_axis_off()
        step = math.ceil(worst / 7)
        for rank in {*range(1, worst + 1, step), worst}:
            ring = points(rank)
            axes.plot(*ring, color="#DDDDDD", linewidth=0.6, zorder=0)
            if (rank - 1) % step == 0:
                x, y = ring[:, :2].mean(axis=1)
                box = {"facecolor": "white", "edgecolor": "none", "pad": 0.6, "alpha": 0.8}
                axes.text(
                    x, y, str(rank), size=7, color="#555555", ha="center", va="center", bbox=box
                )
        for (x, y), words in zip(spokes.T, map(heading, PAPER_CRITERIA), strict=True):
            axes.plot([_HUB * x, x], [_HUB * y, y], color="#CCCCCC", linewidth=0.6, zorder=0)
            side = "center" if abs(x) < 0.3 else "left" if x > 0 else "right"
            text = "\n".join(words).strip()
            axes.text(1.06 * x, 1.13 * y, text, ha=side, va="center", multialignment="center")

        entries: list[tuple[Artist, str]] = []
        crowded = worst > _MOST_COLOURED
        best_few = np.argsort(ranks.mean(axis=0), kind="stable")[: 4 if crowded else worst]
        for at, (method, values) in enumerate(zip(standings.methods, ranks.T, strict=True)):
            lead = method == standings.control
            if not lead and at not in best_few:
                axes.plot(*points(values), color="#C4C4C4", linewidth=0.5, zorder=0.5)
                continue
            (line,) = axes.plot(
                *points(values), linewidth=2 if lead else 1, zorder=2 + lead / 2, **look[method]
            )
            entries.append((line, label(method)))
        caption = f"Average rank over {extent(standings)}; the centre is best."
        if crowded:
            caption += " The control and the best four are in colour, and the rest in grey."
        if difference is not None:
            best = ranks.min(axis=1)
            bars = np.stack([points(best), points(np.minimum(best + difference, worst))], axis=1)
            lines = axes.plot(*bars[..., :-1], "k", linewidth=2, solid_capstyle="butt", zorder=1)
            entries.append((lines[0], f"CD = {difference:.2f}"))
            caption += (
                " Each black bar runs from the best rank for one critical difference (CD), or to "
                "the rim: a method beyond it is significantly worse, by Nemenyi's test with "
                "Bonferroni's correction."
            )
        add_legend(figure, entries, 3 if max(len(text) for _, text in entries) < 19 else 2)
        return finish(figure, stem("radar", scenario), f"Ranks at (γ, δ) = {scenario}", caption)


def difference_diagram(standings: Standings, scenario: Scenario | None, look: Looks) -> Plot:
    """Demšar's diagram of the ranks, in one scenario or with all pooled."""
    found = standings.comparison(scenario)
    methods, worst = standings.methods, len(standings.methods)
    # Methods go by position, and the library reads the matrix as p-values.
    together = pd.DataFrame([[float(not found.separates(a, b)) for b in methods] for a in methods])
    with canvas(3, 0.9 + 0.13 * worst) as figure:
        axes = figure.add_axes((0, 0, 1, 1))
        drawn = critical_difference_diagram(
            found.ranks.reset_index(drop=True),
            together,
            ax=axes,
            label_fmt_left="{label}",
            label_fmt_right="{label}",
            elbow_props={"linewidth": 1},
            crossbar_props={"linewidth": 2.5, "solid_capstyle": "round"},
            marker_props={"visible": False},
        )
        for text, elbow in zip(drawn["labels"], drawn["elbows"], strict=True):
            method = methods[int(text.get_text())]
            rank, name = found.ranks[method], label(method)
            left = text.get_horizontalalignment() == "right"
            edge = 1 if left else worst
            beside = offset_copy(axes.transData, figure, x=-0.05 if left else 0.05)
            text.set(text=f"{name} ({rank:.2f})", x=edge, transform=beside, color="black")
            text.set_fontweight("bold" if method == standings.control else "normal")
            elbow.set(xdata=[edge, rank, rank], color=look[method]["color"])
            axes.plot(rank, 0, zorder=4, **look[method])
        lines = max(label(method).count("\n") + 1 for method in methods)
        rows = -min(text.get_position()[1] for text in drawn["labels"])
        figure.set_figheight((0.06 + 0.13 * lines) * (rows + 1))
        margin = 0.03 * (worst - 1)
        axes.set(xlim=(1 - margin, worst + margin), ylim=(-rows - 0.5, 0.5))
        axes.set_xticks(range(1, worst + 1, math.ceil(worst / 14)))
        axes.spines["top"].set(visible=True, bounds=(1, worst))
        axes.set_title(f"Average rank (CD = {found.corrected_difference:.2f})", size=9, pad=20)
        caption = (
            f"{phrase(standings.criterion, capital=True)} over {extent(standings)}. A bar joins "
            "methods that are within the critical difference (CD) of one another, by Nemenyi's "
            f"test with Bonferroni's correction at α = {found.alpha:g}."
        )
        if found.friedman_p is not None and found.friedman_p > found.alpha:
            caption += " Friedman's test finds no significant difference among the methods."
        subject, title = "critical_difference", "Critical difference"
        if standings.criterion != DEFAULT_CRITERION:
            subject += f"_{standings.criterion}"
            title += f" in {phrase(standings.criterion)}"
        if scenario is None:
            return finish(figure, subject, f"{title}, with the scenarios pooled", caption)
        return finish(figure, stem(subject, scenario), f"{title} at (γ, δ) = {scenario}", caption)


def dot_plot(
    panels: dict[str, pd.DataFrame], look: Looks, name: str, title: str, caption: str
) -> Plot:
    """A panel per table of datasets × methods, with a row per dataset and a marker per method."""
    first = next(iter(panels.values()))
    rows, methods = np.arange(len(first)), list(first.columns)
    offsets = 0.85 * ((np.arange(len(methods)) + 0.5) / len(methods) - 0.5)
    with canvas(7, 0.6 + 0.5 * len(rows)) as figure:
        grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
        figure.subplots_adjust(left=0, right=1, bottom=0.3 / figure.get_figheight(), wspace=0.1)
        for axes, (subtitle, losses) in zip(grid, panels.items(), strict=True):
            for row in rows[::2]:
                axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", zorder=0)
            entries = [
                (axes.plot(losses[m], rows + offset, linestyle="", **look[m])[0], label(m))
                for m, offset in zip(methods, offsets, strict=True)
            ]
            axes.set_title(subtitle, size=9)
            axes.grid(axis="x")
            axes.tick_params(axis="y", length=0)
        grid[0].set_yticks(rows, [label(dataset) for dataset in first.index])
        grid[0].set_ylim(len(rows) - 0.5, -0.5)
        add_legend(figure, entries, 3)
        return finish(figure, name, title, caption)
