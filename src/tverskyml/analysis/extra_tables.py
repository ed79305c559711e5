"""Tables that the paper lacks: summaries, deviations, win counts and times."""

import math
from dataclasses import replace

from tverskyml.analysis.names import HEADLINE, Scenario, artefact, counted
from tverskyml.analysis.results import SECONDS
from tverskyml.analysis.statistics import compare
from tverskyml.analysis.study import Study
from tverskyml.analysis.table import (
    BLANK,
    Cell,
    Table,
    contest,
    loss_text,
    number,
    p_cell,
    rank_cells,
    ungrouped,
)


def summary_table(study: Study) -> Table:
    columns = ungrouped("Method")
    cells = [[Cell(method) for method in study.methods]]
    for scenario in study.scenarios:
        found = study.comparison(scenario)
        columns += [(str(scenario), heading) for heading in ("loss", "rank", "p")]
        cells += [
            contest(study.ranked(scenario, HEADLINE).mean()),
            rank_cells(found.ranks),
            [p_cell(found.wilcoxon_p.get(method), study.alpha) for method in study.methods],
        ]
    caption = (
        f"Mean loss and average rank over {counted(len(study.datasets), 'dataset')}; lower is "
        f"better. p is Wilcoxon's test against {study.control}, with Holm's correction. "
        f"Bold marks the best, and a p that is significant at α = {study.alpha:g}."
    )
    title = "Example-based Tversky loss in each scenario (γ, δ)"
    return Table("summary", title, caption, columns, list(zip(*cells, strict=True)))


def head_to_head_table(study: Study) -> Table:
    """The control against each rival, and against whichever rival is best in each cell."""
    cells = study.cells(HEADLINE)
    own, rivals = cells[study.control], cells.drop(columns=study.control)
    rows = []
    for name, losses in [*rivals.items(), ("Best rival in each cell", rivals.min(axis=1))]:
        pair = own.to_frame("control").assign(rival=losses)
        wins, ties, defeats = compare(pair, control="control").record.loc["rival"].tolist()
        change = own.mean() / losses.mean() - 1 if losses.mean() > 0 else None
        rows.append(
            [
                Cell(name),
                *contest(pair.mean()),
                number(change, "+.1%"),
                *(number(count, "d") for count in (wins, ties, defeats)),
                number((wins + ties) / len(cells), ".0%"),
                number((own - losses).max(), "+.3f"),
            ]
        )
    columns = [
        ("", "Rival"),
        *(("Mean loss", heading) for heading in (study.control, "rival", "change")),
        *(("Cells", heading) for heading in ("won", "tied", "lost", "won or tied", "worst")),
    ]
    caption = (
        f"Example-based Tversky loss over {counted(len(cells), 'dataset-scenario cell')}. Change "
        f"is relative to the rival. Worst is the most by which {study.control} exceeds the rival "
        "in one cell."
    )
    title = f"{study.control} against each rival"
    return Table("head_to_head", title, caption, columns, rows[:-1], rows[-1:])


def record_table(study: Study) -> Table:
    records = {str(scenario): study.comparison(scenario).record for scenario in study.scenarios}
    columns = [
        ("", "Rival"),
        *((s, heading) for s in records for heading in ("won", "tied", "lost")),
    ]
    body = [
        [Cell(rival), *(number(n, "d") for each in records.values() for n in each.loc[rival])]
        for rival in study.methods
        if rival != study.control
    ]
    caption = f"Datasets that {study.control} wins, ties and loses on example-based Tversky loss."
    return Table("win_tie_loss", "Wins, ties and losses in each scenario", caption, columns, body)


def deviation_table(study: Study, scenario: Scenario) -> Table:
    losses, spreads = study.losses(scenario, HEADLINE), study.spreads(scenario, HEADLINE)
    body = [
        [Cell(dataset), *map(_with_spread, contest(losses.loc[dataset]), spreads.loc[dataset])]
        for dataset in losses.index
    ]
    return Table(
        artefact("table", "deviations", scenario)[0],
        f"Deviation over folds at (γ, δ) = {scenario}",
        "Example-based Tversky loss: mean ± standard deviation over folds, given two or more.",
        ungrouped("Dataset", *losses.columns),
        body,
    )


def time_table(study: Study) -> Table:
    fit, predict = (study.cells(column).sum() / len(study.scenarios) for column in SECONDS)
    cells = [contest(seconds, "{:,.2f}".format) for seconds in (fit, predict, fit + predict)]
    caption = (
        f"Seconds for one fold in one scenario, summed over "
        f"{counted(len(study.datasets), 'dataset')}. Each method is charged in full for the "
        "estimates that it shares with others."
    )
    body = list(zip(map(Cell, study.methods), *cells, strict=True))
    columns = ungrouped("Method", "Fit", "Predict", "Total")
    return Table("time", "Time per method", caption, columns, body)


def decision_tables(study: Study) -> list[Table]:
    """For each method that reports them: its expected loss, and its rows proved optimal."""
    expected, proved = (
        study.means.get(column, study.means[HEADLINE] * math.nan).dropna()
        for column in ("expected_loss", "proved_optimal")
    )
    reporting = {cell[-1] for cell in (*expected.index, *proved.index)}
    methods = [method for method in study.methods if method in reporting]
    if not methods:
        return []
    columns = ungrouped("Dataset", "Method")
    columns += [(str(s), h) for s in study.scenarios for h in ("expected", "observed", "proved")]
    body = []
    for method in methods:
        for dataset in study.datasets:
            row = [Cell(dataset), Cell(method)]
            for cell in ((*scenario, dataset, method) for scenario in study.scenarios):
                for loss in (expected.get(cell), study.means[HEADLINE][cell]):
                    row.append(BLANK if loss is None else Cell(loss_text(loss), loss))
                row.append(number(proved.get(cell), ".1%"))
            body.append(row)
    caption = (
        "The example-based Tversky loss that the method expected and the one observed, and the "
        "share of rows whose prediction it proved optimal. The proof is relative to the estimated "
        "posterior, not the true one."
    )
    return [Table("decisions", "Expected loss and proofs of optimality", caption, columns, body)]


def _with_spread(cell: Cell, spread: float) -> Cell:
    if math.isnan(spread):
        return cell
    return replace(cell, text=f"{cell.text} ± {loss_text(spread)}", spread=spread)
