"""The recorded studies that ship with the package, and their editions.

A record's folder holds its latest edition, and ``editions/N`` each earlier one. Results list the
records that they use under ``records`` in their provenance, each with its ``name``, ``edition``,
``year`` and ``methods``.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tverskyml._util.errors import UserError, suggestion
from tverskyml._util.files import RECORDED_DIR
from tverskyml._util.words import listing
from tverskyml.results.plain import PlainResults

Record = Mapping[str, Any]

_BIBTEX = """\
@misc{{tverskyml-{name}-{edition},
  author = {{{{The tverskyml developers}}}},
  title = {{The tverskyml record \\texttt{{{title}}}, edition {edition}}},
  year = {{{year}}},
  note = {{Recorded scores of multi-label classifiers under the {{Tversky}} loss}},
}}
"""


def recorded_studies() -> list[str]:
    return sorted(path.parent.name for path in RECORDED_DIR.glob("*/scores.csv"))


def find_folder(source: str | Path) -> Path:
    """A result folder's path, or that of a recorded study: ``NAME``, or ``NAME@EDITION``."""
    folder, recorded = Path(source).expanduser(), recorded_studies()
    name, at, edition = str(source).partition("@")
    if name in recorded and not (folder / "scores.csv").exists():
        latest = RECORDED_DIR / name
        if not at:
            return latest
        editions = {path.name: path for path in sorted(latest.glob("editions/*"))}
        editions[str(records_in(latest)[0]["edition"])] = latest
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
        provenance = _provenance(folder)
        if "records" in provenance or provenance["format_version"] > 2:
            return list(provenance.get("records", ()))
        # Format 2 names only the runs that it joined, at a time when each record had one edition.
        joined = {(each["name"], each["commit"]) for each in provenance.get("merged", ())}
        firsts = {name: _provenance(find_folder(f"{name}@1")) for name in recorded_studies()}
        return [p["records"][0] for name, p in firsts.items() if (name, p["commit"]) in joined]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def _provenance(folder: Path) -> Any:
    return json.loads((folder / "provenance.json").read_bytes())


def edition_of(record: Record) -> str:
    return f"{record['name']}@{record['edition']}"


def bibtex(records: Iterable[Record]) -> str:
    return "\n".join(
        _BIBTEX.format(title=each["name"].replace("_", r"\_"), **each) for each in records
    )


def recorded_methods(results: PlainResults) -> list[str]:
    names = {name for each in results.records for name in each["methods"]}
    return [name for name in results.methods if name in names]


def can_refit(results: PlainResults, method: str) -> bool:
    return "_target_" in (results.methods[method].config or {})


def refit_advice(results: PlainResults, methods: Iterable[str], command: str = "") -> str:
    """How to fit the best two of these recorded ``methods`` here. Empty if none can be.

    ``command`` is the user's own, if it was typed.
    """
    losses = results.scores.groupby("method")["ex_tversky"].mean()
    able = [name for name in methods if name in losses and can_refit(results, name)]
    # Where the user has asked for a refit already, the lack has another cause.
    if results.config.get("refit") or not (best := sorted(able, key=losses.__getitem__)[:2]):
        return ""
    names = list(map(results.real_name, best))
    in_python = "" if command.startswith("tverskyml run") else f"refit=True and rivals={names}"
    if in_python or "--repeat" in command:
        command = f"tverskyml run against={next(map(edition_of, results.records), 'FOLDER')}"
    if "rivals=" not in command:
        command += f" 'rivals=[{','.join(names)}]'"
    advice = f" To fit rivals of your choice here, run `{command} refit=true`."
    return f"{advice} In Python, run_study takes {in_python}." if in_python else advice
