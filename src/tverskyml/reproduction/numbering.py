"""The paper's numbers for its tables and figures."""

from dataclasses import replace

from tverskyml.report.contents import Exhibit, Group, Report
from tverskyml.report.names import stem
from tverskyml.reproduction.paper import PAPER_SCENARIOS

# Subject: the kind, the first scenario's number, and how much higher each later one's is.
_SERIES = {
    "ranks": ("table", 3, 1),
    "example": ("table", 7, 3),
    "macro": ("table", 8, 3),
    "micro": ("table", 9, 3),
    "radar": ("figure", 4, 1),
}
_NUMBERS = {
    "chord": ("figure", 1),
    "datasets": ("table", 2),
    **{
        stem(subject, scenario): (kind, first + step * at)
        for subject, (kind, first, step) in _SERIES.items()
        for at, scenario in enumerate(PAPER_SCENARIOS)
    },
}


def numbered(report: Report, *, in_titles: bool) -> Report:
    """Files always carry the numbers, so that a script finds them whichever methods ran."""

    def number(exhibit: Exhibit) -> Exhibit:
        if exhibit.name not in _NUMBERS:
            return exhibit
        kind, count = _NUMBERS[exhibit.name]
        shown = f"{kind.capitalize()} {count}" if in_titles else ""
        return replace(exhibit, name=f"{kind}_{count:02}_{exhibit.name}", number=shown)

    def part(each: str | Group) -> str | Group:
        if isinstance(each, str):
            return each
        return replace(each, exhibits=list(map(number, each.exhibits)))

    sections = [replace(each, parts=list(map(part, each.parts))) for each in report.sections]
    return replace(report, sections=sections)
