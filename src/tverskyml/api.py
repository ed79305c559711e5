"""Studies from Python."""

import shutil
import tempfile
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tverskyml._words import listing
from tverskyml.metrics import Criterion
from tverskyml.results import Results
from tverskyml.results.folder import find_folder, read_folder
from tverskyml.results.ownership import claim
from tverskyml.results.store import Store


def run_study(
    datasets: Sequence[str | Path] | Mapping[str, Any] | None = None,
    methods: Sequence[str] | Mapping[str, Any] | None = None,
    *,
    scenarios: Iterable[Sequence[float]] | None = None,
    criteria: Sequence[str | Criterion] | None = None,
    cv: Any = None,
    seed: int | None = None,
    against: str | Path | Results | None = None,
    output: str | Path | None = None,
    n_jobs: int | None = None,
    label_scores: bool | None = None,
    timeout: float | None = None,
    config_dir: str | Path | None = None,
    overrides: Sequence[str] = (),
) -> Results:
    """Fit every method on every fold, as ``tverskyml run`` does.

    An argument left as None takes its value from ``against``, or else from the paper's study.

    Args:
        datasets: names or paths; or by name, a ``Dataset`` or a pair (X, Y).
        methods: names of configs; or by name, an estimator, a config's name or a config.
        scenarios: pairs (gamma, delta).
        criteria: built-in names and ``Criterion`` objects, added to the paper's 11.
        cv: a number of folds, or a scikit-learn splitter.
        against: a recorded study's name, a folder or ``Results``, whose methods join without a fit.
        output: the result folder, from which a later call resumes. None keeps nothing on disk.
        n_jobs: worker processes. -1 is one for each core, and None runs in this process.
        label_scores: keep each label's score, for criteria that are added later.
        timeout: the seconds that a method may take on a fold.
        config_dir: a folder of your own configs.
        overrides: any other setting, as on the command line: ``["base=logistic"]``.
    """
    from tverskyml.benchmark.runner import run
    from tverskyml.config.request import from_python

    plan = from_python(
        [overrides] if isinstance(overrides, str) else overrides,
        None if config_dir is None else Path(config_dir).expanduser(),
        datasets=datasets,
        methods=methods,
        scenarios=scenarios,
        criteria=criteria,
        cv=cv,
        rivals=against,
        name="study" if output is None else Path(output).name or "study",
        output=None if output is None else str(output),
        seed=seed,
        n_jobs=1 if n_jobs is None else n_jobs,
        label_scores=label_scores,
        timeout=timeout,
    )
    study = plan.study()
    if study.missing:
        warnings.warn(f"Left out, as they cannot be had: {listing(study.missing)}.", stacklevel=2)
    folder = Path(tempfile.mkdtemp(prefix="tverskyml-")) if output is None else plan.output
    store = Store(folder.resolve())
    if output is None:  # it lasts for as long as any results refer to it
        weakref.finalize(store, shutil.rmtree, store.folder, ignore_errors=True)
    with claim(store.folder):
        return run(study, store, command="run_study(…)", say=lambda text: None)


def load_results(source: str | Path) -> Results:
    """Open a result folder, or a recorded study by its name, such as ``"paper"``."""
    return read_folder(find_folder(source))
