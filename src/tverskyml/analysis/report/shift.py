"""Whether methods knew how well they would do, and how far shuffled rows would flatter them."""

import pandas as pd

from tverskyml._util.words import listing
from tverskyml.analysis.report.names import extent, phrase
from tverskyml.analysis.report.plot import Dots, Looks, Plot
from tverskyml.analysis.report.table import (
    Cell,
    Column,
    ReportTable,
    contest,
    rank_cells,
    value_text,
)
from tverskyml.analysis.standings import Standings, analyse
from tverskyml.metrics.criterion import ESTIMATE, ESTIMATE_ERROR
from tverskyml.results.editions import shuffled_twin
from tverskyml.results.records import recorded_methods
from tverskyml.results.schema import DEFAULT_CRITERION


def estimate_exhibits(standings: Standings, looks: Looks) -> list[ReportTable | Plot]:
    """The methods that gave an estimate, ranked by its error."""
    if not (standings.has(ESTIMATE_ERROR) and (standings := standings.by(ESTIMATE_ERROR)).datasets):
        return []
    errors = standings.ranked(None).mean().sort_values(kind="stable")
    order = errors.index
    estimated, observed = (standings.ranked(None, c)[order] for c in (ESTIMATE, DEFAULT_CRITERION))
    columns = [
        Column.of_words("Method", order),
        Column("mean", contest(errors), "Error"),
        Column("worst", contest(standings.ranked(None).max()[order]), "Error"),
        Column("Rank", rank_cells(standings.comparison(None).ranks[order])),
        Column("estimated", _plain(estimated.mean()), "Mean loss"),
        Column("observed", _plain(observed.mean()), "Mean loss"),
    ]
    caption = (
        f"Each method estimated its {phrase(DEFAULT_CRITERION)} before it saw the test rows. Error "
        "is the distance from the loss that it then had, in the mean over folds, scenarios and "
        f"{extent(standings)}. Worst is that of one dataset."
    )
    dots = Dots({"Observed less estimated loss": observed - estimated}, looks)
    reading = "Means over folds and scenarios. To the right of 0, a method was too hopeful."
    return [
        ReportTable("estimates", "How well each method foresaw its loss", caption, columns),
        Plot("estimates", "The error of each estimate", reading, dots),
    ]


def shuffling_tables(standings: Standings) -> list[ReportTable]:
    """For a study that uses a record which was also made with its rows shuffled."""
    if (twin := shuffled_twin(run := standings.results)) is None:
        return []
    shifted = standings.by(DEFAULT_CRITERION).ranked(None)
    names = {m: run.config_name(m) for m in recorded_methods(run) if m in shifted}
    shifted = shifted.loc[shifted.index.isin(twin.datasets), list(names)]
    if not len(shifted) or len(names) < 2 or not {*standings.scenarios} <= {*twin.scenarios}:
        return []
    twin = twin.select(datasets=shifted.index, scenarios=standings.scenarios)
    shuffled = analyse(twin).ranked(None)[list(names.values())].set_axis(list(names), axis=1)
    kinds = [
        "time" if run.datasets[d]["split"]["kind"] == "time" else "group" for d in shifted.index
    ]
    shifted, shuffled = (pd.concat([x, x.mean().to_frame("All").T]) for x in (shifted, shuffled))
    real, flattered = shifted.mean(axis=1), shuffled.mean(axis=1)
    columns = [
        Column.of_words("Dataset", shifted.index),
        Column.of_words("Split by", [*kinds, ""]),
        *(
            Column(heading, _plain(losses), "Mean loss")
            for heading, losses in {"unshuffled": real, "shuffled": flattered}.items()
        ),
        Column.of_numbers("change", flattered / real - 1, "+.1%", "Mean loss"),
        Column.of_words(
            "Places gained by shuffling",
            [_risers(shifted.loc[d], shuffled.loc[d]) for d in shifted.index],
        ),
    ]
    caption = (
        f"{phrase(DEFAULT_CRITERION, capital=True)}, in the mean over the scenarios and over "
        f"{listing(shifted)}. A shuffled fold has the same rows and sizes, but chance decides "
        "which rows it tests. Place 1 is the best."
    )
    return [ReportTable("shuffling", "How far shuffling flatters", caption, columns, n_footer=1)]


def _plain(losses: pd.Series) -> list[Cell]:
    return [Cell(value_text(loss), loss) for loss in losses]


def _risers(shifted: pd.Series, shuffled: pd.Series) -> str:
    before, after = (losses.rank(method="min").astype(int) for losses in (shifted, shuffled))
    risers = after[after < before].sort_values(kind="stable").index
    return ", ".join(f"{m} from {before[m]} to {after[m]}" for m in risers) or "none"
