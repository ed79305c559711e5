"""Everything that a report holds, gathered once from one set of results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from tverskyml._util.words import listing
from tverskyml.analysis.entrant import entrant_in
from tverskyml.analysis.report import figures, summary_tables
from tverskyml.analysis.report.criterion_tables import (
    deviation_table,
    mean_table,
    rank_table,
    value_table,
)
from tverskyml.analysis.report.details import choice_tables, reliability_plots
from tverskyml.analysis.report.effects import effect_exhibits
from tverskyml.analysis.report.findings import findings, notices
from tverskyml.analysis.report.names import extent, phrase
from tverskyml.analysis.report.plot import Looks, Plot
from tverskyml.analysis.report.shift import estimate_exhibits, shuffling_tables
from tverskyml.analysis.report.standing import standing_findings, standing_tables
from tverskyml.analysis.report.sweeps import Point, sweep_exhibits, variants_in
from tverskyml.analysis.report.table import ReportTable, seeds_caption
from tverskyml.analysis.report.times import comparable_seconds, cost_plots, time_table
from tverskyml.analysis.standings import Standings
from tverskyml.metrics.criterion import ESTIMATE_ERROR, PAPER_CRITERIA
from tverskyml.results.records import users_methods
from tverskyml.results.schema import DEFAULT_CRITERION

Exhibit = ReportTable | Plot
_MOST_PRINTED = 6  # scenarios side by side, on a terminal

# The subject of each table of values that every study has, its title and its criteria.
_VALUE_TABLES = (
    ("example", "Example-based Tversky and zero-one loss", ("ex_tversky", "zero_one")),
    ("macro", "Macro-averaged Tversky loss", ("ma_tversky",)),
    ("micro", "Micro-averaged Tversky loss", ("mi_tversky",)),
)


@dataclass(frozen=True)
class Group:
    """Exhibits and their place on the page."""

    exhibits: Sequence[Exhibit]
    layout: Literal["shown", "folded", "gallery", "unseen"] = "shown"


@dataclass(frozen=True)
class Section:
    """``link`` names it in the menu, and heads it unless it has a longer ``title``.

    A text among the ``parts`` is a paragraph, or ``Markup``.
    """

    link: str
    parts: Sequence[str | Group]
    title: str = ""


@dataclass(frozen=True)
class Report:
    """``printed`` are the tables for a terminal. The findings open the first section.

    ``for_paper`` are the few exhibits that are written to a folder of their own. ``filed`` are
    those for ``tables/`` and ``figures/``, where None is all.
    """

    standings: Standings
    notices: Sequence[str]
    findings: Sequence[str]
    printed: Sequence[ReportTable]
    sections: Sequence[Section]
    introduction: str = ""
    for_paper: Sequence[Exhibit] = ()
    filed: Sequence[Exhibit] | None = None

    def exhibits(self) -> Iterator[Exhibit]:
        for section in self.sections:
            for part in section.parts:
                yield from part.exhibits if isinstance(part, Group) else ()


def gather(standings: Standings, looks: Looks, *, is_brief: bool) -> Report:
    datasets = Section("Datasets", [Group([summary_tables.dataset_table(standings.results)])])
    if not standings.datasets:
        return Report(standings, notices(standings), [], [], [datasets])
    warnings = notices(standings)
    if entrant := entrant_in(standings):
        order = (standings.sign * standings.ranked(None).mean()).sort_values(kind="stable").index
        others = (method for method in standings.entered_methods if method not in order)
        standings = replace(
            standings, entered_methods=(*order, *others), wanted_control=standings.control
        )
    everyone, costs = standings.by(DEFAULT_CRITERION), cost_plots(standings, looks)
    field = entrant.field if entrant else standings
    summary, effects = summary_tables.summary_table(standings), effect_exhibits(field, looks)
    asked = [
        *sweep_exhibits(variants_in(standings), looks),
        *figures.scenario_maps(standings, looks),
        *reliability_plots(standings, looks),
    ]
    own = [*_further_means(standings), *choice_tables(standings.results)]
    opening = [Group([summary, *own]), *_plots_first(asked)]
    sections = [Section("Time", [Group([time_table(everyone), *costs * is_brief])]), datasets]
    if is_brief:
        opening.append(Group([mean_table(standings, None, PAPER_CRITERIA, "means")], "folded"))
    else:
        if len(standings.methods) > 1:
            opening.insert(1, Group([summary_tables.head_to_head_table(standings)]))
        opening.append(Group(summary_tables.decision_tables(everyone), "folded"))
        ranks = [*_leaderboard(standings, costs), *_figures(standings, looks)]
        sections = [*ranks, _tables(standings), _robustness(standings), *sections]
    sections = [Section("Effects", _plots_first(effects))] * bool(effects) + sections
    shift = [*estimate_exhibits(standings, looks), *shuffling_tables(standings)]
    on_new_rows = [Section("Shift", [Group(shift)], "On new rows")] * bool(shift)
    foreseen = [each for each in shift[:1] if isinstance(each, ReportTable)]
    filed = [summary, *asked, *shift] if is_brief else None
    asked = [each for each in asked if isinstance(each, Plot)]
    if entrant is None:
        sections = [Section("Findings", opening), *on_new_rows, *sections]
        for_paper = [summary, *own, *effects, *asked, *shift] * is_brief
        if len(standings.scenarios) > _MOST_PRINTED:
            summary = summary_tables.leaderboard_table(standings)
        return Report(
            standings,
            warnings,
            findings(standings),
            [summary, *foreseen, *own],
            sections,
            "",
            for_paper,
            filed,
        )

    tables = standing_tables(entrant)
    plots = [figures.standing_diagram(field, looks)] if len(field.datasets) > 1 else []
    own_costs = costs[:1] if len(comparable_seconds(standings)) > 1 else []
    sections = [
        Section("Standing", [Group([*tables, *plots])], f"Where {field.control} stands"),
        *on_new_rows,
        Section("Scenarios", [*findings(standings, whole=False), *opening]),
        *sections,
    ]
    # Its ranks and tests would be among other methods than those of the table of standing.
    means = replace(
        summary,
        columns=[summary.columns[0], *summary.columns[1::3]],
        caption=f"Means over {extent(standings)}; the best is bold.{seeds_caption(standings)}",
    )
    printed = [each for each in [*tables, *foreseen, *own] if each.name != "by_dataset"]
    for_paper = [*tables, means, *own, *plots, *effects, *asked, *shift, *own_costs]
    return Report(
        standings, warnings, standing_findings(entrant), printed, sections, "", for_paper, filed
    )


def sweep_report(studies: Mapping[Any, Standings], looks: Looks) -> Report | None:
    """Of several studies, each under its swept keys and values. None if no key is a number."""
    points = [
        Point(standings, method, method, dict(values))
        for values, standings in studies.items()
        for method in standings.methods
    ]
    numeric = {key for values in studies for key, value in values if not isinstance(value, str)}
    if not (exhibits := sweep_exhibits(points, looks, numeric)):
        return None
    warnings = list(dict.fromkeys(text for each in studies.values() for text in notices(each)))
    tables = [each for each in exhibits if isinstance(each, ReportTable)]
    section = Section(
        "Sweep",
        ["Each value's own study is in a folder beside this page.", *_plots_first(exhibits)],
    )
    return Report(points[0].standings, warnings, [], tables, [section])


def _plots_first(exhibits: Sequence[Exhibit]) -> list[Group]:
    plots = [each for each in exhibits if isinstance(each, Plot)]
    return [Group(plots), Group([each for each in exhibits if each not in plots], "folded")]


def _further_means(standings: Standings) -> list[ReportTable]:
    """On the criteria that a study of the user's own method has asked for."""
    names = [each.criterion for each in _requested(standings) if each.criterion != ESTIMATE_ERROR]
    is_wanted = names[1:] and users_methods(standings.results)
    return [mean_table(standings, None, names, "criteria")] if is_wanted else []


