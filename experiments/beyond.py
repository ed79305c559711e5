"""TverskyClassifier's standing in a finished `experiment=beyond`, and the README's figure.

python experiments/beyond.py [FOLDER]    by default the recorded run
"""

import sys
from pathlib import Path
from typing import Any

import pandas as pd
from common import DESIGN, OUTPUT, RECORDED, save

from tverskyml import load_results
from tverskyml.analysis import compare
from tverskyml.report.plot import assign_looks, canvas, finish
from tverskyml.reproduction.paper import KNOWN_METHODS, PAPER_METHODS

TIE = 1e-12  # rounding only


def standing(losses: pd.DataFrame) -> dict[str, Any]:
    behind = losses["exact"] - losses.drop(columns="exact").min(axis=1)
    tests = [compare(cells, control="exact") for _, cells in losses.groupby(["gamma", "delta"])]
    return {
        "loss": losses["exact"].mean(),
        "forest_threshold": losses["forest_threshold"].mean(),
        "gain": 1 - losses["exact"].mean() / losses["forest_threshold"].mean(),
        "worst_rank": max(test.ranks["exact"] for test in tests),
        "best_rival_rank": min(test.ranks.drop("exact").min() for test in tests),
        "largest_p": max(test.wilcoxon_p[list(PAPER_METHODS)].max() for test in tests),
        "won_or_tied": (behind <= TIE).mean(),
        "worst_cell": behind.max(),
    }


def draw(losses: pd.DataFrame) -> bytes:
    means = losses.mean().sort_values(ascending=False)
    with canvas(5.2, 3.1) as figure:
        axes = figure.subplots()
        style = assign_looks(list(means.index), KNOWN_METHODS)
        backing = {"color": "white", "pad": 1}
        for place, (method, loss) in enumerate(means.items()):
            weight = "bold" if method == "exact" else "normal"
            axes.plot(
                loss,
                place,
                linestyle="none",
                **style[method] | {"markersize": 13 if method == "exact" else 8},
            )
            axes.annotate(
                f"{loss:.3f}",
                (loss, place),
                (8, -3),
                textcoords="offset points",
                weight=weight,
                bbox=backing,
            )
        axes.set_yticks(range(len(means)), means.rename({"exact": "TverskyClassifier"}).index)
        axes.get_yticklabels()[list(means.index).index("exact")].set_weight("bold")
        axes.margins(x=0.16)
        axes.grid(axis="y", linewidth=0.5)
        n_datasets = losses.index.get_level_values("dataset").nunique()
        axes.set_xlabel(
            f"Mean Tversky loss over {n_datasets} datasets × 4 scenarios (lower is better)"
        )
        return finish(figure, "", "", "").png


if __name__ == "__main__":
    results = load_results(Path(sys.argv[1]) if sys.argv[1:] else RECORDED / "beyond")
    cell = ["dataset", "gamma", "delta"]
    losses = results.scores.pivot_table("ex_tversky", cell, "method")
    is_design = losses.index.get_level_values("dataset").isin(DESIGN)
    groups = {"design": losses[is_design], "other": losses[~is_design], "all": losses}
    save(
        pd.DataFrame({"datasets": name, **standing(part)} for name, part in groups.items()),
        "standing",
    )

    rivals = losses.drop(columns="exact")
    cells = pd.DataFrame(
        {"rival": rivals.idxmin(axis=1), "behind": losses["exact"] - rivals.min(axis=1)}
    )
    save(cells[cells["behind"] > TIE].sort_values("behind").reset_index(), "lost_cells")

    ours = results.scores.query("method == 'exact'").groupby("dataset", as_index=False)
    decisions = ours[["proved_optimal", "expected_loss", "ex_tversky"]].mean()
    decisions.insert(
        1, "n_labels", [results.datasets[name]["n_labels"] for name in decisions.dataset]
    )
    save(decisions, "decisions")
    (OUTPUT / "beyond.png").write_bytes(draw(losses))
