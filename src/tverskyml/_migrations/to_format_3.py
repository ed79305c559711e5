"""The state of models and datasets from before format 3."""

from dataclasses import fields, replace
from importlib import import_module
from typing import Any

import numpy as np
from scipy import sparse

from tverskyml._migrations.registry import stored_class

_SETTINGS: dict[str, Any] = {
    "gamma": 1,
    "delta": 1,
    "average": "samples",
    "min_labels": 0,
    **dict.fromkeys(("max_labels", "promise", "rules", "random_state", "n_jobs")),
    **dict.fromkeys(("sparse_output", "verbose"), False),
}
# By class, the attributes that came later, each with the value that keeps the old behaviour.
_ADDED: dict[str, dict[str, Any]] = {
    "BestConstant": {"_held_out": []},
    "Dataset": {"kinds": {}, "weights": None, "times": None, "layout": None},
    "DateParts": {"span": np.inf},
    "Indicators": {"others_are_gaps": False},
    "LabelModel": {"viewers": [], "forest_columns": None},
    "OrConstant": {"binary": False},
    "PosteriorClassifier": {
        **_SETTINGS,
        **dict.fromkeys(("_calibration", "_later", "_seen")),
        "_guessed": (),
        **dict.fromkeys(("_time_is_guess", "_favours_recent"), False),
    },
    "Tagger": {
        **_SETTINGS,
        **dict.fromkeys(("_views", "_label_counts", "_usual", "_usual_columns", "_arrival")),
    },
    "TverskyClassifier": {"_columns": None},
    "TverskyDecoder": {"_margin_scale": None},
}
_RENAMED = {
    "LabelModel": {"scorers": "parts", "specialists": "costly_parts", "viewers": "view_parts"},
    "ShortlistPosterior": {"sources": "parts"},
}


def upgrade(name: str, state: dict[str, Any]) -> None:
    renamed = _RENAMED.get(name, {})
    for old, new in renamed.items():
        if old in state:
            state[new] = state.pop(old)
    for attribute, value in _ADDED.get(name, {}).items():
        state.setdefault(renamed.get(attribute, attribute), value)
    match name:
        case "Calibration" | "HeldOut" | "ReadOptions":
            _add_fields(name, state)
        case "Dataset" if type(state["info"].get("roles")).__name__ in ("Roles", "Remembered"):
            state["info"] = dict(state["info"])
            state["layout"] = _layout(
                stored_class("Dataset")(**_fields(state)), vars(state["info"].pop("roles"))
            )
        case "Forest" if "bags" not in state:
            *trees, in_bag = state["trees"]
            state["trees"], state["n_known"] = tuple(trees), in_bag.shape[1]
            state["bags"] = in_bag, np.arange(in_bag.shape[1])
        case "SeenSets" if "sets_of_example" in state:
            state["of_neighbour"], weight = state.pop("sets_of_example"), state.pop("weight")
            state["by_group"] = sparse.csr_array(sparse.diags_array(weight) @ state["of_neighbour"])
            state["groups"] = np.arange(len(weight))
            state["common"] = np.argsort(-state["counts"], kind="stable")[:600]
        case "StackedPosterior" if (near := state["labels"].neighbours) and near.forest.bags:
            if (held := state.get("held_examples")) is not None:
                near.held = near.held_out_weights(held)
                near.held_marginals = near.marginals(near.held)
            near.forest.bags = None
        case "Vocabulary" if "terms" in state:
            hashes = import_module("tverskyml.tagging.features.hashes").hashes_of
            terms = hashes(state.pop("terms").split("\0"))
            state |= vars(stored_class(name).of(state["analysis"], terms, state["idf"]))
        case "PosteriorClassifier":
            state.setdefault("_cut_offs", {})
            state.setdefault("_horizon", stored_class("Horizon")())
        case "Tagger":
            _add_fields(name, state)
            _keep_used_settings(state)
            if hasattr(like := state.get("layout_"), "feature_names"):  # it was an empty Dataset
                _hold_dates(state)
                state["layout_"] = stored_class("Layout").of(like)


def _add_fields(name: str, state: dict[str, Any]) -> None:
    """A field that came later has a default that keeps the old behaviour."""
    for each in fields(stored_class(name)):
        if each.name not in state:
            makes = each.default_factory
            state[each.name] = makes() if callable(makes) else each.default


def _fields(state: dict[str, Any], name: str = "Dataset") -> dict[str, Any]:
    return {
        each.name: state[each.name] for each in fields(stored_class(name)) if each.name in state
    }


def _layout(dataset: Any, roles: dict[str, Any]) -> Any:
    """From what was remembered of a file. Two releases kept the options among the rest."""
    layout = stored_class("Layout").of(dataset)
    if (options := roles.get("options")) is None:
        keys = {f"{role}_column": roles.get(role) for role in ("id", "group", "weight")}
        options = stored_class("ReadOptions")(**_fields(roles, "ReadOptions") | keys)
    _add_fields("ReadOptions", vars(options))
    readers, kinds, tags = dict(layout.readers), layout.kinds, roles.get("tags") or ()
    for name, form in (roles.get("forms") or {}).items():
        if form == "list":
            readers[name] = replace(readers[name], is_list=True)
        else:
            readers[name] = stored_class("Dates" if kinds[name] == "date" else "Quantities")(form)
    labels = stored_class("LabelReader")(
        roles.get("all_labels") or dataset.label_names,
        (tags,) if isinstance(tags, str) else tags,
        by_position=roles.get("by_position", False),
        numbered=roles.get("numbered", False),
    )
    is_fasttext = roles.get("is_fasttext", False)
    return replace(layout, options=options, readers=readers, labels=labels, is_fasttext=is_fasttext)


def _keep_used_settings(tagger: dict[str, Any]) -> None:
    """A setting at its default gave way to that of a classifier of ours."""
    given = tagger["_given"] = [name for name, usual in _SETTINGS.items() if tagger[name] != usual]
    if hasattr(classifier := tagger["estimator"], "_name_labels"):
        tagger |= {n: v for n, v in vars(classifier).items() if n in _SETTINGS and n not in given}


def _hold_dates(tagger: dict[str, Any]) -> None:
    """Those models kept no last training date, and extrapolated beyond it."""
    columns, feature = tagger["_encoder"].columns, 0
    for column, name in enumerate(tagger["layout_"].feature_names):
        if column not in columns:
            feature += 1
        elif (rule := columns[column]) is not None:
            if hasattr(rule, "span"):
                span = np.ceil(_largest(tagger["estimator_"], feature) - 0.01)
                columns[column] = replace(rule, span=float(span))
            feature += len(rule.names(name))


def _largest(classifier: Any, feature: int) -> float:
    """From the default posterior's scaling. A user's estimator tells nothing, so it is infinity."""
    kept = getattr(classifier, "_columns", None)
    is_default = type(classifier).__name__ == "TverskyClassifier" and classifier.estimator is None
    if not is_default or (kept is not None and feature not in kept):
        return np.inf
    feature = feature if kept is None else int(np.searchsorted(kept, feature))
    if hasattr(posterior := classifier._posterior, "parts"):
        index = posterior.parts[1].index
        scaler, rows = index.units.scaler, index.vectors
        rows = rows if scaler.is_sparse else rows / rows[:, -1:]
    else:
        ridge = posterior.labels.parts[0]
        scaler, rows = ridge.scale.scaler, ridge.landmarks
    if not (factor := scaler.factor[feature]):
        return np.inf
    if scaler.is_sparse:
        return float(1 / factor)
    return float(rows[:, feature].max() * scaler.length / factor + scaler.mean[feature])
