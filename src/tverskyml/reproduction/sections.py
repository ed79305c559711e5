"""A study's report, with the paper's and the slides' sections where the run bears on them."""

from dataclasses import replace

from tverskyml.analysis.standings import Standings, analyse
from tverskyml.report.contents import Group, Report, Section, gather
from tverskyml.report.names import display_names, displayed
from tverskyml.report.page import render
from tverskyml.report.plot import Looks, assign_looks
from tverskyml.report.table import ReportTable
from tverskyml.reproduction import claim_tables, slides
from tverskyml.reproduction.chord import chord_figure
from tverskyml.reproduction.claims import judge, tally
from tverskyml.reproduction.departures import departures
from tverskyml.reproduction.numbering import numbered
from tverskyml.reproduction.paper import KNOWN_METHODS, bears_on_paper
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import DEFAULT_CRITERION

_PACKAGE = "tverskyml.reproduction"
_INTRODUCTION = (
    "“The paper” is Trajdos and Kurzynski, Pattern Analysis and Applications 22:389–416, 2019, "
    "and “proposed” is its method."
)


def full_report(results: PlainResults) -> Report:
    looks = assign_looks(results.methods, KNOWN_METHODS)
    shown = {name: looks[method] for method, name in display_names(results).items()}
    report = gather(analyse(displayed(results)), shown)
    # The paper's and the slides' sections keep the names that their texts use.
    standings = analyse(results).by(DEFAULT_CRITERION)
    if standings.datasets and bears_on_paper(results):
        report = _with_paper(report, standings, looks)
    if standings.datasets and results.view.name == "slides":
        report = _with_slides(report, standings, looks)
    return numbered(report, in_titles=bears_on_paper(results))


def _with_paper(report: Report, standings: Standings, looks: Looks) -> Report:
    verdicts = judge(standings)
    retested = (
        [] if standings.one_per_family is standings else judge(standings, one_per_family=True)
    )
    claims = render(
        _PACKAGE,
        "claims.html",
        verdicts=verdicts,
        retested=retested,
        rules=claim_tables.RULES,
        evidence_table=claim_tables.evidence_table,
    )
    table = Group([claim_tables.claims_table(verdicts, retested)], "unseen")
    differences = render(
        _PACKAGE,
        "departures.html",
        departures=departures(standings.results),
        datasets=standings.results.datasets,
    )
    first, *middle, last = report.sections
    chord = Group([chord_figure(looks)], "gallery")
    middle = [replace(s, parts=[*s.parts, chord]) if s.link == "Figures" else s for s in middle]
    claimed = Section("Claims", "The paper’s claims", [claims, table])
    # A study with another control is about that method first.
    if standings.control == "proposed":
        middle, findings = [claimed, *middle], [*tally(verdicts), *report.findings]
    else:
        middle, findings = [*middle, claimed], [*report.findings, *tally(verdicts)]
    departed = Section("Departures", "Departures from the paper", [differences])
    sections = [first, *middle, departed, last]
    return replace(report, sections=sections, findings=findings, introduction=_INTRODUCTION)


def _with_slides(report: Report, standings: Standings, looks: Looks) -> Report:
    exhibits = slides.slide_exhibits(standings, looks)
    first, *others = report.sections
    section = Section(
        "Slides", "The slides on label dependence", [slides.INTRODUCTION, Group(exhibits)]
    )
    return replace(
        report,
        findings=slides.slide_findings(standings),
        printed=[each for each in exhibits if isinstance(each, ReportTable)],
        sections=[
            replace(first, parts=[]),
            section,
            Section("Summary", "Summary", first.parts),
            *others,
        ],
    )
