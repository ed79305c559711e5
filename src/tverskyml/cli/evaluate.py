"""``tverskyml evaluate``."""

from argparse import Namespace
from dataclasses import replace

import pandas as pd

from tverskyml import metrics
from tverskyml.cli.fit import saved_tagger
from tverskyml.cli.table_arguments import SPELLING, given
from tverskyml.datasets.files.layout import roles_of
from tverskyml.datasets.files.read import read_like

_AVERAGES = {"ex": "by row (ex)", "ma": "by label (ma)", "mi": "pooled (mi)"}


def main(arguments: Namespace) -> int:
    tagger = saved_tagger(arguments)
    like = replace(tagger.layout_, info={"roles": replace(roles_of(tagger.layout_), id=None)})
    test = read_like(arguments.labelled, like, labelled=True, **given(arguments, SPELLING))
    pair, weights = (test.Y, tagger.predict(test)), test.weights
    loss = {"gamma": tagger.gamma, "delta": tagger.delta}
    losses = metrics.criteria(*pair, **loss, sample_weight=weights)
    f1_losses = metrics.criteria(*pair, gamma=0.5, delta=0.5, sample_weight=weights)
    averages = pd.DataFrame(
        {
            title: {
                "tversky": losses[f"{prefix}_tversky"],
                "fdr": losses[f"{prefix}_fdr"],
                "fnr": losses[f"{prefix}_fnr"],
                "f1": 1 - f1_losses[f"{prefix}_tversky"],
            }
            for prefix, title in _AVERAGES.items()
        }
    )
    labels = metrics.by_label(*pair, **loss, names=test.label_names, sample_weight=weights)
    print(
        f"{len(test.Y):,} {'rows' if weights is None else 'weighted rows'}, at gamma "
        f"{tagger.gamma:g} and delta {tagger.delta:g}. "
        "Lower is better, but for f1, precision and recall.\n"
    )
    print(_text(averages))
    print(f"\nhamming   {losses['hamming']:.4f}\nzero_one  {losses['zero_one']:.4f}\n")
    print(_text(labels.rename_axis(index=None, columns="label")))
    return 0


def _text(table: pd.DataFrame) -> str:
    return table.to_string(float_format="{:.4f}".format, na_rep="unknown")
