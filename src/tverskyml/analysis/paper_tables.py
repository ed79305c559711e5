"""The paper's Tables 2 to 18, and their like for any other scenario."""

from collections.abc import Sequence

from tverskyml.analysis.names import CRITERIA, Scenario, artefact, counted, criterion_name, listing
from tverskyml.analysis.results import Results
from tverskyml.analysis.study import Study
from tverskyml.analysis.table import (
    Cell,
    Table,
    contest,
    number,
    p_cell,
    rank_cells,
    ungrouped,
)

_DATASET_FACTS = {
    "N": ("n_samples", ","),
    "d": ("n_features", ","),
    "L": ("n_labels", ","),
    "Cardinality": ("cardinality", ".3f"),
    "Density": ("density", ".3f"),
    "Distinct sets": ("distinct_label_sets", ","),
}
# The subject of each of a scenario's three tables of losses, its title and its criteria.
_LOSS_TABLES = (
    ("example", "Example-based Tversky and zero-one loss", ("ex_tversky", "zero_one")),
    ("macro", "Macro-averaged Tversky loss", ("ma_tversky",)),
    ("micro", "Micro-averaged Tversky loss", ("mi_tversky",)),
)


def dataset_table(results: Results) -> Table:
    body = [
        [
            number(position, "d"),
            Cell(name),
            *(
                number(results.facts(name).get(key), style)
                for key, style in _DATASET_FACTS.values()
            ),
        ]
        for position, name in enumerate(results.datasets, start=1)
    ]
    caption = (
        "N rows, d features after preprocessing and L labels. Cardinality is the mean number of "
        "labels a row, and density that over L."
    )
    columns = ungrouped("No.", "Dataset", *_DATASET_FACTS)
    return Table("table_02_datasets", "The datasets", caption, columns, body, number="Table 2")


def rank_table(study: Study, scenario: Scenario, *, one_per_family: bool = False) -> Table:
    """Average ranks and the tests, on each of the 11 criteria."""
    title = f"Average ranks and tests at (γ, δ) = {scenario}"
    name, paper_number = artefact("table", "ranks", scenario, first=3)
    if one_per_family:
        study, title = study.one_per_family, f"{title}, one dataset per family"
        name, paper_number = artefact("table", "family_ranks", scenario)
    found = {column: study.comparison(scenario, column) for column in CRITERIA}
    ranks = zip(*(rank_cells(each.ranks) for each in found.values()), strict=True)
    body = [[Cell(method), *cells] for method, cells in zip(study.methods, ranks, strict=True)]
    footer = [[Cell("Friedman p"), *(p_cell(c.friedman_p, study.alpha) for c in found.values())]]
    headline = study.comparison(scenario)
    footer += [
        [Cell(f"Wilcoxon p, {rival}")]
        + [p_cell(each.wilcoxon_p[rival], study.alpha) for each in found.values()]
        for rival in headline.wilcoxon_p.index
    ]

    caption = [f"Over {counted(len(study.datasets), 'dataset')}; the best rank is bold."]
    if headline.critical_difference is not None:
        caption.append(
            f"Wilcoxon's test sets {study.control} against each rival, with Holm's correction; "
            f"p is bold where significant at α = {study.alpha:g}. Nemenyi's critical difference "
            f"is {headline.critical_difference:.3f}, or {headline.corrected_difference:.3f} "
            "corrected as in the paper."
        )
    for note in dict.fromkeys(note for each in found.values() for note in each.notes):
        where = [criterion_name(column) for column, each in found.items() if note in each.notes]
        caption.append(note if len(where) == len(found) else f"{listing(where)}: {note}")
    columns = [("", "Method"), *CRITERIA.values()]
    return Table(name, title, " ".join(caption), columns, body, footer, paper_number)


def loss_tables(study: Study, scenario: Scenario) -> list[Table]:
    """Each dataset's losses, with the average ranks below."""
    return [
        _loss_table(study, scenario, title, criteria, *artefact("table", subject, scenario, n, 3))
        for n, (subject, title, criteria) in enumerate(_LOSS_TABLES, start=7)
    ]


def _loss_table(
    study: Study,
    scenario: Scenario,
    title: str,
    criteria: Sequence[str],
    name: str,
    paper_number: str,
) -> Table:
    methods = list(study.results.methods)
    columns = ungrouped("Dataset")
    body = [[Cell(dataset)] for dataset in study.results.datasets]
    ranks = [Cell("Average rank")]
    for criterion in criteria:
        group = criterion_name(criterion) if len(criteria) > 1 else ""
        columns += [(group, method) for method in methods]
        for row, losses in zip(body, study.losses(scenario, criterion).to_numpy(), strict=True):
            row.extend(contest(losses))
        ranks += rank_cells(study.comparison(scenario, criterion).ranks.reindex(methods))
    caption = "Means over folds; the best is bold."
    if len(study.gaps):
        caption += (
            " A gap lacks the score of at least one fold. Ranks are over the "
            f"{counted(len(study.datasets), 'dataset')} on which no ranked method has a gap."
        )
    title = f"{title} at (γ, δ) = {scenario}"
    return Table(name, title, caption, columns, body, [ranks], paper_number)