def _requested(standings: Standings) -> list[Standings]:
    """By the heading criterion, and by each other that was asked for and that some method has."""
    run = standings.results
    names = dict.fromkeys([standings.criterion, *run.view.criteria])
    return [each for each in map(standings.by, filter(standings.has, names)) if each.datasets]


def _leaderboard(standings: Standings, costs: Sequence[Plot]) -> list[Section]:
    if len(standings.methods) < 2:
        return []
    board, chances = summary_tables.leaderboard_table, summary_tables.chance_tables(standings)
    overall: list[Exhibit] = [board(standings), *costs, *chances]
    each = [board(by, scenario) for by in _requested(standings) for scenario in standings.scenarios]
    return [Section("Leaderboard", [Group(overall), Group(each, "folded")])]


def _figures(standings: Standings, looks: Looks) -> list[Section]:
    everyone, scenarios = standings.by(DEFAULT_CRITERION), standings.scenarios
    if len(everyone.methods) < 2:
        return []
    plots = [figures.radar(everyone, scenario, looks) for scenario in scenarios]
    for each in _requested(standings):
        if len(each.datasets) > 1 and len(each.methods) > 1:
            plots += [figures.difference_diagram(each, scenario, looks) for scenario in scenarios]
    parts: list[str | Group] = ["Each is in figures/ as PDF and PNG.", Group(plots, "gallery")]
    return [Section("Figures", parts)]


