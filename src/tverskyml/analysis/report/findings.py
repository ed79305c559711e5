"""The report's sentences: what the run lacks, and what it found."""

from tverskyml._util.words import counted, listing
from tverskyml.analysis.report.names import phrase
from tverskyml.analysis.report.summary_tables import best_rival, wins_ties_losses
from tverskyml.analysis.report.table import value_text
from tverskyml.analysis.standings import Standings
from tverskyml.analysis.statistics import Comparison
from tverskyml.metrics.criterion import ESTIMATE_ERROR, NEEDS, OVER_ALL_LABELS, PAPER_CRITERIA
from tverskyml.results.records import recorded_methods, refit_advice
from tverskyml.results.schema import DEFAULT_CRITERION, Scenario

_GAPS_NAMED = 6


def notices(standings: Standings) -> list[str]:
    """What a reader must know before trusting any number, and then the run's own notes."""
    run, found = standings.results, []
    if missing := run.provenance.missing_datasets:
        found.append(
            f"This run lacks {counted(len(missing), 'dataset')}: {listing(missing)}. To get them, "
            "run again with a network connection and TVERSKYML_OFFLINE unset, or with "
            "TVERSKYML_DATA_MIRROR set to a folder that holds them."
        )
    if len(standings.gaps):
        found.append(_gap_notice(standings.by(DEFAULT_CRITERION)))
    found += _lacking_notices(standings)
    if standings.datasets and standings.criterion != run.view.criterion:
        found.append(
            f"No method has {run.view.criterion}, so {phrase(standings.criterion)} heads the "
            "report."
        )
    if standings.datasets and (wanted := run.view.control) not in (None, standings.control):
        found.append(
            f"The control, {wanted}, is not among the ranked methods, so {standings.control} takes "
            "its place."
        )
    return [*found, *run.provenance.notes]


def findings(standings: Standings, *, whole: bool = True) -> list[str]:
    """``whole`` puts a sentence on the whole study before those on each scenario."""
    found = []
    if len(standings.methods) > 1:
        found += [_overall(standings)] if whole else []
        found += [_scenario(standings, scenario) for scenario in standings.scenarios]
    everyone = standings.by(DEFAULT_CRITERION)
    found += _decisions(everyone)
    has_families = everyone.one_per_family is not everyone
    if has_families and everyone.comparison(everyone.scenarios[0]).can_reject:
        found.append(_families(everyone))
    notes = [note for s in standings.scenarios for note in standings.comparison(s).notes]
    return [*found, *dict.fromkeys(notes)]


def significance(found: Comparison) -> str:
    """What Wilcoxon's test says of the control, as the rest of a sentence about it."""
    sides = {"better": found.beats, "worse": found.loses_to}
    parts = [f"{side} than {_named(rivals, found)}" for side, rivals in sides.items() if rivals]
    if not parts:
        return "differs significantly from no rival"
    return f"is significantly {', and '.join(parts)}"


def _named(rivals: tuple[str, ...], found: Comparison) -> str:
    """The rivals, or the others where that is much shorter."""
    others = [name for name in found.record.index if name not in rivals]
    if len(rivals) <= max(5, len(others)):
        return listing(rivals)
    return f"every rival but {listing(others)}" if others else f"all {len(rivals)} rivals"


def _gap_notice(standings: Standings) -> str:
    run = standings.results
    pairs = standings.gaps.groupby(["method", "dataset"], sort=False).size().index
    where = [f"{method} on {dataset}" for method, dataset in pairs]
    failures = run.provenance.failures
    cause = f"The run recorded {counted(len(failures), 'failure') if failures else 'no failure'}."
    left_out = [
        *(f"(γ, δ) = {s}" for s in run.scenarios if s not in standings.scenarios),
        *(method for method in run.methods if method not in (*standings.methods, *standings.aside)),
        *(dataset for dataset in run.datasets if dataset not in standings.datasets),
    ]
    effect = f"Ranks, tests and means leave out {listing(left_out)}."
    return (
        f"Scores are missing for {listing(where, _GAPS_NAMED)}: a gap of "
        f"{counted(standings.gaps.sum(), 'row')}. {cause} "
        f"{effect if standings.datasets else 'Nothing is left to rank.'} Repeat the run to compute "
        "only what is missing."
    )


