"""The paper's Figure 1: the loss and its two linear approximations."""

import numpy as np

from tverskyml.loss import TverskyLoss
from tverskyml.report.plot import Looks, Plot, canvas, finish


def chord_figure(look: Looks) -> Plot:
    n_labels, size, gamma, delta = 20, 15, 10, 1
    ends = np.array([2 * size - n_labels, size])
    tp = np.linspace(0, size, 301)
    loss = TverskyLoss(gamma, delta)
    f_measure = TverskyLoss(gamma / (gamma + delta), delta / (gamma + delta))
    with canvas(4.6, 3) as figure:
        axes = figure.subplots()
        axes.axvspan(*ends, color="#F0F0F0", label="Possible values")
        axes.plot(
            tp, loss(tp, size - tp, size - tp), "k", label=f"Tversky loss T({gamma}, {delta})"
        )
        chord = loss(ends, size - ends, size - ends)
        axes.plot(ends, chord, "--", label="Chord (proposed)", **look["proposed"])
        axes.plot(
            tp,
            f_measure(tp, size - tp, size - tp),
            "-.",
            label="Dembczyński's approximation",
            markevery=100,
            **look["dembczynski"],
        )
        axes.set(xlabel="True positives", ylabel="Loss", xticks=range(0, size + 1, 5))
        axes.legend(loc="lower left", fontsize=8)
        caption = (
            f"With {n_labels} labels, {size} of them true and {size} predicted, there are between "
            f"{ends[0]} and {size} true positives. The paper's method replaces the loss by its "
            "chord over that range."
        )
        return finish(figure, "chord", "The loss and its chord", caption)
