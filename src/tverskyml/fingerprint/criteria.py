"""What makes two criteria the same."""

from collections.abc import Iterable
from dataclasses import replace

from tverskyml._util.digest import digest
from tverskyml._util.errors import UserError
from tverskyml.fingerprint.essence import Essence, LiveEssence
from tverskyml.fingerprint.sources import files_digest
from tverskyml.metrics.criterion import BUILT_IN, Criterion
from tverskyml.results.schema import DECISIONS, KEY, SECONDS, Measure


def measured(criteria: Iterable[Criterion]) -> list[tuple[Criterion, Measure]]:
    """Each criterion with the record that results keep of it."""
    pairs = []
    for criterion in criteria:
        if criterion.name in (*KEY, *SECONDS, *DECISIONS):
            raise UserError(f"{criterion.name!r} is a column of the scores. Rename the criterion.")
        measure = Measure(criterion.needs, criterion.greater_is_better)
        if criterion.name not in BUILT_IN:
            live = LiveEssence(criterion.function)
            files = live.code().files(by_strings=True)
            reads = digest(live.digest, live.memory, files_digest(files))[:12] if files else None
            measure = replace(measure, code=Essence(criterion.function).digest[:12], reads=reads)
        pairs.append((criterion, measure))
    return pairs
