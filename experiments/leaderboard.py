"""TverskyClassifier's standing on the recorded leaderboard, and the README's figure.

python experiments/leaderboard.py
"""

from typing import Any

import pandas as pd
from common import DESIGN, OUTPUT, save

from tverskyml import load_results
from tverskyml.report.plot import assign_looks, canvas, finish
from tverskyml.reproduction.paper import KNOWN_METHODS

TIE = 1e-12  # rounding only


def rivals_in(losses: pd.DataFrame) -> pd.DataFrame:
    return losses.loc[:, ~losses.columns.str.startswith("exact")]


def standing(losses: pd.DataFrame) -> dict[str, Any]:
    rivals = rivals_in(losses)
    behind = losses["exact"] - rivals.min(axis=1)
    return {
        "loss": losses["exact"].mean(),
        "best_rival": rivals.mean().idxmin(),
        "rival_loss": rivals.mean().min(),
        "lead": 1 - losses["exact"].mean() / rivals.mean().min(),
        "won_or_tied": (behind <= TIE).mean(),
        "worst_cell": behind.max(),
    }


def draw(losses: pd.DataFrame) -> bytes:
    means = losses.mean().sort_values(ascending=False)
    looks = assign_looks(list(losses), KNOWN_METHODS)
    with canvas(5.2, 0.6 + 0.19 * len(means)) as figure:
        axes = figure.subplots()
        axes.set_yticks(range(len(means)), means.rename({"exact": "TverskyClassifier"}).index)
        for place, (method, loss) in enumerate(means.items()):
            weight, size = ("bold", 13) if method == "exact" else ("normal", 8)
            axes.plot(loss, place, linestyle="none", **looks[method] | {"markersize": size})
            style = {"weight": weight, "bbox": {"color": "white", "pad": 0.5}}
            axes.annotate(
                f"{loss:.3f}", (loss, place), (8, -3), textcoords="offset points", **style
            )
            axes.get_yticklabels()[place].set_weight(weight)
        axes.margins(x=0.16)
        axes.grid(axis="y", linewidth=0.5)
        n_datasets = losses.index.get_level_values("dataset").nunique()
        axes.set_xlabel(f"Mean Tversky loss on {n_datasets} datasets (lower is better)")
        return finish(figure, "", "", "").png


if __name__ == "__main__":
    scores = load_results("leaderboard").scores
    losses = scores.pivot_table("ex_tversky", ["dataset", "gamma", "delta"], "method")
    is_design = losses.index.get_level_values("dataset").isin([*DESIGN, "ohsumed"])
    groups = {"design": losses[is_design], "other": losses[~is_design], "all": losses}
    rows = ({"datasets": name, **standing(part)} for name, part in groups.items())
    save(pd.DataFrame(rows), "standing")

    rivals = rivals_in(losses)
    behind = losses["exact"] - rivals.min(axis=1)
    cells = pd.DataFrame({"rival": rivals.idxmin(axis=1), "behind": behind})
    save(cells[behind > TIE].sort_values("behind").reset_index(), "lost_cells")
    (OUTPUT / "leaderboard.png").write_bytes(draw(losses))
