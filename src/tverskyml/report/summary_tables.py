"""Tables of the whole study: its datasets, summaries, win counts and times."""

import math

import pandas as pd

from tverskyml._util.words import counted
from tverskyml.analysis.standings import Standings
from tverskyml.analysis.statistics import compare
from tverskyml.report.names import phrase
from tverskyml.report.table import (
    BLANK,
    LACKING,
    Cell,
    ReportTable,
    contest,
    number,
    rank_cells,
    ungrouped,
    value_text,
    verdict_caption,
    verdict_cell,
)
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import DECISIONS, DEFAULT_CRITERION

_DATASET_FACTS = {
    "N": ("n_samples", ","),
    "d": ("n_features", ","),
    "L": ("n_labels", ","),
    "Cardinality": ("cardinality", ".3f"),
    "Density": ("density", ".3f"),
    "Distinct sets": ("distinct_label_sets", ","),
}


def dataset_table(results: PlainResults) -> ReportTable:
    body = [
        [
            number(position, "d"),
            Cell(name),
            *(number(facts.get(key), style) for key, style in _DATASET_FACTS.values()),
        ]
        for position, (name, facts) in enumerate(results.datasets.items(), start=1)
    ]
    caption = (
        "N rows, d features after preprocessing and L labels. Cardinality is the mean number of "
        "labels a row, and density that over L."
    )
    columns = ungrouped("No.", "Dataset", *_DATASET_FACTS)
    return ReportTable("datasets", "The datasets", caption, columns, body)


def summary_table(standings: Standings) -> ReportTable:
    columns = ungrouped("Method")
    cells = [[Cell(method) for method in standings.methods]]
    for scenario in standings.scenarios:
        found = standings.comparison(scenario)
        columns += [(str(scenario), heading) for heading in (_unit(standings), "rank", "p")]
        cells += [
            contest(standings.ranked(scenario).mean(), standings.sign),
            rank_cells(found.ranks),
            [verdict_cell(found, method) for method in standings.methods],
        ]
    lacking = [[Cell(method), *[LACKING] * (len(columns) - 1)] for method in standings.lacking]
    better = "a higher score is" if standings.greater_is_better else "lower is"
    caption = (
        f"Mean {_unit(standings)} and average rank over "
        f"{counted(len(standings.datasets), 'dataset')}; {better} better, and the best is bold. "
        f"{verdict_caption(found)}"
    )
    title = f"{phrase(standings.criterion, capital=True)} in each scenario (γ, δ)"
    return ReportTable("summary", title, caption, columns, [*zip(*cells, strict=True), *lacking])


def best_rival(standings: Standings) -> pd.Series:
    """In each cell, the best value among the control's rivals."""
    rivals = standings.cells().drop(columns=standings.control)
    return rivals.max(axis=1) if standings.greater_is_better else rivals.min(axis=1)


def record(standings: Standings, rival: pd.Series) -> list[int]:
    """The cells that the control wins, ties and loses against these values."""
    pair = standings.cells()[standings.control].to_frame("control").assign(rival=rival)
    found = compare(pair, control="control", greater_is_better=standings.greater_is_better)
    return list(found.record.loc["rival"].tolist())


def head_to_head_table(standings: Standings) -> ReportTable:
    """The control against each rival, and against whichever rival is best in each cell."""
    cells, control = standings.cells(), standings.control
    own, rivals = cells[control], cells.drop(columns=control)
    rows = []
    for name, values in [*rivals.items(), ("Best rival in each cell", best_rival(standings))]:
        wins, ties, defeats = record(standings, values)
        change = own.mean() / values.mean() - 1 if values.mean() > 0 else None
        rows.append(
            [
                Cell(name),
                *contest([own.mean(), values.mean()], standings.sign),
                number(change, "+.1%"),
                *(number(count, "d") for count in (wins, ties, defeats)),
                number((wins + ties) / len(cells), ".0%"),
                number((standings.sign * (own - values)).max(), "+.3f"),
            ]
        )
    columns = [
        ("", "Rival"),
        *((f"Mean {_unit(standings)}", heading) for heading in (control, "rival", "change")),
        *(("Cells", heading) for heading in ("won", "tied", "lost", "won or tied", "worst")),
    ]
    caption = (
        f"{phrase(standings.criterion, capital=True)} over "
        f"{counted(len(cells), 'dataset-scenario cell')}. Change is relative to the rival. Worst "
        f"is the most by which {control} trails the rival in one cell."
    )
    title = f"{control} against each rival"
    return ReportTable("head_to_head", title, caption, columns, rows[:-1], rows[-1:])


def record_table(standings: Standings) -> ReportTable:
    records = {str(s): standings.comparison(s).record for s in standings.scenarios}
    columns = [
        ("", "Rival"),
        *((s, heading) for s in records for heading in ("won", "tied", "lost")),
    ]
    body = [
        [Cell(rival), *(number(n, "d") for each in records.values() for n in each.loc[rival])]
        for rival in standings.methods
        if rival != standings.control
    ]
    caption = (
        f"Datasets that {standings.control} wins, ties and loses on {phrase(standings.criterion)}."
    )
    return ReportTable(
        "win_tie_loss", "Wins, ties and losses in each scenario", caption, columns, body
    )


def decision_tables(standings: Standings) -> list[ReportTable]:
    """For each method that reports them: its expected loss, and its rows proved optimal."""
    observed = standings.means[DEFAULT_CRITERION]
    expected, proved = (standings.means.get(c, observed * math.nan).dropna() for c in DECISIONS)
    reporting = {cell[-1] for cell in (*expected.index, *proved.index)}
    methods = [method for method in standings.methods if method in reporting]
    if not methods:
        return []
    columns = ungrouped("Dataset", "Method")
    columns += [
        (str(s), h) for s in standings.scenarios for h in ("expected", "observed", "proved")
    ]
    body = []
    for method in methods:
        for dataset in standings.datasets:
            row = [Cell(dataset), Cell(method)]
            for cell in ((*scenario, dataset, method) for scenario in standings.scenarios):
                for loss in (expected.get(cell), observed[cell]):
                    row.append(BLANK if loss is None else Cell(value_text(loss), loss))
                row.append(number(proved.get(cell), ".1%"))
            body.append(row)
    caption = (
        "The example-based Tversky loss that the method expected and the one observed, and the "
        "share of rows whose prediction it proved optimal. The proof is relative to the estimated "
        "posterior, not the true one."
    )
    return [
        ReportTable("decisions", "Expected loss and proofs of optimality", caption, columns, body)
    ]


def _unit(standings: Standings) -> str:
    return "score" if standings.greater_is_better else "loss"
