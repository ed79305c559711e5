"""Which stored results still hold: those whose code is the code that a fit would use now."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

from tverskyml._util.digest import digest
from tverskyml.metrics.criterion import ESTIMATE
from tverskyml.results.compatibility import code_changes
from tverskyml.results.schema import RowKey
from tverskyml.results.store import Store, StoredTask
from tverskyml.study.fingerprints.loading import loaded_digest
from tverskyml.study.fingerprints.sources import file_digest
from tverskyml.study.methods import IN_A_WORKER
from tverskyml.study.study import Study
from tverskyml.study.tasks import Entry, Success

_FROM_ENTRY = 24  # of a key's 32 digits


def task_key(success: Success) -> str:
    """It starts as its entry's key does, and ends with a digest of the code that it came from."""
    origin = digest(success.usage.get("versions"), success.usage.get("memory"))
    return success.entry.key[:_FROM_ENTRY] + origin[: 32 - _FROM_ENTRY]


def stored_tasks(
    study: Study, store: Store, entries: Iterable[Entry]
) -> Iterator[tuple[Entry, StoredTask | None]]:
    """Each entry, with the task that serves it if there is one."""
    methods = {method.name: method for method in study.fitted}
    runs_here = study.launcher.runs_here(study.timeout)
    changes: dict[str, list[str]] = {}  # most tasks of a method share their versions
    keys = defaultdict(list)
    for key in store.list_keys():
        keys[key[:_FROM_ENTRY]].append(key)

    def holds(task: StoredTask, name: str) -> bool:
        if (code := digest(task.versions, name)) not in changes:
            changes[code] = methods[name].code.changes(task.versions, as_loaded=runs_here)
        # Workers start afresh from the files, so among them this process's values play no part.
        among_workers = task.memory.startswith(IN_A_WORKER) and not runs_here
        has_values = among_workers or task.memory.removeprefix(IN_A_WORKER) == methods[name].memory
        return has_values and not changes[code]

    def is_whole(task: StoredTask) -> bool:
        if study.asks_for_estimates and ESTIMATE not in task.scores:
            return False
        if not study.keeps_label_scores or (name := task.label_scores) == "":
            return True
        return name is not None and store.load_label_scores(name) is not None

    for entry in entries:
        tasks = filter(None, map(store.load, keys[entry.key[:_FROM_ENTRY]]))
        yield entry, next((t for t in tasks if holds(t, entry.method) and is_whole(t)), None)


def versions_of(stored: Mapping[RowKey, StoredTask], method: str) -> list[dict[str, str]]:
    """The distinct versions of the code behind a method's tasks."""
    found = (task.versions for row, task in stored.items() if row.method == method)
    return list(map(dict, dict.fromkeys(tuple(each.items()) for each in found)))


def edits_during_run(stored: Mapping[RowKey, StoredTask]) -> Iterator[str]:
    for method in dict.fromkeys(row.method for row in stored):
        pairs = combinations(versions_of(stored, method), 2)
        if edits := [edit for pair in pairs for edit in code_changes(*pair)]:
            yield (
                f"The code of {method} changed during the run: {edits[0]}. Run the same command to "
                "bring all its scores up to date."
            )


def unloaded_edits(study: Study) -> Iterator[str]:
    paths = {path for each in study.fitted for path in each.code.files(by_strings=True).values()}
    for path in sorted(paths):
        if loaded_digest(path) != file_digest(path):
            yield (
                f"{path} is not the version that this process has loaded. Fits in this process use "
                "the old one, and workers the new. Save it, then reload it or restart Python."
            )
