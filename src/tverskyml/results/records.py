"""The recorded studies that ship with the package, and their editions.

A record's folder holds its latest edition, and ``editions/N`` each earlier one.
"""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from tverskyml._migrations.folders import records_joined_in
from tverskyml._util.errors import UserError, suggestion
from tverskyml._util.files import CONF_DIR, RECORDED_DIR
from tverskyml._util.words import listing
from tverskyml.results.provenance import Record
from tverskyml.results.results import Results


def recorded_studies() -> list[str]:
    return sorted(path.parent.name for path in RECORDED_DIR.glob("*/scores.csv"))


def shipped_editions(name: str) -> dict[int, Path]:
    """Each one's folder, the earliest first. It is empty for a record that we do not have."""
    if name not in recorded_studies():
        return {}
    earlier = {int(path.name): path for path in (RECORDED_DIR / name).glob("editions/*")}
    return {**dict(sorted(earlier.items())), len(earlier) + 1: RECORDED_DIR / name}


def release_of(record: Record) -> str | None:
    """The version of this package that made an edition."""
    folder = shipped_editions(record.name).get(record.edition)
    return str(_provenance(folder)["versions"]["tverskyml"]) if folder else None


def find_folder(source: str | Path) -> Path:
    """A result folder's path, or that of a recorded study: ``NAME``, or ``NAME@EDITION``."""
    folder, recorded = Path(source).expanduser(), recorded_studies()
    name, at, edition = str(source).partition("@")
    if name in recorded and not (folder / "scores.csv").exists():
        if not at:
            return RECORDED_DIR / name
        editions = {str(number): path for number, path in shipped_editions(name).items()}
        if edition not in editions:
            raise UserError(
                f"{source}: there is no such edition here. Choose from {listing(editions)}, or "
                "upgrade tverskyml."
            )
        return editions[edition]
    if not folder.is_dir():
        raise UserError(
            f"{source}: no such folder.{suggestion(str(source), recorded)} Give the output folder "
            f"of a run, or a recorded study: {listing(recorded)}."
        )
    return folder


def records_in(folder: Path) -> list[Record]:
    """Those that a result folder uses. One that cannot be read uses none."""
    try:
        stored = _provenance(folder)
        if "records" not in stored and stored["format_version"] <= 2:
            firsts = (_provenance(find_folder(f"{name}@1")) for name in recorded_studies())
            stored["records"] = records_joined_in(stored, firsts)
        return [Record(**each) for each in stored.get("records", ())]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _provenance(folder: Path) -> Any:
    return json.loads((folder / "provenance.json").read_bytes())


def recorded_methods(results: Results) -> list[str]:
    names = {name for each in results.provenance.records for name in each.methods}
    return [name for name in results.methods if name in names]


def users_methods(results: Results) -> list[str]:
    """Those that come neither from our configs nor from a record."""
    others = (name for name in results.methods if name not in recorded_methods(results))
    return [name for name in others if results.config_name(name) not in _our_methods()]


@cache
def _our_methods() -> set[str]:
    experiments = (yaml.safe_load(path.read_bytes()) for path in CONF_DIR.glob("experiment/*.yaml"))
    listed = {name for each in experiments for name in each.get("methods", ())}
    return listed | {path.stem for path in CONF_DIR.glob("method/*.yaml")}


def can_refit(results: Results, method: str) -> bool:
    return "_target_" in (results.methods[method].config or {})


def advice_if_unstored(results: Results, methods: Iterable[str]) -> str:
    """``refit_advice`` for those of the methods whose predictions a record has not kept."""
    unstored = {*recorded_methods(results)} - {row.method for row in results.references}
    return refit_advice(results, filter(unstored.__contains__, methods))


def refit_advice(results: Results, methods: Iterable[str], command: str = "") -> str:
    """How to fit the best two of these recorded ``methods`` here. Empty if none can be.

    ``command`` is the user's own, if it was typed.
    """
    losses = results.scores.groupby("method")["ex_tversky"].mean()
    able = [name for name in methods if name in losses and can_refit(results, name)]
    # Where the user has asked for a refit already, the lack has another cause.
    if results.config.get("refit") or not (best := sorted(able, key=losses.__getitem__)[:2]):
        return ""
    names = [results.real_names.get(name, name) for name in best]
    in_python = "" if command.startswith("tverskyml run") else f"refit=True and rivals={names}"
    if in_python or "--repeat" in command:
        command = f"tverskyml run against={next(iter(results.provenance.records), 'FOLDER')}"
    if "rivals=" not in command:
        command += f" 'rivals=[{','.join(names)}]'"
    advice = f" To fit rivals of your choice here, run `{command} refit=true`."
    return f"{advice} In Python, run_study takes {in_python}." if in_python else advice
