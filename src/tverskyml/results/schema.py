"""What results are made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tverskyml._util.errors import UserError
from tverskyml.metrics.criterion import ESTIMATE, PAPER_CRITERIA
from tverskyml.metrics.loss import TverskyLoss

FORMAT_VERSION = 4

# The columns of scores.csv: REQUIRED, any further criteria, those OPTIONAL that apply, and seed.
FOLD_KEY = ["dataset", "fold", "gamma", "delta", "method"]
KEY = [*FOLD_KEY, "seed"]
SECONDS = ["fit_seconds", "predict_seconds"]
REQUIRED = [*FOLD_KEY, *PAPER_CRITERIA, *SECONDS]
DECISIONS = ["expected_loss", "proved_optimal"]
USAGE = ["cpu_seconds", "peak_megabytes"]
OPTIONAL = [ESTIMATE, *DECISIONS, *USAGE]

DEFAULT_CRITERION = "ex_tversky"


class RowKey(NamedTuple):
    """Names a row of scores. ``seed`` counts a method's fits of one fold, from 0."""

    dataset: str
    fold: int
    gamma: float
    delta: float
    method: str
    seed: int = 0


class Scenario(NamedTuple):
    gamma: float
    delta: float

    def __str__(self) -> str:
        return f"({self.gamma:.15g}, {self.delta:.15g})"


def as_scenarios(pairs: Any) -> tuple[Scenario, ...]:
    try:
        scenarios = [Scenario(**vars(TverskyLoss(*pair))) for pair in pairs]
    except UserError as error:
        raise UserError(f"scenarios: {error}") from None
    except TypeError:
        scenarios = []
    if not scenarios:
        raise UserError(
            f"scenarios must be a list of [gamma,delta] pairs such as [[2,1]], but found {pairs!r}."
        )
    return tuple(scenarios)


@dataclass(frozen=True)
class Measure:
    """A criterion without its function.

    Of a user's, ``code`` is a digest of the function, and ``reads`` of the files and values that
    it reads. Formats 1 and 2 lack the second. ``rule`` is set where a built-in name has had
    another.
    """

    needs: str = "labels"
    greater_is_better: bool = False
    code: str | None = None
    reads: str | None = None
    rule: str | None = None


PAPER_MEASURES = dict.fromkeys(PAPER_CRITERIA, Measure())


@dataclass(frozen=True)
class Definition:
    """What a method's name stands for. A field is None where it is not known.

    Attributes:
        config: the config that it was built from.
        parameters: its class and all its parameters.
        code: a digest of the user's own code in it.
        versions: the code that its scores came from, as in fingerprints/code.py.
        variant_of, varied: in a sweep, the method that it varies, and its value for each key.
        machines: where it was timed, if that is not the results' own hardware alone.
        partial: whether it was meant to leave out some datasets or folds, which are then no gaps.
    """

    config: Mapping[str, Any] | None = None
    parameters: Mapping[str, Any] | None = None
    code: str | None = None
    variant_of: str | None = None
    varied: Mapping[str, Any] = field(default_factory=dict)
    machines: list[Mapping[str, Any]] | None = None
    versions: Mapping[str, str] | None = None
    partial: bool | None = None


def grids_in(parameters: Mapping[str, Any]) -> list[dict[str, Any]]:
    """What a search with these parameters tries."""
    grids = parameters.get("param_grid") or parameters.get("param_distributions") or []
    return [
        grid for grid in (grids if isinstance(grids, list) else [grids]) if isinstance(grid, dict)
    ]


@dataclass(frozen=True)
class View:
    """How results are shown unless a report is told otherwise.

    ``criterion`` heads the report, and each of ``criteria`` gets tables and diagrams as well.
    Two values that differ by less than ``rope`` are equivalent.
    """

    name: str = "study"
    control: str | None = None
    criterion: str = DEFAULT_CRITERION
    criteria: tuple[str, ...] = ()
    alpha: float = 0.05
    rope: float = 0.01
    display_names: Mapping[str, str] = field(default_factory=dict)