def _lacking_notices(standings: Standings) -> list[str]:
    """Which methods lack which criteria, and why."""
    run = standings.results
    failed = {(f.method, f.error) for f in run.provenance.failures if f.criterion}
    groups: dict[tuple[tuple[str, ...], str], list[str]] = {}
    for name, measure in run.criteria.items():
        if name not in PAPER_CRITERIA and (methods := standings.by(name).lacking):
            need = "a method's own estimate()" if name == ESTIMATE_ERROR else NEEDS[measure.needs]
            groups.setdefault((methods, need), []).append(name)

    def advice(methods: tuple[str, ...], criteria: list[str]) -> str:
        """Only for a criterion that was asked for, of methods that came from a record."""
        is_asked = {run.view.criterion, *run.view.criteria} & {*criteria}
        recorded = [method for method in methods if is_asked and method in recorded_methods(run)]
        older = [OVER_ALL_LABELS[c] for c in criteria if recorded and c in OVER_ALL_LABELS]
        instead = f" Older records have {listing(older)} in its place." if older else ""
        return instead + refit_advice(run, recorded, run.provenance.command)

    found = [
        f"{listing(methods)} {'lacks' if len(methods) == 1 else 'lack'} {listing(names)}, which "
        f"{'needs' if len(names) == 1 else 'need'} {need}. The ranks there leave "
        f"{'it' if len(methods) == 1 else 'them'} out.{advice(methods, names)}"
        for (methods, need), names in groups.items()
    ]
    return found + [f"On some folds of {method}: {error}" for method, error in sorted(failed)[:3]]


def _overall(standings: Standings) -> str:
    means, control = standings.cells().mean(), standings.control
    rival = (standings.sign * means.drop(control)).idxmin()
    wins, ties, defeats = wins_ties_losses(standings, best_rival(standings))
    count = wins + ties + defeats
    return (
        f"The mean {phrase(standings.criterion)} of {control} is {value_text(means[control])}, "
        f"against {value_text(means[rival])} for its best rival, {rival}. It is best or joint best "
        f"in {wins + ties} of {counted(count, 'dataset-scenario cell')} "
        f"({(wins + ties) / count:.0%})."
    )


def _scenario(standings: Standings, scenario: Scenario) -> str:
    found = standings.comparison(scenario)
    best = found.ranks.index[found.ranks == found.ranks.min()]
    text = (
        f"At (γ, δ) = {scenario}, {listing(best)} {'has' if len(best) == 1 else 'share'} the best "
        f"average rank, {found.ranks.min():.2f}"
    )
    if not found.can_reject:
        return f"{text}."
    if list(best) == [standings.control]:
        text += ", and"
    elif standings.control in best:
        text += f"; {standings.control}"
    else:
        text += f"; {standings.control} has {found.ranks[standings.control]:.2f}, and"
    return f"{text} {significance(found)}."


def _decisions(standings: Standings) -> list[str]:
    found = []
    if standings.has("proved_optimal"):
        for method, share in standings.cells("proved_optimal").dropna(axis=1).mean().items():
            found.append(
                f"In the mean over cells, {method} proves {share:.1%} of its predictions optimal "
                "for the posterior that it estimated."
            )
    if standings.has("expected_loss"):
        observed = standings.cells(DEFAULT_CRITERION).mean()
        for method, loss in standings.cells("expected_loss").dropna(axis=1).mean().items():
            found.append(
                f"By its probabilities for the test rows, the loss that {method} expects is "
                f"{value_text(loss)}; the loss observed is {value_text(observed[method])}."
            )
    return found


def _families(standings: Standings) -> str:
    changed = total = 0
    for scenario in standings.scenarios:
        for criterion in PAPER_CRITERIA:
            before = standings.comparison(scenario, criterion)
            after = standings.one_per_family.comparison(scenario, criterion)
            better, worse = {*before.beats} ^ {*after.beats}, {*before.loses_to} ^ {*after.loses_to}
            changed += len(better | worse)
            total += len(before.wilcoxon_p)
    return (
        f"Related datasets are not independent. With one per family "
        f"({len(standings.one_per_family.datasets)} of {len(standings.datasets)}), the outcome "
        f"changes in {changed} of the {total} Wilcoxon tests."
    )
