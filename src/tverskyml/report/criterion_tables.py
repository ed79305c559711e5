"""Tables of one scenario: ranks and means on several criteria, and values by dataset."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tverskyml._util.words import counted, listing
from tverskyml.analysis.standings import Standings
from tverskyml.report.names import criterion_name, heading, phrase, stem
from tverskyml.report.table import (
    BLANK,
    GAP,
    LACKING,
    Cell,
    ReportTable,
    contest,
    p_cell,
    rank_cells,
    ungrouped,
    value_text,
    verdict_caption,
    verdict_cell,
)
from tverskyml.results.schema import Scenario


def rank_table(
    standings: Standings, scenario: Scenario, criteria: Sequence[str], subject: str, aside: str = ""
) -> ReportTable:
    """Average ranks and the tests, on each of the criteria."""
    by = [standings.by(criterion) for criterion in criteria]
    found = [each.comparison(scenario) for each in by]
    methods, control = _methods(standings, by), by[0].control
    columns = [
        _marked(each, methods, rank_cells(result.ranks.reindex(methods)))
        for each, result in zip(by, found, strict=True)
    ]
    body = [[Cell(method), *cells] for method, *cells in zip(methods, *columns, strict=True)]
    footer = [[Cell("Friedman p"), *(p_cell(each.friedman_p, each.alpha) for each in found)]]
    test = "Wilcoxon" if found[0].n_datasets > 1 else "Corrected t"
    for rival in methods:
        cells = [verdict_cell(each, rival) if each.control == control else BLANK for each in found]
        if set(cells) != {BLANK}:
            footer.append([Cell(f"{test} p, {rival}"), *cells])

    caption = [f"{_over(by)}; the best rank is bold.", verdict_caption(found[0])]
    if found[0].critical_difference and len({(each.datasets, each.methods) for each in by}) == 1:
        caption.append(
            f"Nemenyi's critical difference is {found[0].critical_difference:.3f}, or "
            f"{found[0].corrected_difference:.3f} with Bonferroni's correction."
        )
    for note in dict.fromkeys(note for each in found for note in each.notes):
        where = [criterion_name(c) for c, f in zip(criteria, found, strict=True) if note in f.notes]
        caption.append(note if len(where) == len(found) else f"{listing(where)}: {note}")
    return ReportTable(
        stem(subject, scenario),
        f"Average ranks and tests at (γ, δ) = {scenario}{aside}",
        " ".join(filter(None, caption)) + _lacking_note(by),
        [("", "Method"), *map(heading, criteria)],
        body,
        footer,
    )


def mean_table(
    standings: Standings, scenario: Scenario, criteria: Sequence[str], subject: str, aside: str = ""
) -> ReportTable:
    """Each method's mean over datasets, on each of the criteria."""
    by = [standings.by(criterion) for criterion in criteria]
    methods = _methods(standings, by)
    columns = [
        _marked(each, methods, contest(each.ranked(scenario).mean().reindex(methods), each.sign))
        for each in by
    ]
    higher = [criterion_name(each.criterion) for each in by if each.greater_is_better]
    direction = f"Higher is better for {listing(higher)}" if higher else "Lower is better"
    return ReportTable(
        stem(subject, scenario),
        f"Mean values at (γ, δ) = {scenario}{aside}",
        f"{_over(by)}; the best is bold. {direction}.{_lacking_note(by)}",
        [("", "Method"), *map(heading, criteria)],
        [[Cell(method), *cells] for method, *cells in zip(methods, *columns, strict=True)],
    )


def value_table(
    standings: Standings, scenario: Scenario, criteria: Sequence[str], subject: str, title: str
) -> ReportTable:
    """Each dataset's values, with the average ranks below."""
    methods = list(standings.results.methods)
    by = [standings.by(criterion) for criterion in criteria]
    columns = ungrouped("Dataset")
    body = [[Cell(dataset)] for dataset in standings.results.datasets]
    ranks = [Cell("Average rank")]
    for each in by:
        group = criterion_name(each.criterion) if len(by) > 1 else ""
        columns += [(group, method) for method in methods]
        for row, values in zip(body, each.values(scenario).to_numpy(), strict=True):
            row.extend(_marked(each, methods, contest(values, each.sign)))
        ranks += rank_cells(each.comparison(scenario).ranks.reindex(methods))
    caption = f"Means over folds; the {'highest' if by[0].greater_is_better else 'best'} is bold."
    if any(GAP in row for row in body):
        caption += (
            " A gap lacks the score of at least one fold. Ranks are over the "
            f"{counted(len(by[0].datasets), 'dataset')} on which no ranked method has a gap."
        )
    title = f"{title} at (γ, δ) = {scenario}"
    return ReportTable(
        stem(subject, scenario), title, caption + _lacking_note(by), columns, body, [ranks]
    )


def deviation_table(standings: Standings, scenario: Scenario) -> ReportTable:
    values, spreads = standings.values(scenario), standings.spreads(scenario)
    body = []
    for dataset, row in values.iterrows():
        cells = _marked(standings, list(values), contest(row, standings.sign))
        body.append([Cell(dataset), *map(_with_spread, cells, spreads.loc[dataset])])
    return ReportTable(
        stem("deviations", scenario),
        f"Deviation over folds at (γ, δ) = {scenario}",
        f"{phrase(standings.criterion, capital=True)}: mean ± standard deviation over folds, given "
        "two or more.",
        ungrouped("Dataset", *values.columns),
        body,
    )


def _methods(standings: Standings, by: Sequence[Standings]) -> list[str]:
    shown = {method for each in by for method in (*each.methods, *each.lacking)}
    return [method for method in standings.entered_methods if method in shown]


def _marked(standings: Standings, methods: Sequence[str], cells: Sequence[Cell]) -> list[Cell]:
    pairs = zip(methods, cells, strict=True)
    return [LACKING if method in standings.lacking else cell for method, cell in pairs]


def _over(by: Sequence[Standings]) -> str:
    least, most = (pick(len(each.datasets) for each in by) for pick in (min, max))
    return f"Over {'' if least == most else f'{least} to '}{counted(most, 'dataset')}"


def _lacking_note(by: Sequence[Standings]) -> str:
    if not any(each.lacking for each in by):
        return ""
    return f" A method marked {LACKING.text} lacks that criterion, and is not ranked on it."


def _with_spread(cell: Cell, spread: float) -> Cell:
    if math.isnan(spread):
        return cell
    return replace(cell, text=f"{cell.text} ± {value_text(spread)}", spread=spread)
