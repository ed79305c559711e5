"""Computes what a study's folder lacks, and writes the folder's three files."""

import sys
import time
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from tverskyml.benchmark import provenance
from tverskyml.benchmark.folder import publish, save_traceback
from tverskyml.benchmark.inputs import Inputs, load_inputs, missing_notice
from tverskyml.benchmark.local import run_locally
from tverskyml.benchmark.planning import list_entries, pack_tasks, task_cost
from tverskyml.benchmark.splits import Folds
from tverskyml.benchmark.store import load_result, save_result
from tverskyml.benchmark.study import Study
from tverskyml.benchmark.tasks import Entry, Failure, Outcome, Result, Task


def prepare(study: Study, config_dir: Path | None) -> tuple[Inputs, float]:
    """The study's data and the seconds that loading took. Says at once what is missing."""
    started = time.perf_counter()
    inputs = load_inputs(study.config, config_dir)
    if inputs.missing:
        print(missing_notice(inputs), flush=True)
    return inputs, time.perf_counter() - started


def run_study(study: Study, inputs: Inputs, *, command: str, load_seconds: float) -> dict[str, Any]:
    """Run the study in a folder that the caller has claimed, and return its provenance."""
    started = time.perf_counter()
    record = provenance.origin(command, inputs)
    entries = list_entries(study, inputs.folds)
    results = {_slot(e): result for e in entries if (result := load_result(study.output, e))}
    reused = len(results)
    missing = [entry for entry in entries if _slot(entry) not in results]
    print(f"{len(entries)} results: {reused} stored, {len(missing)} to compute.", flush=True)
    planned = time.perf_counter()

    computed, failures = _compute(study, inputs.folds, missing) if missing else ([], [])
    results |= {_slot(result.entry): result for result in computed}

    record["seconds"] = {
        "load": round(load_seconds, 2),
        "plan": round(planned - started, 2),
        "fit and predict": round(time.perf_counter() - planned, 2),
    }
    finished = [results[_slot(entry)] for entry in entries if _slot(entry) in results]
    record["work"] = provenance.effort(finished, reused)
    record["failures"] = failures
    config = {**study.config, "datasets": list(inputs.folds), "dataset_files": inputs.files}
    rows = [{**result.entry.identity(), **result.scores} for result in finished]
    publish(study.output, config, rows, record)
    return record


def _slot(entry: Entry) -> tuple[str, str]:
    """Two methods with one config share a key, but each has its own row."""
    return entry.key, entry.method.name


def _compute(
    study: Study, data: Mapping[str, Folds], entries: Sequence[Entry]
) -> tuple[list[Result], list[dict[str, Any]]]:
    """Store each result and report each failure as it arrives."""
    results: list[Result] = []
    failures: list[dict[str, Any]] = []
    tasks = pack_tasks(study, data, entries)
    cost = {(task.dataset, task.fold): task_cost(task, data) for task in tasks}
    awaited = Counter((entry.dataset, entry.fold) for entry in entries)
    progress = tqdm(
        total=sum(cost.values()),
        bar_format="{percentage:3.0f}%|{bar}| {desc}, {elapsed} gone, about {remaining} left",
        desc=f"0/{len(entries)}",
        mininterval=0.1 if sys.stderr.isatty() else 30,
        miniters=0,
        smoothing=0,
    )
    with progress, closing(_launch(study, data, tasks)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                settled = outcome.entries
                failures += _report(study, outcome)
            else:
                settled = (outcome.entry,)
                save_result(study.output, outcome)
                results.append(outcome)
            fold = settled[0].dataset, settled[0].fold
            awaited[fold] -= len(settled)
            if not awaited[fold]:  # its outcomes come at once; the first alone would skew the rate
                done = len(results) + len(failures)
                progress.set_description_str(f"{done}/{len(entries)}", refresh=False)
                progress.update(cost[fold])
    return results, failures


def _launch(
    study: Study, data: Mapping[str, Folds], tasks: Sequence[Task]
) -> Generator[Outcome, None, None]:
    if study.config["launcher"]["kind"] == "dask":
        from tverskyml.benchmark.cluster import run_on_cluster

        return run_on_cluster(tasks, data, study)
    return run_locally(tasks, data, study.config["n_jobs"])


def _report(study: Study, failure: Failure) -> list[dict[str, Any]]:
    """Tell the user, and return the failure's records for the provenance."""
    path = save_traceback(study.output, failure)
    first = failure.entries[0]
    tqdm.write(
        f"FAILED {first.method.name} on {first.dataset}, fold {first.fold}: {failure.error} "
        f"(traceback in {study.output / path})",
        file=sys.stderr,
    )
    return [
        {**entry.identity(), "error": failure.error, "traceback": path} for entry in failure.entries
    ]
