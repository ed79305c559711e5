"""From settings to a study: first all that can be checked without data, then the data."""

import socket
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tverskyml._util.digest import digest
from tverskyml._util.errors import UserError, chosen, suggestion
from tverskyml._util.words import listing
from tverskyml.datasets import Dataset
from tverskyml.datasets.folds import Folds
from tverskyml.metrics.criterion import BUILT_IN, ESTIMATE_ERROR, Criterion, as_criteria
from tverskyml.results.compatibility import check_datasets, check_methods
from tverskyml.results.editions import notes_on_later_editions
from tverskyml.results.folder import read_folder
from tverskyml.results.merging import part
from tverskyml.results.provenance import Record
from tverskyml.results.records import find_folder, refit_advice
from tverskyml.results.results import Results
from tverskyml.results.schema import DEFAULT_CRITERION, Definition, View, as_scenarios
from tverskyml.study.config.groups import Groups
from tverskyml.study.config.inputs import check_names, load_inputs
from tverskyml.study.config.settings import Settings, Values, check_distinct, checked
from tverskyml.study.config.targets import build_criterion, build_method
from tverskyml.study.fingerprints.code import Code
from tverskyml.study.fingerprints.essence import measured
from tverskyml.study.launchers.launcher import Launcher
from tverskyml.study.methods import Method
from tverskyml.study.outside import OutsidePredictions
from tverskyml.study.study import Study

_AGAINST = "this run and the one that it is against"
_SHOWN = ("control", "criterion", "alpha", "rope", "display_names")


@dataclass(frozen=True)
class Objects:
    """What Python passed in place of a name in the settings."""

    datasets: Mapping[str, Dataset | str] = field(default_factory=dict)
    methods: Mapping[str, Any] = field(default_factory=dict)
    criteria: Mapping[str, Criterion] = field(default_factory=dict)
    splitter: Any = None
    against: Results | None = None

    def names(self) -> list[str]:
        others = {"cv": self.splitter, "against": self.against}
        named = [*self.datasets, *self.methods, *self.criteria]
        return named + [key for key, value in others.items() if value is not None]


