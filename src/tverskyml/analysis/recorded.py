"""Set a run's scores beside recorded ones."""

from pathlib import Path
from typing import Any

from tverskyml.analysis.names import CRITERIA, Scenario, counted, listing
from tverskyml.analysis.results import KEY, Results, load_results

_SETTINGS = ("cv", "seed", "base")


def compare_with_recorded(folder: Path, recorded_folder: Path) -> str:
    """A sentence with the largest difference among the scores whose settings match.

    They match where cv, seed, base, the dataset's checksum and the method's config are equal.
    """
    run, recorded = load_results(folder), load_results(recorded_folder)
    if differing := [key for key in _SETTINGS if run.config.get(key) != recorded.config.get(key)]:
        return f"Not compared with the recorded results, which differ in {listing(differing)}."
    datasets = [d for d in run.datasets if _same(_data(run, d), _data(recorded, d))]
    methods = [m for m in run.methods if _same(_method(run, m), _method(recorded, m))]
    ours = run.scores[run.scores["dataset"].isin(datasets) & run.scores["method"].isin(methods)]
    ours, theirs = ours.set_index(KEY).align(recorded.scores.set_index(KEY), join="inner", axis=0)
    if ours.empty:
        return (
            "Not compared with the recorded results, which have no score for the same dataset, "
            "method and scenario."
        )
    differences = (ours[list(CRITERIA)] - theirs[list(CRITERIA)]).abs().stack()
    text = (
        f"Compared with the recorded results on {len(ours)} of this run's "
        f"{counted(len(run.scores), 'row')} of scores: the largest difference is "
        f"{differences.max():.3g}"
    )
    if differences.max() == 0:
        return f"{text}."
    dataset, fold, gamma, delta, method, criterion = differences.idxmax()
    scenario = Scenario(gamma, delta)
    return f"{text} ({criterion} of {method} on {dataset}, fold {fold:g}, at {scenario})."


def _data(results: Results, dataset: str) -> tuple[str, int] | None:
    facts = results.facts(dataset)
    return (facts["checksum"], facts.get("folds", 0)) if "checksum" in facts else None


def _method(results: Results, method: str) -> Any:
    return results.config.get("method_configs", {}).get(method)


def _same(ours: object, theirs: object) -> bool:
    return ours is not None and ours == theirs
