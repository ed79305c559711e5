"""The tables of Dembczyński's 2013 slides on label dependence, beside the published values."""

import math
from itertools import product

import numpy as np

from tverskyml.analysis.figures import dot_plot
from tverskyml.analysis.names import counted, criterion_name
from tverskyml.analysis.plot import Plot
from tverskyml.analysis.statistics import compare
from tverskyml.analysis.study import Study
from tverskyml.analysis.table import (
    BLANK,
    GAP,
    Cell,
    Table,
    contest,
    number,
    rank_cells,
    ungrouped,
)

INTRODUCTION = (
    "The slides print results on three synthetic problems, but no generators. Ours are "
    "reconstructions, so their Bayes-optimal losses need not equal the published ones. Boosted "
    "trees stand in for MLRules. The slides do not name their eight real datasets; the choice "
    "here is ours."
)
_LOSSES = ("hamming", "zero_one")
_BAYES = "Bayes optimal"
# Dataset -> method -> the slides' value and its ±, for Hamming loss and for zero-one loss.
_PUBLISHED: dict[str, dict[str, tuple[tuple[float, ...], ...]]] = {
    "synthetic_independent": {
        "br": ((0.4208, 0.0014), (0.8088, 0.0020)),
        "powerset": ((0.4212, 0.0011), (0.8101, 0.0025)),
        "powerset_hamming": ((), ()),
        _BAYES: ((0.4162,), (0.8016,)),
    },
    "synthetic_dependent": {
        "br": ((0.3900, 0.0015), (0.7374, 0.0021)),
        "powerset": ((0.4227, 0.0019), (0.6102, 0.0033)),
        "powerset_hamming": ((), ()),
        _BAYES: ((0.3897,), (0.6029,)),
    },
    "synthetic_xor": {
        "br_linear_svm": ((0.2399, 0.0097), (0.4751, 0.0196)),
        "powerset_linear_svm": ((0.0143, 0.0020), (0.0195, 0.0011)),
        "br_boosting": ((0.0011, 0.0002), (0.0020, 0.0003)),
        _BAYES: ((0,), (0,)),
    },
}
_TITLES = ("Conditionally independent labels", "Conditionally dependent labels", "The XOR problem")
_EXAMPLE = {"0000": 0.30, "0111": 0.17, "1011": 0.18, "1101": 0.17, "1110": 0.18}


def slide_exhibits(study: Study) -> list[Table | Plot]:
    synthetic = [
        _synthetic_table(study, dataset, title)
        for dataset, title in zip(_PUBLISHED, _TITLES, strict=True)
        if dataset in study.results.datasets
    ]
    return [*synthetic, _worked_example(), *_real_exhibits(study)]


def _figure(value: float | None = None, spread: float | None = None) -> Cell:
    if value is None:
        return BLANK
    if math.isnan(value):
        return GAP
    if spread is None or math.isnan(spread):
        return Cell(f"{value:.4f}", value)
    return Cell(f"{value:.4f} ± {spread:.4f}", value, spread=spread)


def _synthetic_table(study: Study, dataset: str, title: str) -> Table:
    scenario, facts = study.scenarios[0], study.results.facts(dataset)

    def ours(method: str, loss: str) -> Cell:
        if method == _BAYES:
            return _figure(facts.get("bayes", {}).get(loss))
        if method not in study.results.methods:
            return BLANK
        error = study.spreads(scenario, loss).loc[dataset, method] / math.sqrt(facts["folds"])
        return _figure(study.losses(scenario, loss).loc[dataset, method], error)

    rows = []
    for method, published in _PUBLISHED[dataset].items():
        rows.append([Cell(method)])
        for loss, values in zip(_LOSSES, published, strict=True):
            rows[-1] += [ours(method, loss), _figure(*values)]
    columns = [("", "Classifier"), *product(map(criterion_name, _LOSSES), ("ours", "slides"))]
    caption = (
        f"Our generator is a reconstruction. Our ± is the standard error of the mean over "
        f"{counted(facts['folds'], 'fold')}; the slides do not say what theirs is."
    )
    name = f"slides_{dataset.removeprefix('synthetic_')}"
    return Table(name, title, caption, columns, rows[:-1], rows[-1:])


def _worked_example() -> Table:
    """The risk of every prediction, by enumeration."""
    truths = np.array([list(bits) for bits in _EXAMPLE])
    predictions = ["".join(bits) for bits in product("01", repeat=truths.shape[1])]
    wrong = np.array([list(bits) for bits in predictions])[:, None] != truths
    chances = np.array(list(_EXAMPLE.values()))
    hamming, zero_one = wrong.mean(axis=2) @ chances, wrong.any(axis=2) @ chances
    shown = {predictions.index(bits) for bits in _EXAMPLE} | {hamming.argmin(), zero_one.argmin()}
    rows = zip(predictions, contest(hamming), contest(zero_one), strict=True)
    body = [
        # Spaced, or a spreadsheet would read the bits as a number.
        [Cell(f"({', '.join(bits)})"), number(_EXAMPLE.get(bits, 0), ".2f"), *risks]
        for position, (bits, *risks) in enumerate(rows)
        if position in shown
    ]
    caption = (
        f"Of all {len(predictions)} predictions, {predictions[hamming.argmin()]} has the least "
        f"expected Hamming loss, and {predictions[zero_one.argmin()]} the least expected zero-one "
        "loss."
    )
    columns = ungrouped("Label set", "Probability", "Hamming risk", "Zero-one risk")
    return Table("slides_worked_example", "The worked example", caption, columns, body)


def _real_exhibits(study: Study) -> list[Table | Plot]:
    scenario = study.scenarios[0]
    datasets = [name for name in study.results.datasets if name not in _PUBLISHED]
    ranked = [name for name in study.datasets if name not in _PUBLISHED]
    if not ranked:
        return []
    panels, tables = {}, []
    for column in filter(study.has, (*_LOSSES, "rank_loss")):
        losses = study.losses(scenario, column).loc[datasets]
        # Only methods with this loss on every ranked dataset: some give no scores to rank by.
        complete = losses.loc[ranked].dropna(axis=1)
        body = [
            [Cell(name), *contest(row, absent=BLANK if column == "rank_loss" else GAP)]
            for name, row in losses.iterrows()
        ]
        footer = []
        if not complete.empty:
            ranks = compare(complete, control=complete.columns[0]).ranks.reindex(losses.columns)
            footer.append([Cell("Average rank"), *rank_cells(ranks)])
        heading = f"{criterion_name(column).removesuffix(' loss')} loss"
        caption = "Means over folds; the best is bold."
        if column == "rank_loss":
            caption += " A method that gives no score for each label has no rank loss."
        columns = ungrouped("Dataset", *losses.columns)
        name, title = f"slides_real_{column}", f"{heading} on the real datasets"
        tables.append(Table(name, title, caption, columns, body, footer))
        panels[heading] = losses
    caption = "Means over folds; further left is better."
    return [dot_plot(study, panels, "slides_real", "The real datasets", caption), *tables]
