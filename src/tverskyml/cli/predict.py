"""``tverskyml predict``."""

import csv
import io
from argparse import Namespace
from pathlib import Path

from tverskyml._errors import UserError
from tverskyml._files import atomic_write, spreadsheet_text
from tverskyml.datasets.encoding import encode
from tverskyml.datasets.files.read import read_dataset, read_like
from tverskyml.estimators.exact import TverskyClassifier
from tverskyml.loss import TverskyLoss

_RISK_COLUMN = "expected_loss"


def main(arguments: Namespace) -> int:
    loss = TverskyLoss(arguments.gamma, arguments.delta)
    if not 0 <= arguments.seed < 2**32:
        raise UserError(f"--seed must be from 0 to {2**32 - 1}, but found {arguments.seed}.")
    _check_output(arguments.output, [arguments.train, arguments.new])
    train = read_dataset(
        arguments.train,
        arguments.labels,
        id_column=arguments.id_column,
        categorical=arguments.categorical,
    )
    new = read_like(arguments.new, train, labelled=False)
    if _RISK_COLUMN in (*train.label_names, arguments.id_column):
        raise UserError(
            f"{arguments.train}: the output needs the name {_RISK_COLUMN!r}. Rename it."
        )
    train, new = encode(train, new)

    model = TverskyClassifier(
        gamma=loss.gamma, delta=loss.delta, random_state=arguments.seed, n_jobs=-1
    )
    decision = model.fit(train.X, train.Y).decide(new.X)

    header = [*train.label_names, _RISK_COLUMN]
    rows = [
        [*labels, f"{risk:.4f}"]
        for labels, risk in zip(decision.labels.tolist(), decision.risk, strict=True)
    ]
    if new.ids is not None:
        header.insert(0, arguments.id_column)
        for row, identifier in zip(rows, new.ids, strict=True):
            row.insert(0, spreadsheet_text(str(identifier)))
    text = io.StringIO()
    csv.writer(text).writerows([map(spreadsheet_text, header), *rows])
    with atomic_write(arguments.output) as file:
        file.write(text.getvalue().encode())
    print(f"Wrote {len(rows)} rows to {arguments.output}.")
    return 0


def _check_output(output: Path, inputs: list[Path]) -> None:
    for path in inputs:
        if output.exists() and path.exists() and output.samefile(path):
            raise UserError(f"the output would overwrite the input {path}. Choose another name.")
    if output.suffix.lower() != ".csv":
        raise UserError(f"the output is a CSV file, so {output} must end in .csv.")
