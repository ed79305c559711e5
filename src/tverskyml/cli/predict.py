"""``tverskyml predict``."""

import csv
import io
import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml._util.files import atomic_write, spreadsheet_text
from tverskyml.cli import fit
from tverskyml.cli.table_arguments import ROLES, SPELLING, flag, given
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.layout import roles_of
from tverskyml.datasets.files.read import read_like
from tverskyml.tagging.tagger import Tagger


def main(arguments: Namespace) -> int:
    _check_arguments(arguments)
    if arguments.model:
        tagger = fit.saved_tagger(arguments)
        like = _with_id_column(tagger.layout_, arguments.id_column)
        new = read_like(arguments.first, like, labelled=False, **given(arguments, SPELLING))
        header = _header(new, arguments)
    else:
        tagger = fit.new_tagger(arguments)
        train = fit.read_training_file(arguments.first, arguments)
        new = read_like(arguments.second, train, labelled=False)
        header = _header(new, arguments)
        print(fit.summary(train), flush=True)
        tagger.fit(train)

    rows = zip(*_columns(tagger, new, arguments), strict=True)
    with atomic_write(arguments.output) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        writer = csv.writer(text)
        writer.writerow(map(spreadsheet_text, header))
        writer.writerows(rows)
        text.detach()
    print(f"Wrote {len(new.Y)} rows to {arguments.output}.")
    return 0


def _check_arguments(arguments: Namespace) -> None:
    if bool(arguments.model) == bool(arguments.second):
        raise UserError("give either `predict --model MODEL NEW` or `predict TRAIN NEW`.")
    fit.check_output(arguments.output, [arguments.first, arguments.model or arguments.second])
    if arguments.output.suffix.lower() != ".csv":
        raise UserError(f"the output is a CSV file, so {arguments.output} must end in .csv.")
    fixed = given(arguments, [*ROLES, "seed"]).keys() - {"id_column"}
    if arguments.model and fixed:
        raise UserError(f"{flag(min(fixed))} was settled when the model was fitted. Leave it out.")


def _with_id_column(like: Dataset, name: str | None) -> Dataset:
    if name is None:
        return like
    return replace(like, info={"roles": replace(roles_of(like), id=name or None)})


def _header(new: Dataset, arguments: Namespace) -> list[str]:
    header = [
        *filter(None, [roles_of(new).id]),
        *new.label_names,
        *["tags"] * arguments.tags,
        *[f"{name}_probability" for name in new.label_names] * arguments.probabilities,
        "expected_loss",
    ]
    if repeated := [name for name, count in Counter(header).items() if count > 1]:
        raise UserError(f"the output needs the name {repeated[0]!r} for a column. Rename yours.")
    return header


def _columns(tagger: Tagger, new: Dataset, arguments: Namespace) -> list[Iterable[Any]]:
    decision = tagger.decide(new)
    columns: list[Iterable[Any]] = [] if new.ids is None else [map(spreadsheet_text, new.ids)]
    columns += list(decision.labels.T)
    if arguments.tags:
        columns.append(map(spreadsheet_text, _tag_cells(new.label_names, decision.labels)))
    numbers = [*(tagger.predict_proba(new).T if arguments.probabilities else ()), decision.risk]
    return columns + [map("{:.4f}".format, column) for column in numbers]


def _tag_cells(names: Sequence[str], labels: Iterable[Iterable[int]]) -> Iterable[str]:
    """Separated by semicolons or, if a name holds one, as JSON lists."""
    lists = (list(compress(names, row)) for row in labels)
    if any(";" in name for name in names):
        return (json.dumps(tags, ensure_ascii=False) for tags in lists)
    return map(";".join, lists)
