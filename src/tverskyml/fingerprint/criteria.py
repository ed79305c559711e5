"""What makes two criteria the same."""

from collections.abc import Iterable
from typing import Any

from tverskyml._util.digest import digest
from tverskyml._util.errors import UserError
from tverskyml.fingerprint.essence import Essence
from tverskyml.fingerprint.sources import files_digest
from tverskyml.metrics.criterion import BUILT_IN, Criterion
from tverskyml.results.schema import DECISIONS, KEY, SECONDS, Measure


def measured(criteria: Iterable[Criterion]) -> list[tuple[Criterion, Measure]]:
    """Each criterion with the record that results keep of it."""
    pairs = []
    for criterion in criteria:
        if criterion.name in (*KEY, *SECONDS, *DECISIONS):
            raise UserError(f"{criterion.name!r} is a column of the scores. Rename the criterion.")
        code = None if criterion.name in BUILT_IN else _digest(criterion.function)
        pairs.append((criterion, Measure(criterion.needs, criterion.greater_is_better, code)))
    return pairs


def _digest(function: Any) -> str:
    essence = Essence(function)
    files = essence.code().files(by_strings=True)
    return (digest(essence.digest, files_digest(files)) if files else essence.digest)[:12]
