"""The verdicts on the paper's claims, and the numbers behind each, as tables."""

from collections.abc import Sequence
from itertools import product

from tverskyml.analysis.evidence import Chances
from tverskyml.analysis.statistics import Comparison
from tverskyml.report.names import criterion_name, extent
from tverskyml.report.table import (
    BLANK,
    Cell,
    Column,
    ReportTable,
    chance_cells,
    rank_cells,
    verdict_cell,
)
from tverskyml.reproduction.claims import Verdict

RULES = (
    "Ranks are among the paper's six methods. Significant means Wilcoxon's test with Holm's "
    "correction, unless Nemenyi's is named. FDR and FNR are example-based. A claim holds if all "
    "its checks are met, and in part if some are, not counting provisos such as “and only those”."
)


def claims_table(verdicts: Sequence[Verdict], retested: Sequence[Verdict]) -> ReportTable:
    """``retested`` are the verdicts with one dataset per family, if any datasets are related."""
    evidence = [
        verdict.obstacle or " ".join(f"({check.outcome}) {check.text}" for check in verdict.checks)
        for verdict in verdicts
    ]
    columns = [
        Column.of_numbers("No.", [verdict.number for verdict in verdicts], "d"),
        Column.of_words("Claim", [verdict.claim.text for verdict in verdicts]),
        Column.of_words("Verdict", [verdict.outcome for verdict in verdicts]),
        Column.of_words("One dataset per family", [verdict.outcome for verdict in retested]),
        Column.of_words("Evidence", evidence),
    ]
    return ReportTable("claims", "The paper's claims", RULES, [c for c in columns if c.cells])


def evidence_table(verdict: Verdict) -> ReportTable:
    """The ranks and both tests on each scenario and criterion that a claim concerns."""
    standings, claim, methods = verdict.standings, verdict.claim, verdict.standings.methods
    rows = []
    for scenario, criterion in product(claim.scenarios, claim.criteria):
        found = standings.comparison(scenario, criterion)
        statistics = {"Average rank": rank_cells(found.ranks)}
        if found.corrected_difference is not None:
            statistics["Wilcoxon p"] = [verdict_cell(found, method) for method in methods]
            statistics["Nemenyi gap"] = [_gap_cell(found, method) for method in methods]
            if claim.of_no_difference:
                chances = standings.by(criterion).chances(scenario)
                cells = [chance_cells(chances[m]) if m in chances else [BLANK] * 3 for m in methods]
                for word, *row in zip(Chances._fields, *cells, strict=True):
                    statistics[f"{claim.control} {word}"] = row
        for at, (name, row) in enumerate(statistics.items()):
            place = ("", "") if at else (str(scenario), criterion_name(criterion))
            rows.append([*map(Cell, place), Cell(name), *row])
    caption = f"Over {extent(standings)}."
    if found.corrected_difference is not None:
        caption += (
            f" Both tests are against {claim.control}, and bold where significant, ▲ for better "
            f"and ▼ for worse. Nemenyi's needs a gap in rank of {found.corrected_difference:.3f}, "
            f"corrected as in the paper ({found.critical_difference:.3f} uncorrected)."
        )
    if claim.of_no_difference:
        caption += (
            " A large p is no evidence of equality. The percentages are the Bayesian signed-rank "
            f"test's, where equivalent means within {standings.results.view.rope:g}."
        )
    columns = Column.from_rows(["(γ, δ)", "Criterion", "Statistic", *methods], rows)
    # All in the footer, since rows that come in sets must not be sorted.
    return ReportTable(f"claim_{verdict.number}", "Ranks and tests", caption, columns, len(rows))


def _gap_cell(found: Comparison, method: str) -> Cell:
    if method == found.control:
        return BLANK
    gap = abs(found.ranks[method] - found.ranks[found.control])
    return Cell(f"{gap:.2f}", gap, bold=found.separates(method, found.control))
