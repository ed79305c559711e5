"""Everything that a report holds, gathered once from one study."""

from collections.abc import Sequence
from dataclasses import dataclass

from tverskyml.analysis import extra_tables, figures
from tverskyml.analysis.claim_tables import claims_table
from tverskyml.analysis.claims import Verdict, judge
from tverskyml.analysis.findings import findings, notices
from tverskyml.analysis.paper_tables import dataset_table, loss_tables, rank_table
from tverskyml.analysis.plot import Plot
from tverskyml.analysis.slides import slide_exhibits, slide_findings
from tverskyml.analysis.study import Study
from tverskyml.analysis.table import Table


@dataclass(frozen=True)
class Contents:
    """``exhibits`` are by section of the page. ``retested`` is empty if no datasets are related."""

    study: Study
    notices: Sequence[str]
    findings: Sequence[str]
    verdicts: Sequence[Verdict]
    retested: Sequence[Verdict]
    exhibits: dict[str, Sequence[Table | Plot]]


def gather(study: Study) -> Contents:
    exhibits: dict[str, Sequence[Table | Plot]] = {"datasets": [dataset_table(study.results)]}
    if not study.datasets:
        return Contents(study, notices(study), [], [], [], exhibits)

    scenarios = study.scenarios
    related = study.one_per_family is not study
    verdicts = judge(study)
    retested = judge(study, one_per_family=True) if related else []
    exhibits |= {
        "summary": [extra_tables.summary_table(study)],
        "claims": [claims_table(verdicts, retested)],
        "chord": [figures.chord_figure()],
        "ranks": [rank_table(study, scenario) for scenario in scenarios],
        "losses": [table for scenario in scenarios for table in loss_tables(study, scenario)],
        "deviations": [extra_tables.deviation_table(study, scenario) for scenario in scenarios],
        "decisions": extra_tables.decision_tables(study),
        "time": [extra_tables.time_table(study)],
    }
    if len(study.methods) > 1:
        exhibits["rivals"] = [extra_tables.head_to_head_table(study)]
        exhibits["record"] = [extra_tables.record_table(study)]
        exhibits["radars"] = [figures.radar(study, scenario) for scenario in scenarios]
        if len(study.datasets) > 1:
            exhibits["diagrams"] = [figures.difference_diagram(study, s) for s in scenarios]
    if related:
        exhibits["families"] = [rank_table(study, s, one_per_family=True) for s in scenarios]
    sentences = findings(study, verdicts)
    if study.results.config.get("name") == "slides":
        exhibits["slides"] = slide_exhibits(study)
        sentences = slide_findings(study)
    return Contents(study, notices(study), sentences, verdicts, retested, exhibits)
