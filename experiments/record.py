"""Put finished runs into a recorded study, in place of its rows for those methods and datasets.

python experiments/record.py NAME FOLDER... [--amend] [--partial METHOD ...] [--drop METHOD ...]

That makes a new edition, and keeps the last in editions/. --amend changes the latest edition
instead, which is only for one that has not been released. --partial names methods that are
meant to lack some datasets, and --drop those that leave the record.
"""

import argparse
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import reduce
from pathlib import Path

from common import RECORDED

from tverskyml import load_results
from tverskyml._migrations.macro_rule import with_old_rule_aside
from tverskyml.metrics.criterion import PAPER_CRITERIA
from tverskyml.results import Results
from tverskyml.results.provenance import Record
from tverskyml.results.scores_file import rows_of

FILES = ("config.yaml", "provenance.json", "scores.csv", "recorded_choices.csv")


def updated(earlier: Results, new: Results) -> Results:
    earlier = with_old_rule_aside(earlier)  # so that every method keeps the old rule's columns
    if unscored := [name for name in earlier.criteria if name not in new.criteria]:
        new = new.rescore(unscored)
    order = list(dict.fromkeys([*earlier.methods, *new.methods]))
    pairs = ["dataset", "method"]
    is_kept = ~earlier.scores.set_index(pairs).index.isin(new.scores.set_index(pairs).index)
    if len(scores := earlier.scores[is_kept]):
        choices = {row: earlier.recorded_choices.get(row, {}) for row in rows_of(scores)}
        kept = replace(earlier, scores=scores, recorded_choices=choices)
        new = new.merge(kept.select(methods=scores["method"].unique().tolist()))
    datasets = list(dict.fromkeys([*earlier.datasets, *new.datasets]))
    return replace(new.select(datasets=datasets, methods=order), view=earlier.view)


def as_record(results: Results, name: str, edition: int, partial: Sequence[str]) -> Results:
    """The wheel ships it, so it holds no tasks and no more digits than a rank needs."""
    counts = results.scores["method"].value_counts()
    short = counts.index[counts < counts.max()]
    if stray := [m for m in short if not (m in partial or results.methods[m].partial)]:
        raise SystemExit(f"Rows are missing for {stray}. Run them, or name them in --partial.")
    further = [criterion for criterion in results.criteria if criterion not in PAPER_CRITERIA]
    print(*results.provenance.notes, sep="\n")  # they are for whoever records it
    record = Record(name, edition, date.today().year, [*results.methods])
    return replace(
        results,
        scores=results.scores.round(dict.fromkeys(further, 10)),
        methods={
            method: replace(definition, partial=method in short or None)
            for method, definition in results.methods.items()
        },
        view=replace(results.view, name=name, criteria=()),
        config={**results.config, "output": f"results/{name}"},
        provenance=replace(results.provenance, notes=(), records=[record]),
        recorded_choices=dict(zip(rows_of(results.chosen), results.chosen["chosen"], strict=True)),
        references={},
    )


def main(
    name: str,
    folders: list[str],
    amend: bool,
    partial: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> None:
    home, edition = RECORDED / name, 1
    results = reduce(Results.merge, map(load_results, folders))
    if (home / "scores.csv").exists():
        earlier = load_results(home)
        results, last = updated(earlier, results), earlier.provenance.records[0].edition
        results = results.select(methods=[name for name in results.methods if name not in drop])
        edition = last if amend else last + 1
    results = as_record(results, name, edition, partial)
    if edition > 1 and not amend:
        (archive := home / "editions" / str(edition - 1)).mkdir(parents=True)
        for file in filter(Path.exists, map(home.joinpath, FILES)):
            shutil.copy(file, archive)
    exhibits = [path.relative_to(home) for path in home.glob("*/*") if path.is_file()]
    with tempfile.TemporaryDirectory() as scratch:
        results.save(scratch)
        if exhibits:
            load_results(scratch).report(scratch)
        home.mkdir(exist_ok=True)
        for file in (*FILES, *exhibits):
            (home / file).unlink(missing_ok=True)
            if Path(scratch, file).exists():
                shutil.copy(Path(scratch, file), home / file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--amend", action="store_true")
    parser.add_argument("--partial", nargs="+", default=[], metavar="METHOD")
    parser.add_argument("--drop", nargs="+", default=[], metavar="METHOD")
    main(**vars(parser.parse_args()))
