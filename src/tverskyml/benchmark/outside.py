"""Predictions that another program made on the exported folds, as a method."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tverskyml._util.arrays import FloatArray, IntArray
from tverskyml._util.digest import digest
from tverskyml._util.errors import UserError, suggestion
from tverskyml._util.files import spreadsheet_text
from tverskyml._util.words import counted, listing
from tverskyml.benchmark.export import label_columns
from tverskyml.benchmark.tasks import Entry, Success
from tverskyml.datasets.files.formats import read_table
from tverskyml.datasets.files.table import Table
from tverskyml.datasets.folds import Folds
from tverskyml.loss import TverskyLoss
from tverskyml.metrics import criteria
from tverskyml.results.schema import Definition, Scenario

_TRUTHS = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True, eq=False)
class OutsidePredictions:
    """``folder/DATASET.csv`` holds 0/1 cells, or probabilities that count above ``threshold``."""

    name: str
    folder: Path
    threshold: float | None
    definition: Definition

    def outcomes(
        self, data: Mapping[str, Folds], scenarios: Sequence[Scenario]
    ) -> Iterator[Success]:
        for name, folds in data.items():
            path = self.folder / f"{name}.csv"
            if not path.is_file():
                raise UserError(
                    f"method {self.name!r}: there is no file {path}. Write it, or leave {name} out "
                    "of datasets."
                )
            table = read_table(path, lambda names: ())
            cells = self._cells(table, folds)
            for scenario, lines in _lines_by_scenario(table, scenarios):
                for fold, at in enumerate(_lines_by_fold(table, folds, lines, scenario)):
                    yield self._scored(name, folds, fold, TverskyLoss(*scenario), cells[at])

    def _cells(self, table: Table, folds: Folds) -> FloatArray:
        """The label columns, in the dataset's order."""
        columns = []
        for column in _label_positions(table, folds):
            words = pd.Series(table.words(column)).str.lower().map(_TRUTHS).to_numpy(float)
            values = np.where(np.isnan(words), table.values(column), words)
            if self.threshold is None:
                rule = "a prediction must be 0 or 1 unless the method's config has `threshold: 0.5`"
                table.refuse(~np.isin(values, (0, 1)), column, rule)
            else:
                inside = (values >= 0) & (values <= 1)
                table.refuse(~inside, column, "a probability must be a number from 0 to 1")
            columns.append(values)
        return np.column_stack(columns)

    def _scored(
        self, dataset: str, folds: Folds, fold: int, loss: TverskyLoss, cells: FloatArray
    ) -> Success:
        labels = (cells == 1 if self.threshold is None else cells > self.threshold).astype(np.uint8)
        truth = folds.tested.Y[folds.tests[fold]]
        scores = criteria(truth, labels, gamma=loss.gamma, delta=loss.delta)
        content = hashlib.sha256(cells.tobytes()).hexdigest()
        key = digest(folds.checksum(fold), self.name, content, self.threshold, vars(loss))[:32]
        entry = Entry(dataset, fold, self.name, loss, key)
        return Success(entry, scores, labels, None if self.threshold is None else cells, {}, {})


def _label_positions(table: Table, folds: Folds) -> list[int]:
    wanted = label_columns(folds.dataset)
    written = {spreadsheet_text(name): name for name in wanted} | {name: name for name in wanted}
    for key in ("row", "fold"):
        if key not in table.names:
            raise UserError(
                f"{table.path}: the column {key!r} is missing. Copy it from the exported folds.csv."
            )
    found = {written.get(name, name): column for column, name in enumerate(table.names)}
    lacking = [name for name in wanted if name not in found]
    for name, column in found.items():
        if name not in (*wanted, "row", "fold", "gamma", "delta"):
            raise UserError(
                f"{table.place(column)}: {folds.dataset.name} has no such label."
                f"{suggestion(name, lacking)} Use the names in the exported labels.csv."
            )
    if lacking:
        raise UserError(
            f"{table.path}: there is no column for {listing(map(repr, lacking), 5)}. Each label "
            "needs one."
        )
    return [found[name] for name in wanted]


def _lines_by_scenario(
    table: Table, scenarios: Sequence[Scenario]
) -> Iterator[tuple[Scenario, IntArray]]:
    """Without the columns gamma and delta, every line serves every scenario."""
    columns = [table.names.index(key) for key in Scenario._fields if key in table.names]
    if len(columns) == 1:
        raise UserError(f"{table.place(columns[0])}: give both gamma and delta, or neither.")
    for column in columns:
        table.refuse(np.isnan(table.values(column)), column, "a weight must be a number")
    for scenario in scenarios:
        matches = np.ones(len(table.lines), bool)
        for column, weight in zip(columns, scenario, strict=False):
            matches &= np.isclose(table.values(column), weight, rtol=1e-6, atol=0)
        if not matches.any():
            raise UserError(
                f"{table.path}: no line has (gamma, delta) = {scenario}. Add its predictions, or "
                "leave it out of scenarios."
            )
        yield scenario, np.flatnonzero(matches)


def _lines_by_fold(
    table: Table, folds: Folds, lines: IntArray, scenario: Scenario
) -> list[IntArray]:
    """For each fold, the position in the table of each row that it tests."""
    columns = [table.names.index(key) for key in ("row", "fold")]
    for column in columns:
        table.refuse(~(table.values(column) % 1 == 0), column, "this must be a whole number")
    rows, numbers = (table.values(column)[lines] for column in columns)
    sizes = [len(test) for test in folds.tests]
    due_rows, due_folds = np.concatenate(folds.tests), np.repeat(np.arange(len(sizes)), sizes)
    due = pd.MultiIndex.from_arrays([due_rows.astype(float), due_folds.astype(float)])
    places = due.get_indexer(pd.MultiIndex.from_arrays([rows, numbers]))

    wrong = (places < 0) | pd.Index(places).duplicated()
    if wrong.any():
        at = int(wrong.argmax())
        row, testers = f"row {rows[at]:.0f}", due_folds[due_rows == rows[at]]
        if places[at] >= 0:
            first = table.lines[lines[np.argmax(places == places[at])]]
            cause = f"{row} is repeated from line {first}. Keep one."
        elif len(testers):
            cause = (
                f"{row} is tested in fold {listing(testers)}, not {numbers[at]:.0f}. Export the "
                "folds with the same cv and seed as this run, and predict again."
            )
        else:
            cause = f"{row} is unknown: rows count from 0 to {folds.tested.n_rows - 1}."
        raise UserError(f"{table.path}, line {table.lines[lines[at]]}: {cause}")
    if len(lacking := np.setdiff1d(np.arange(len(due)), places)):
        first = lacking[due_rows[lacking].argmin()]
        where = f" at {scenario}" if "gamma" in table.names else ""
        raise UserError(
            f"{table.path}: row {due_rows[first]} of fold {due_folds[first]} is missing{where} "
            f"({counted(len(lacking), 'row')} in all). Give a line for each one in folds.csv."
        )
    return np.split(lines[np.argsort(places)], np.cumsum(sizes)[:-1])
