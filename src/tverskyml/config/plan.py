"""From settings to a study: first all that can be checked without data, then the data."""

import socket
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from tverskyml._util.digest import digest
from tverskyml._util.errors import UserError, suggestion
from tverskyml._util.words import listing
from tverskyml.benchmark.launchers.launcher import Launcher
from tverskyml.benchmark.methods import Method
from tverskyml.benchmark.outside import OutsidePredictions
from tverskyml.benchmark.study import AGAINST, Study
from tverskyml.config.groups import Groups
from tverskyml.config.inputs import check_names, load_inputs
from tverskyml.config.schema import Settings, check_distinct, check_values
from tverskyml.config.targets import build_criterion, build_method
from tverskyml.datasets import Dataset
from tverskyml.fingerprint.code import Code
from tverskyml.fingerprint.criteria import measured
from tverskyml.metrics.criterion import BUILT_IN, Criterion, as_criteria
from tverskyml.results.compatibility import check_methods
from tverskyml.results.folder import find_folder, read_folder
from tverskyml.results.merging import chosen
from tverskyml.results.plain import PlainResults
from tverskyml.results.schema import DEFAULT_CRITERION, Definition, View, as_scenarios

_SHOWN = ("control", "criterion", "alpha", "rope", "display_names")


@dataclass(frozen=True)
class Objects:
    """What Python passed in place of a name in the settings."""

    datasets: Mapping[str, Dataset | str] = field(default_factory=dict)
    methods: Mapping[str, Any] = field(default_factory=dict)
    criteria: Mapping[str, Criterion] = field(default_factory=dict)
    splitter: Any = None
    rivals: PlainResults | None = None

    def names(self) -> list[str]:
        others = {"cv": self.splitter, "against": self.rivals}
        named = [*self.datasets, *self.methods, *self.criteria]
        return named + [key for key, value in others.items() if value is not None]


