"""``tverskyml predict``."""

import csv
import io
import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any

from tverskyml._util.errors import UserError
from tverskyml._util.files import atomic_write, spreadsheet_text
from tverskyml.cli import fit
from tverskyml.cli.files import checked_output
from tverskyml.cli.table_arguments import TEXT, flag, given
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.files.layout import remembered_by, with_id_column
from tverskyml.datasets.files.options import ROLES, SPELLING, options_in
from tverskyml.datasets.files.read import read_like
from tverskyml.tagging.tagger import Tagger


def predict(arguments: Namespace) -> int:
    output = checked_output(arguments)
    _check_arguments(arguments)
    if arguments.model:
        tagger = fit.saved_tagger(arguments)
        like = tagger.layout_
        if arguments.id_column is not None:
            like = with_id_column(like, arguments.id_column or None)
        new = read_like(
            arguments.first, like, labelled=False, **given(arguments, options_in(SPELLING))
        )
        header = _header(new, arguments)
    else:
        tagger = fit.new_tagger(arguments)
        train = fit.read_training_file(arguments.first, arguments)
        new = read_like(arguments.second, train, labelled=False)
        header = _header(new, arguments)
        fit.fitted(tagger, train, arguments)

    rows = zip(*_columns(tagger, new, arguments), strict=True)
    with atomic_write(output) as file:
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
    if arguments.output.suffix.lower() != ".csv":
        raise UserError(f"the output is a CSV file, so {arguments.output} must end in .csv.")
    fixed = given(arguments, [*options_in(ROLES), *TEXT, "seed"]).keys() - {"id_column"}
    if arguments.model and fixed:
        raise UserError(f"{flag(min(fixed))} was settled when the model was fitted. Leave it out.")


def _header(new: Dataset, arguments: Namespace) -> list[str]:
    header = [
        *filter(None, [remembered_by(new).options.id_column]),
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
