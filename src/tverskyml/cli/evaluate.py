"""``tverskyml evaluate``."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from tverskyml import metrics
from tverskyml._util.words import counted
from tverskyml.cli.fit import saved_tagger
from tverskyml.cli.table_arguments import given
from tverskyml.datasets.files.layout import with_id_column
from tverskyml.datasets.files.options import SPELLING, options_in
from tverskyml.datasets.files.read import read_like

_AVERAGES = {"ex": "by row (ex)", "ma": "by label (ma)", "mi": "pooled (mi)"}


def evaluate(arguments: Namespace) -> int:
    tagger = saved_tagger(arguments)
    like, options = with_id_column(tagger.layout_, None), given(arguments, options_in(SPELLING))
    test = read_like(arguments.labelled, like, labelled=True, **options)
    truth, predicted, weights = test.Y, tagger.predict(test), test.weights
    # By the paper's rule for 0/0, a label that never occurs would count as perfect.
    counts = (truth == 1) | (~np.isnan(truth) & (predicted == 1))
    occurs = counts[slice(None) if weights is None else weights > 0].any(axis=0)

    def criteria(gamma: float, delta: float) -> dict[str, float]:
        loss: dict[str, Any] = {"gamma": gamma, "delta": delta, "sample_weight": weights}
        found = metrics.criteria(truth, predicted, **loss)
        among = (
            metrics.criteria(truth[:, occurs], predicted[:, occurs], **loss) if occurs.any() else {}
        )
        return found | {name: among.get(name, np.nan) for name in found if name.startswith("ma_")}

    losses, f1_losses = criteria(tagger.gamma, tagger.delta), criteria(0.5, 0.5)
    averages = {
        title: {name: losses[f"{prefix}_{name}"] for name in ("tversky", "fdr", "fnr")}
        | {"f1": 1 - f1_losses[f"{prefix}_tversky"]}
        for prefix, title in _AVERAGES.items()
    }
    labels = metrics.by_label(
        truth,
        predicted,
        gamma=tagger.gamma,
        delta=tagger.delta,
        names=test.label_names,
        sample_weight=weights,
    )
    labels.loc[~occurs, ["precision", "recall", "loss"]] = np.nan
    print(
        f"{len(truth):,} {'rows' if weights is None else 'weighted rows'}, at gamma "
        f"{tagger.gamma:g} and delta {tagger.delta:g}. "
        "Lower is better, but for f1, precision and recall.\n"
    )
    print(_text(pd.DataFrame(averages)))
    if absent := int((~occurs).sum()):
        left_out = f"{counted(absent, 'label')}, neither true nor predicted in any row"
        print(f"\nThe means by label leave out {left_out}.")
    print(f"\nhamming   {losses['hamming']:.4f}\nzero_one  {losses['zero_one']:.4f}\n")
    print(_text(labels.rename_axis(index=None, columns="label")))
    return 0


def _text(table: pd.DataFrame) -> str:
    return table.to_string(float_format="{:.4f}".format, na_rep="n/a")
