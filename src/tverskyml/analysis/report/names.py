"""What the report calls the criteria, the methods and its files."""

from dataclasses import replace

from tverskyml._util.errors import UserError
from tverskyml._util.words import counted
from tverskyml.analysis.standings import Standings
from tverskyml.metrics.criterion import BUILT_IN
from tverskyml.results.records import users_methods
from tverskyml.results.results import Results
from tverskyml.results.schema import Scenario

AUTHORS = "trajdos_kurzynski"
_AVERAGES = {
    "ex": ("Example", "example-based"),
    "ma": ("Macro", "macro-averaged"),
    "mi": ("Micro", "micro-averaged"),
}
# In a heading, and in a sentence. Any other built-in measure is just spelt out.
_MEASURES = {
    "hamming": ("Hamming", "Hamming loss"),
    "zero_one": ("Zero-one", "zero-one loss"),
    "tversky": ("Tversky", "Tversky loss"),
    "jaccard": ("Jaccard", "Jaccard index"),
    "one_error": ("One-error", "one-error"),
    "brier": ("Brier", "Brier score"),
    "ece": ("ECE", "expected calibration error"),
    "estimate_error": ("Estimate error", "error of the estimate"),
    "f1_all_labels": ("F1 all labels", "F1 all labels"),
    **{name: (name.upper(), name.upper()) for name in ("fdr", "fnr", "f1", "auc")},
}


def heading(criterion: str) -> tuple[str, str]:
    """A column's group, which may be empty, and its own heading."""
    average, measure = _words(criterion)
    return average[0], measure[0]


def criterion_name(criterion: str) -> str:
    return " ".join(heading(criterion)).strip()


def phrase(criterion: str, *, capital: bool = False) -> str:
    """The criterion inside a sentence, or at its start. A user's keeps its spelling."""
    average, measure = _words(criterion)
    text = f"{average[1]} {measure[1]}".strip()
    return text[0].upper() + text[1:] if capital and criterion in BUILT_IN else text


def extent(standings: Standings) -> str:
    """How many datasets are ranked, as in “over 24 datasets”."""
    return counted(len(standings.datasets), "dataset")


def stem(subject: str, scenario: Scenario | None) -> str:
    return f"{subject}_g{scenario.gamma:.15g}_d{scenario.delta:.15g}" if scenario else subject


def display_names(results: Results) -> dict[str, str]:
    """In a study of the user's own method, the paper's is not the one that is proposed."""
    own, names = users_methods(results), {}
    for name in results.methods:
        usual = name.replace("proposed", AUTHORS, 1) if own and name not in own else name
        names[name] = str(results.view.display_names.get(name, usual))
    if len(set(names.values())) < len(names):
        raise UserError("display_names gives two methods one name. Give each its own.")
    return names


def displayed(results: Results) -> Results:
    """The results with each method under its display name."""
    names = display_names(results)
    failures = [replace(each, method=names[each.method]) for each in results.provenance.failures]
    records = [
        replace(each, methods=[names[name] for name in each.methods if name in names])
        for each in results.provenance.records
    ]
    return replace(
        results,
        scores=results.scores.assign(method=results.scores["method"].map(names)),
        methods={names[name]: method for name, method in results.methods.items()},
        view=replace(
            results.view, control=names.get(str(results.view.control), results.view.control)
        ),
        provenance=replace(results.provenance, failures=failures, records=records),
        references={
            row._replace(method=names[row.method]): each for row, each in results.references.items()
        },
        recorded_choices={},
        real_names={shown: name for name, shown in names.items()},
    )


def _words(criterion: str) -> tuple[tuple[str, str], tuple[str, str]]:
    if criterion not in BUILT_IN:
        return ("", ""), (criterion, criterion)
    prefix, _, rest = criterion.partition("_")
    measure = rest if prefix in _AVERAGES else criterion
    spelt = measure.replace("_", " ")
    return _AVERAGES.get(prefix, ("", "")), _MEASURES.get(measure, (spelt.capitalize(), spelt))
