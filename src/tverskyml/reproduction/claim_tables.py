"""The verdicts on the paper's claims, and the numbers behind each, as tables."""

from collections.abc import Sequence

from tverskyml._util.words import counted
from tverskyml.analysis.evidence import Chances
from tverskyml.analysis.standings import Standings
from tverskyml.report.leaderboard import chance_cells
from tverskyml.report.names import criterion_name
from tverskyml.report.table import (
    BLANK,
    Cell,
    ReportTable,
    number,
    rank_cells,
    ungrouped,
    verdict_cell,
)
from tverskyml.reproduction.claims import Verdict
from tverskyml.results.schema import Scenario

RULES = (
    "Ranks are among the paper's six methods. Significant means Wilcoxon's test with Holm's "
    "correction, unless Nemenyi's is named. FDR and FNR are example-based. A claim holds if all "
    "its checks are met, and in part if some are, not counting provisos such as “and only those”."
)


def claims_table(verdicts: Sequence[Verdict], retested: Sequence[Verdict]) -> ReportTable:
    """``retested`` are the verdicts with one dataset per family, if any datasets are related."""
    columns = ungrouped("No.", "Claim", "Verdict", "Evidence")
    body = []
    for verdict in verdicts:
        checks = (f"({check.outcome}) {check.text}" for check in verdict.checks)
        texts = (verdict.claim.text, verdict.outcome, verdict.obstacle or " ".join(checks))
        body.append([number(verdict.number, "d"), *map(Cell, texts)])
    if retested:
        columns.insert(3, ("", "One dataset per family"))
        for row, verdict in zip(body, retested, strict=True):
            row.insert(3, Cell(verdict.outcome))
    return ReportTable("claims", "The paper's claims", RULES, columns, body)


def evidence_table(verdict: Verdict) -> ReportTable:
    """The ranks and both tests on each scenario and criterion that a claim concerns."""
    standings, claim = verdict.standings, verdict.claim
    rows = []
    for scenario in claim.scenarios:
        for criterion in claim.criteria:
            found = standings.comparison(scenario, criterion)
            place = [Cell(str(scenario)), Cell(criterion_name(criterion))]
            rows.append([*place, Cell("Average rank"), *rank_cells(found.ranks)])
            if found.corrected_difference is None:
                continue
            tests = [verdict_cell(found, method) for method in standings.methods]
            gaps = [
                Cell(f"{gap:.2f}", gap, found.separates(method, claim.control))
                if method != claim.control
                else BLANK
                for method, gap in (found.ranks - found.ranks[claim.control]).abs().items()
            ]
            rows += [
                [Cell(""), Cell(""), Cell("Wilcoxon p"), *tests],
                [Cell(""), Cell(""), Cell("Nemenyi gap"), *gaps],
            ]
            if claim.of_no_difference:
                rows += _chance_rows(standings.by(criterion), scenario)
    caption = f"Over {counted(len(standings.datasets), 'dataset')}."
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
    columns = ungrouped("(γ, δ)", "Criterion", "Statistic", *standings.methods)
    # All in the footer, since rows that come in sets must not be sorted.
    return ReportTable(f"claim_{verdict.number}", "Ranks and tests", caption, columns, [], rows)


def _chance_rows(standings: Standings, scenario: Scenario) -> list[list[Cell]]:
    found = standings.chances(scenario)
    columns = [chance_cells(found[m]) if m in found else [BLANK] * 3 for m in standings.methods]
    return [
        [Cell(""), Cell(""), Cell(f"{standings.control} {word}"), *cells]
        for word, *cells in zip(Chances._fields, *columns, strict=True)
    ]