def _tables(standings: Standings) -> Section:
    run, scenarios = standings.results, standings.scenarios
    further = [c for c in run.criteria if c not in PAPER_CRITERIA and standings.by(c).datasets]
    ranks = [rank_table(standings, s, PAPER_CRITERIA, "ranks") for s in scenarios]
    means = [mean_table(standings, s, PAPER_CRITERIA, "means") for s in scenarios]
    if further:
        aside = ", further criteria"
        ranks += [rank_table(standings, s, further, "further_ranks", aside) for s in scenarios]
        means += [mean_table(standings, s, further, "further_means", aside) for s in scenarios]
    requested = [by.criterion for by in _requested(standings) if by.criterion != DEFAULT_CRITERION]
    subjects = [(f"values_{name}", phrase(name, capital=True), (name,)) for name in requested]
    values = [
        value_table(standings, scenario, criteria, subject, title)
        for scenario in scenarios
        for subject, title, criteria in (*subjects, *_VALUE_TABLES)
    ]
    guide = (
        "Each is in tables/ as CSV, Markdown and LaTeX. Click a column’s heading to sort by it. "
        "FDR and FNR are the false discovery and false negative rates. Rank 1 is the best."
    )
    return Section("Tables", [guide, Group(ranks), Group([*means, *values], "folded")])


def _robustness(standings: Standings) -> Section:
    everyone, scenarios = standings.by(DEFAULT_CRITERION), standings.scenarios
    parts: list[str | Group] = [
        Group([summary_tables.win_table(standings)] if len(standings.methods) > 1 else []),
        Group([deviation_table(standings, s) for s in scenarios], "folded"),
    ]
    if (unrelated := everyone.one_per_family) is not everyone:
        left_out = [name for name in everyone.datasets if name not in unrelated.datasets]
        aside = ", one dataset per family"
        tables = [
            rank_table(unrelated, s, PAPER_CRITERIA, "family_ranks", aside) for s in scenarios
        ]
        parts += [
            "The tests assume independent datasets, which samples of one collection are not. These "
            f"tables keep the first of each family and leave out {listing(left_out)}.",
            Group(tables, "folded"),
        ]
    return Section("Robustness", parts)