class Plan:
    """Checked settings, with their methods and criteria built."""

    def __init__(
        self, values: Values, groups: Groups, objects: Objects | None = None, command: str = ""
    ) -> None:
        self._command = command
        self._objects = objects = objects or Objects()
        self._config_dir = next(iter(groups.own), None)
        self.settings = settings = checked(values, has_splitter=objects.splitter is not None)
        self.output = Path(settings.output).expanduser()
        self._scenarios = as_scenarios(settings.scenarios)
        check_distinct("scenarios", self._scenarios)
        earlier = rivals_of(values, objects)
        self._rivals = None if settings.refit or not earlier else _joining(earlier, settings)
        self._records = _records_used(self._rivals or earlier, settings) if earlier else ()
        if earlier is not None:
            self._check_earlier(earlier)
        check_names(settings, self._config_dir, objects.datasets)
        self._criteria = self._build_criteria(groups)
        self._rivals_code: dict[str, Code] = {}
        self._methods = self._build_methods()
        self._launcher = self._build_launcher()

    def with_methods(self) -> "Plan":
        """Refuse a plan that has nothing to compare."""
        control = self.settings.control
        everyone = [*self.settings.methods, *(self._rivals.methods if self._rivals else ())]
        if not everyone:
            raise UserError("methods must be a list of at least one name, but found [].")
        if control not in everyone:
            hint = suggestion(str(control), everyone)
            raise UserError(f"control {control!r} is not one of the methods.{hint}")
        display_names = self.settings.display_names
        check_distinct("display_names", (display_names.get(n, n) for n in dict.fromkeys(everyone)))
        return self

    def study(self) -> Study:
        started = time.perf_counter()
        settings, objects = self.settings, self._objects
        inputs = load_inputs(settings, self._config_dir, objects.datasets, objects.splitter)
        self._check_folds(inputs.folds)
        view = View(
            settings.name,
            criteria=tuple(each.name for each in self._criteria),
            **{key: getattr(settings, key) for key in _SHOWN},
        )
        config = {**settings.values, "dataset_files": inputs.files}
        if self._rivals and settings.seeds > 1:
            config["rivals"] = list(self._rivals.methods)  # or a repeat would fit them too
        if names := self._objects.names():
            config["objects"] = names
        return Study(
            data=inputs.folds,
            methods=self._methods,
            scenarios=self._scenarios,
            launcher=self._launcher,
            criteria=self._criteria,
            rivals=self._rivals,
            records=self._records,
            seed=settings.seed,
            seeds=settings.seeds,
            label_scores=settings.label_scores,
            timeout=settings.timeout,
            view=view,
            missing=inputs.missing,
            notes=tuple(self._notes_on_rivals()),
            config=config,
            load_seconds=time.perf_counter() - started,
        )

    def _requested(self) -> list[str]:
        settings = self.settings
        heading = [] if settings.criterion == DEFAULT_CRITERION else [settings.criterion]
        implied = {"rank_loss": settings.rank_loss, ESTIMATE_ERROR: settings.cv.kind == "shift"}
        return [*filter(implied.get, implied), *settings.criteria, *heading]

    def _build_criteria(self, groups: Groups) -> tuple[Criterion, ...]:
        found: list[Criterion | str] = []
        for name in dict.fromkeys(map(str, self._requested())):
            if name in self._objects.criteria:
                found.append(self._objects.criteria[name])
            elif name in self.settings.criterion_configs:
                found.append(build_criterion(name, self.settings.criterion_configs[name]))
            else:
                groups.check("criterion", name, list(BUILT_IN))
                found.append(name)
        criteria = as_criteria(found)
        measured(criteria)  # refuses a name that is taken
        return criteria

    def _build_methods(self) -> tuple[Method | OutsidePredictions, ...]:
        """All but those that the rivals have fitted."""
        settings = self.settings
        recorded = self._rivals.methods if self._rivals else {}
        methods = []
        for name in settings.methods:
            config = settings.method_configs.get(name)
            if name in self._objects.methods:
                method: Any = Method.from_estimator(name, self._objects.methods[name])
            elif name in recorded and _is_settled(recorded[name], config):
                continue  # its library need not even be installed
            elif config is None:
                raise UserError(f"method {name!r} has no config. Run the code that defined it.")
            else:
                method = build_method(name, config)
            if name in recorded:
                check_methods({name: method.definition}, recorded, _AGAINST)
                if isinstance(method, Method):
                    self._rivals_code[name] = method.code
                    continue
            variant = settings.variants.get(name, {})
            methods.append(replace(method, definition=replace(method.definition, **variant)))
        return tuple(methods)

    def _build_launcher(self) -> Launcher:
        launcher, n_jobs = self.settings.launcher, self.settings.n_jobs
        if launcher.kind == "local":
            return Launcher(n_jobs, launcher.backend)
        kind, module = (
            launcher.kind,
            {"dask": "distributed", "slurm": "dask_jobqueue"}[launcher.kind],
        )
        if find_spec(module) is None:
            raise UserError(f"launcher={kind} needs {module}: pip install 'tverskyml[{kind}]'.")
        from tverskyml.study.launchers import schedulers
        from tverskyml.study.launchers.dask import DaskCluster

        scheduler: Any
        if kind == "slurm":
            folder = self.output.resolve() / "slurm"
            scheduler = partial(schedulers.on_slurm, launcher.jobs, launcher.cluster, folder)
        elif launcher.address is None:
            scheduler = partial(schedulers.on_this_machine, n_jobs)
        else:
            scheduler = partial(nullcontext, str(launcher.address))
        name = f"tverskyml-{digest(socket.gethostname(), self.output.resolve())[:16]}"
        return Launcher(n_jobs, cluster=DaskCluster(name, scheduler, launcher.timeout))

    def _notes_on_rivals(self) -> Iterator[str]:
        """A user's own scores are reused whatever code they came from, but not in silence."""
        if (rivals := self._rivals) is None:
            return
        yield from notes_on_later_editions(rivals)
        records = (each for each in rivals.provenance.records if not each.refitted)
        recorded = {name for each in records for name in each.methods}
        changes: dict[str, list[str]] = {}
        for name, definition in rivals.methods.items():
            if name in recorded:
                continue
            code = self._rivals_code.get(name)  # which tells where the user's files lie
            versions = {
                source: version
                for source, version in (definition.versions or {}).items()
                if code or not source.startswith(("./", "file:"))
            }
            if found := (code or Code()).changes(versions, as_loaded=False):
                changes[name] = found
        if changes:
            causes = dict.fromkeys(cause for found in changes.values() for cause in found)
            yield (
                f"The stored scores of {listing(changes, 4)} came from other code than is here "
                f"now ({listing(causes, 3)}). They are used as they are."
            )

    def _check_earlier(self, rivals: Results) -> None:
        settings, objects = self.settings, self._objects
        if (
            objects.against is None
            and find_folder(str(settings.against)).resolve() == self.output.resolve()
        ):
            raise UserError("output is the folder that the run is against. Choose another output.")
        if self._rivals is not None:
            with self._advising_refit(self._rivals, f"against={settings.against}: "):
                chosen("scenario", self._scenarios, rivals.scenarios)
        for name in settings.datasets:
            was_in_memory = name in rivals.config.get("objects", ())
            if was_in_memory and name not in objects.datasets and rivals.datasets[name]["own"]:
                raise UserError(f"the earlier run had {name!r} in memory. Pass it in datasets.")

    def _check_folds(self, data: Mapping[str, Folds]) -> None:
        if (rivals := self._rivals) is None:
            return
        with self._advising_refit(rivals):
            if unknown := [name for name in data if name not in rivals.datasets]:
                raise UserError(
                    f"the run that this one is against has no dataset {unknown[0]!r}. Choose from "
                    f"{listing(rivals.datasets)}."
                )
            facts = {name: folds.facts for name, folds in data.items()}
            check_datasets(facts, rivals.datasets, _AGAINST)

    @contextmanager
    def _advising_refit(self, rivals: Results, place: str = "") -> Iterator[None]:
        try:
            yield
        except UserError as error:
            advice = refit_advice(rivals, rivals.methods, self._command)
            raise UserError(f"{place}{error}{advice}") from None