class Plan:
    """Checked settings, with their methods and criteria built."""

    def __init__(self, settings: Settings, groups: Groups, objects: Objects | None = None) -> None:
        self._objects = objects = objects or Objects()
        self._config_dir = next(iter(groups.own), None)
        check_values(settings, has_splitter=objects.splitter is not None)
        self.settings = settings
        self.name = str(settings["name"])
        self.output = Path(settings["output"]).expanduser()
        self.wants_report = bool(settings["report"])
        self._scenarios = as_scenarios(settings["scenarios"])
        check_distinct("scenarios", self._scenarios)
        self._rivals = rivals_of(settings, objects)
        if self._rivals is not None:
            self._check_rivals(self._rivals)
        check_names(settings, self._config_dir, objects.datasets)
        self._criteria = self._build_criteria(groups)
        self._rivals_code: dict[str, Code] = {}
        self._methods = self._build_methods()
        self._launcher = self._build_launcher()

    def with_methods(self) -> "Plan":
        """Refuse a plan that has nothing to compare."""
        control = self.settings["control"]
        everyone = [*self.settings["methods"], *(self._rivals.methods if self._rivals else ())]
        if not everyone:
            raise UserError("methods must be a list of at least one name, but found [].")
        if control not in everyone:
            hint = suggestion(str(control), everyone)
            raise UserError(f"control {control!r} is not one of the methods.{hint}")
        display_names = self.settings["display_names"]
        check_distinct("display_names", (display_names.get(n, n) for n in dict.fromkeys(everyone)))
        return self

    def study(self) -> Study:
        started = time.perf_counter()
        settings, objects = self.settings, self._objects
        inputs = load_inputs(settings, self._config_dir, objects.datasets, objects.splitter)
        view = View(
            self.name,
            criteria=tuple(each.name for each in self._criteria),
            **{key: settings[key] for key in _SHOWN},
        )
        config = {**settings, "dataset_files": inputs.files}
        if names := self._objects.names():
            config["objects"] = names
        return Study(
            data=inputs.folds,
            methods=self._methods,
            scenarios=self._scenarios,
            launcher=self._launcher,
            criteria=self._criteria,
            rivals=self._rivals,
            seed=settings["seed"],
            label_scores=settings["label_scores"],
            timeout=settings["timeout"],
            view=view,
            missing=inputs.missing,
            notes=tuple(self._notes_on_rivals()),
            config=config,
            load_seconds=time.perf_counter() - started,
        )

    def _requested(self) -> list[str]:
        settings = self.settings
        heading = [] if settings["criterion"] == DEFAULT_CRITERION else [settings["criterion"]]
        return [*(["rank_loss"] if settings["rank_loss"] else []), *settings["criteria"], *heading]

    def _build_criteria(self, groups: Groups) -> tuple[Criterion, ...]:
        found: list[Criterion | str] = []
        for name in dict.fromkeys(map(str, self._requested())):
            if name in self._objects.criteria:
                found.append(self._objects.criteria[name])
            elif name in self.settings["criterion_configs"]:
                found.append(build_criterion(name, self.settings["criterion_configs"][name]))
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
        for name in settings["methods"]:
            config = settings["method_configs"].get(name)
            if name in self._objects.methods:
                method: Any = Method.from_estimator(name, self._objects.methods[name])
            elif name in recorded and _is_settled(recorded[name], config):
                continue  # its library need not even be installed
            elif config is None:
                raise UserError(f"method {name!r} has no config. Run the code that defined it.")
            else:
                method = build_method(name, config)
            if name in recorded:
                check_methods({name: method.definition}, recorded, AGAINST)
                if isinstance(method, Method):
                    self._rivals_code[name] = method.code
                    continue
            variant = settings.get("variants", {}).get(name, {})
            methods.append(replace(method, definition=replace(method.definition, **variant)))
        return tuple(methods)

    def _build_launcher(self) -> Launcher:
        launcher, n_jobs = self.settings["launcher"], self.settings["n_jobs"]
        if launcher["kind"] == "local":
            return Launcher(n_jobs, launcher.get("backend"))
        if find_spec("distributed") is None:
            raise UserError("launcher=dask needs Dask: pip install 'tverskyml[dask]'.")
        from tverskyml.benchmark.launchers.dask import DaskCluster

        name = f"tverskyml-{digest(socket.gethostname(), self.output.resolve())[:16]}"
        return Launcher(
            n_jobs, cluster=DaskCluster(name, launcher["address"], launcher["timeout"], n_jobs)
        )

    def _notes_on_rivals(self) -> Iterator[str]:
        """A rival's scores are reused whatever code they came from, but not in silence."""
        methods_by_change = defaultdict(list)
        for name, definition in self._rivals.methods.items() if self._rivals else ():
            code = self._rivals_code.get(name)  # which tells where the user's files lie
            record = {
                part: version
                for part, version in (definition.versions or {}).items()
                if code or not part.startswith("./")
            }
            if changes := (code or Code()).changes(record, as_loaded=False):
                methods_by_change[listing(changes, 3)].append(name)
        for change, names in methods_by_change.items():
            yield (
                f"The recorded scores of {listing(names, 4)} came from other code than is here now "
                f"({change}). They are used as they are."
            )

    def _check_rivals(self, rivals: PlainResults) -> None:
        settings, objects = self.settings, self._objects
        if (
            objects.rivals is None
            and find_folder(settings["against"]).resolve() == self.output.resolve()
        ):
            raise UserError("output is the folder that the run is against. Choose another output.")
        try:
            chosen("scenario", self._scenarios, rivals.scenarios)
        except UserError as error:
            raise UserError(f"against={settings['against']}: {error}") from None
        for name in settings["datasets"]:
            was_in_memory = name in rivals.config.get("objects", ())
            if was_in_memory and name not in objects.datasets and rivals.datasets[name]["own"]:
                raise UserError(f"the earlier run had {name!r} in memory. Pass it in datasets.")


def rivals_of(settings: Settings, objects: Objects) -> PlainResults | None:
    if objects.rivals is not None or settings["against"] is None:
        return objects.rivals
    try:
        return read_folder(find_folder(str(settings["against"])))
    except UserError as error:
        raise UserError(f"against={error}") from None


def _is_settled(recorded: Definition, config: Mapping[str, Any] | None) -> bool:
    """Whether the config is the recorded one, and names no code or files that may have changed."""
    predictions = (config or {}).get("predictions")
    has_files = predictions is not None and Path(str(predictions)).expanduser().is_dir()
    return recorded.config == config and not recorded.code and not has_files
