"""Parts and unions of results."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from tverskyml._util.errors import UserError, suggestion
from tverskyml._util.words import listing
from tverskyml.results import compatibility
from tverskyml.results.plain import PlainResults
from tverskyml.results.records import Record, edition_of
from tverskyml.results.schema import KEY, Definition, Scenario
from tverskyml.results.scores_file import rows_of, scenario_of, tidy

_T = TypeVar("_T")
_R = TypeVar("_R", bound=PlainResults)


def chosen(kind: str, wanted: Iterable[_T] | None, known: Collection[_T]) -> list[_T]:
    """The wanted ones, which must be known, or else all."""
    if wanted is None:
        return list(known)
    found: list[Any] = [wanted] if isinstance(wanted, str) else list(dict.fromkeys(wanted))
    if not found:
        raise UserError(f"choose at least one {kind}: the results have {listing(known, 30)}.")
    for each in found:
        if each not in known:
            hint = suggestion(each, map(str, known)) if isinstance(each, str) else ""
            shown = repr(each) if isinstance(each, str) else each
            raise UserError(
                f"the results have no {kind} {shown}.{hint} They have {listing(known, 30)}."
            )
    return found


def part(
    results: _R,
    datasets: Iterable[str] | None,
    methods: Iterable[str] | None,
    scenarios: Iterable[Scenario] | None,
) -> _R:
    """None stands for all."""
    datasets = chosen("dataset", datasets, results.datasets)
    methods = chosen("method", methods, results.methods)
    scenarios = chosen("scenario", scenarios, results.scenarios)
    scores, provenance = results.scores, dict(results.provenance)
    is_kept = scores["dataset"].isin(datasets) & scores["method"].isin(methods)
    scores = scores[is_kept & scenario_of(scores).isin(scenarios)]
    scores = tidy(scores, datasets, methods, scenarios, results.criteria)
    provenance["failures"] = [
        each
        for each in provenance["failures"]
        if each["dataset"] in datasets
        and each["method"] in methods
        and (each["gamma"], each["delta"]) in scenarios
    ]
    if len(datasets) < len(results.datasets):
        provenance["missing_datasets"] = {}
    if results.records:
        provenance["records"] = [
            {**each, "methods": kept}
            for each in results.records
            if (kept := [name for name in each["methods"] if name in methods])
        ]
    config = dict(results.config)
    if len(methods) < len(results.methods) and config.get("against"):
        # Or a repeat would bring every rival back.
        config |= {"against": None, "rivals": None, "refit": False}
    control, references = results.view.control, results.references
    return replace(
        results,
        scores=scores,
        datasets={name: results.datasets[name] for name in datasets},
        methods={name: results.methods[name] for name in methods},
        scenarios=tuple(scenarios),
        view=replace(results.view, control=control if control in methods else methods[0]),
        config=config,
        provenance=provenance,
        references={row: references[row] for row in rows_of(scores) if row in references},
    )


def union(first: _R, second: PlainResults) -> _R:
    """Where both have a row, a name or a view, the first's is kept."""
    runs = "the two runs"
    compatibility.check_datasets(first.datasets, second.datasets, runs)
    compatibility.check_criteria(first.criteria, second.criteria, runs)
    shared = [name for name in first.criteria if name in second.criteria]
    records = _records(first, second)
    try:
        compatibility.check_methods(first.methods, second.methods, runs)
        compatibility.check_scores(first.scores, second.scores, shared, runs)
    except UserError as error:
        if len({each["name"] for each in records.values()}) == len(records):
            raise
        editions = listing(sorted(records))
        raise UserError(f"{error} They use {editions}: name one edition for both.") from None

    datasets = _joined(first.datasets, second.datasets)
    methods = _timed_methods(first, second)
    scenarios = tuple(dict.fromkeys([*first.scenarios, *second.scenarios]))
    criteria = _joined(first.criteria, second.criteria)
    scores = first.scores.set_index(KEY).combine_first(second.scores.set_index(KEY)).reset_index()
    scores = tidy(scores, datasets, methods, scenarios, criteria)

    scored = set(rows_of(scores))
    failures = (*first.provenance["failures"], *second.provenance["failures"])
    missing = _joined(first.provenance["missing_datasets"], second.provenance["missing_datasets"])
    origin = {key: second.provenance.get(key) for key in ("command", "commit", "hardware")}
    provenance = {
        **first.provenance,
        "missing_datasets": {name: why for name, why in missing.items() if name not in datasets},
        "failures": [
            each
            for each in failures
            if "criterion" in each or tuple(each[key] for key in KEY) not in scored
        ],
        "notes": list(dict.fromkeys(_notes(first, second))),
        "merged": [
            *first.provenance.get("merged", ()),
            {"name": second.view.name, **origin},
            *second.provenance.get("merged", ()),
        ],
    }
    if records:
        provenance["records"] = list(records.values())
    requested = tuple(dict.fromkeys([*first.view.criteria, *second.view.criteria]))
    return replace(
        first,
        scores=scores,
        datasets=datasets,
        methods=methods,
        scenarios=scenarios,
        criteria=criteria,
        view=replace(first.view, criteria=requested),
        config=_agreed(first.config, second.config),
        provenance=provenance,
        references=_joined(first.references, second.references),
        recorded_choices=_joined(first.recorded_choices, second.recorded_choices),
    )


def _joined(first: Mapping[Any, _T], second: Mapping[Any, _T]) -> dict[Any, _T]:
    return {**first, **second, **first}


def _records(first: PlainResults, second: PlainResults) -> dict[str, Record]:
    """By edition, each with the methods that either run has from it."""
    found: dict[str, Record] = {}
    for each in (*first.records, *second.records):
        methods = [*found.get(edition_of(each), each)["methods"], *each["methods"]]
        found[edition_of(each)] = {**each, "methods": list(dict.fromkeys(methods))}
    return found


def _notes(first: PlainResults, second: PlainResults) -> Iterator[str]:
    for run in (first, second):
        yield from run.provenance.get("notes", ())
    for name in filter(second.methods.__contains__, first.methods):
        records = (run.methods[name].versions or {} for run in (first, second))
        if changes := compatibility.code_changes(*records):
            yield f"The two runs of {name} came from different code: {listing(changes, 3)}."


def _timed_methods(first: PlainResults, second: PlainResults) -> dict[str, Definition]:
    methods = _joined(first.methods, second.methods)
    for name, definition in methods.items():
        machines: list[Mapping[str, Any]] = []
        for run in (first, second):
            found = run.machines(name) if name in run.methods else []
            machines += [machine for machine in found if machine not in machines]
        usual = machines == [first.provenance.get("hardware")]
        methods[name] = replace(definition, machines=None if usual else machines)
    return methods


def _agreed(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that hold for the union: those on which the two do not disagree."""
    agreed = {}
    for key, value in _joined(first, second).items():
        other = second.get(key, value)
        if isinstance(value, Mapping) and isinstance(other, Mapping):
            agreed[key] = _agreed(value, other)
        elif value == other or other is None or value is None:
            agreed[key] = other if value is None else value
    return agreed