def rivals_of(settings: Values, objects: Objects) -> Results | None:
    """The earlier results, with only the methods that ``rivals`` chooses."""
    earlier, source = objects.against, settings["against"]
    if earlier is None and source is not None:
        try:
            earlier = read_folder(find_folder(str(source)))
        except UserError as error:
            raise UserError(f"against={error}") from None
    if earlier is None or settings["rivals"] is None:
        return earlier
    try:
        return part(earlier, None, settings["rivals"], None)
    except UserError as error:
        raise UserError(f"rivals: {error}") from None


def _joining(earlier: Results, settings: Settings) -> Results | None:
    """A method that is to have several seeds is fitted here, unless ``rivals`` names it."""
    if settings.seeds == 1 or settings.rivals:
        return earlier
    others = [name for name in earlier.methods if name not in settings.methods]
    return part(earlier, None, others, None) if others else None


def _records_used(earlier: Results, settings: Settings) -> Sequence[Record]:
    """In a refit, a method that the user has changed is no longer the record's."""
    if not settings.refit:
        return earlier.provenance.records
    configs = settings.method_configs
    recorded = earlier.methods.items()
    same = [name for name, each in recorded if each.config and each.config == configs.get(name)]
    records = part(earlier, None, same, None).provenance.records if same else ()
    return [replace(each, refitted=True) for each in records]


def _is_settled(recorded: Definition, config: Mapping[str, Any] | None) -> bool:
    """Whether the config is the recorded one, and names no code or files that may have changed."""
    predictions = (config or {}).get("predictions")
    has_files = predictions is not None and Path(str(predictions)).expanduser().is_dir()
    return recorded.config == config and not recorded.code and not has_files
