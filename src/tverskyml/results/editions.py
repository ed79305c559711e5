"""What the records that ship with the package say of some results that use one."""

from collections.abc import Iterator

from tverskyml._util.words import listing
from tverskyml.results.folder import read_folder
from tverskyml.results.records import shipped_editions
from tverskyml.results.results import Results
from tverskyml.results.schema import DEFAULT_CRITERION, KEY

_NOISE = 0.001  # of a dataset's mean loss, which another machine's rounding moves less


def notes_on_later_editions(rivals: Results) -> Iterator[str]:
    """Which recorded methods have had other results since. A change of code alone is no news."""
    for record in rivals.provenance.records:
        editions = shipped_editions(record.name)
        if record.refitted or record.edition >= max(editions, default=0):
            continue
        latest = read_folder(editions[max(editions)])
        then, now = (each.scores.set_index(KEY)[DEFAULT_CRITERION] for each in (rivals, latest))
        moves = (now - then).groupby(["method", "dataset"]).mean().abs().groupby("method").max()
        if changed := [name for name in record.methods if moves.get(name, 0) > _NOISE]:
            yield (
                f"The results of {listing(changed, 4)} have changed since {record}, whose scores "
                f"are used here. For today's, give against={latest.provenance.records[0]}."
            )


def shuffled_twin(results: Results) -> Results | None:
    """The record ``NAME_shuffled``, for results that have their rivals from the record ``NAME``."""
    for record in results.provenance.records:
        twin = shipped_editions(f"{record.name}_shuffled").get(record.edition)
        if twin and not record.refitted:
            return read_folder(twin)
    return None
