"""What the report calls the criteria, the scenarios and the paper's artefacts."""

from collections.abc import Iterable
from typing import NamedTuple


class Scenario(NamedTuple):
    gamma: float
    delta: float

    def __str__(self) -> str:
        return f"({self.gamma:.15g}, {self.delta:.15g})"


PAPER_SCENARIOS = (Scenario(1, 1), Scenario(10, 10), Scenario(10, 1), Scenario(1, 10))
PAPER_METHODS = ("proposed", "dembczynski", "jansche", "pillai", "ssvm", "br")

# A column of scores.csv -> its average, if it has one, and its measure.
CRITERIA = {
    "hamming": ("", "Hamming"),
    "zero_one": ("", "Zero-one"),
    **{
        f"{prefix}_{measure.lower()}": (average, measure)
        for prefix, average in {"ex": "Example", "ma": "Macro", "mi": "Micro"}.items()
        for measure in ("FDR", "FNR", "Tversky")
    },
}
HEADLINE = "ex_tversky"


def criterion_name(column: str) -> str:
    return " ".join(CRITERIA[column]).strip()


def artefact(
    kind: str, subject: str, scenario: Scenario, first: int | None = None, step: int = 1
) -> tuple[str, str]:
    """A scenario's table or figure: its file name, and its number in the paper if it has one.

    The paper numbers the first scenario's ``first``, and each later one's ``step`` higher.
    """
    name = f"{subject}_g{scenario.gamma:.15g}_d{scenario.delta:.15g}"
    if first is None or scenario not in PAPER_SCENARIOS:
        return name, ""
    number = first + step * PAPER_SCENARIOS.index(scenario)
    return f"{kind}_{number:02}_{name}", f"{kind.capitalize()} {number}"


def listing(items: Iterable[object]) -> str:
    """``a, b and c``, or ``none``."""
    *most, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(most)} and {last}" if most else last


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
