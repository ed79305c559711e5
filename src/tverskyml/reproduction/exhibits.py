"""The paper's numbered exhibits: its numbers for those of every report, and its own Figure 1."""

from dataclasses import replace

import numpy as np

from tverskyml.loss import TverskyLoss
from tverskyml.report.contents import Exhibit, Group, Report
from tverskyml.report.names import stem
from tverskyml.report.plot import Looks, Plot, canvas, finish
from tverskyml.reproduction.paper import PAPER_SCENARIOS

# Subject: the kind, the first scenario's number, and how much higher each later one's is.
_SERIES = {
    "ranks": ("table", 3, 1),
    "example": ("table", 7, 3),
    "macro": ("table", 8, 3),
    "micro": ("table", 9, 3),
    "radar": ("figure", 4, 1),
}
_NUMBERS = {
    "chord": ("figure", 1),
    "datasets": ("table", 2),
    **{
        stem(subject, scenario): (kind, first + step * at)
        for subject, (kind, first, step) in _SERIES.items()
        for at, scenario in enumerate(PAPER_SCENARIOS)
    },
}


def numbered(report: Report, *, in_titles: bool) -> Report:
    """Files always carry the numbers, so that a script finds them whichever methods ran."""

    def number(exhibit: Exhibit) -> Exhibit:
        if exhibit.name not in _NUMBERS:
            return exhibit
        kind, count = _NUMBERS[exhibit.name]
        shown = f"{kind.capitalize()} {count}" if in_titles else ""
        return replace(exhibit, name=f"{kind}_{count:02}_{exhibit.name}", number=shown)

    def part(each: str | Group) -> str | Group:
        if isinstance(each, str):
            return each
        return replace(each, exhibits=list(map(number, each.exhibits)))

    sections = [replace(each, parts=list(map(part, each.parts))) for each in report.sections]
    return replace(report, sections=sections)


def chord_figure(look: Looks) -> Plot:
    """The loss and its two linear approximations."""
    n_labels, size, gamma, delta = 20, 15, 10, 1
    ends = np.array([2 * size - n_labels, size])
    tp = np.linspace(0, size, 301)
    loss = TverskyLoss(gamma, delta)
    f_measure = TverskyLoss(gamma / (gamma + delta), delta / (gamma + delta))
    exact, approximate = (each(tp, size - tp, size - tp) for each in (loss, f_measure))
    chord = loss(ends, size - ends, size - ends)
    with canvas(4.6, 3) as figure:
        axes = figure.subplots()
        axes.axvspan(*ends, color="#F0F0F0", label="Possible values")
        axes.plot(tp, exact, "k", label=f"Tversky loss T({gamma}, {delta})")
        axes.plot(ends, chord, "--", label="Chord (proposed)", **look["proposed"])
        name = "Dembczyński's approximation"
        axes.plot(tp, approximate, "-.", label=name, markevery=100, **look["dembczynski"])
        axes.set(xlabel="True positives", ylabel="Loss", xticks=range(0, size + 1, 5))
        axes.legend(loc="lower left", fontsize=8)
        caption = (
            f"With {n_labels} labels, {size} of them true and {size} predicted, there are between "
            f"{ends[0]} and {size} true positives. The paper's method replaces the loss by its "
            "chord over that range."
        )
        return finish(figure, "chord", "The loss and its chord", caption)
