"""The report's sentences: what the run lacks, and what it found."""

from collections.abc import Sequence

from tverskyml.analysis.claims import FAILS, HOLDS, IN_PART, NOT_TESTED, Verdict, significance
from tverskyml.analysis.names import CRITERIA, HEADLINE, Scenario, counted, listing
from tverskyml.analysis.statistics import compare
from tverskyml.analysis.study import Study
from tverskyml.analysis.table import loss_text

_GAPS_NAMED = 6


def notices(study: Study) -> list[str]:
    """What a reader must know before trusting any number."""
    run, found = study.results, []
    if missing := run.provenance["missing_datasets"]:
        found.append(
            f"This run lacks {counted(len(missing), 'dataset')}: {listing(missing)}. To get them, "
            "run again with a network connection and TVERSKYML_OFFLINE unset, or with "
            "TVERSKYML_DATA_MIRROR set to a folder that holds them."
        )
    if len(study.gaps):
        found.append(_gap_notice(study))
    if study.datasets and (wanted := str(run.config.get("control"))) != study.control:
        found.append(
            f"The control, {wanted}, is not among the ranked methods, so {study.control} takes "
            "its place."
        )
    return found


def findings(study: Study, verdicts: Sequence[Verdict]) -> list[str]:
    found = _claims(verdicts)
    if len(study.methods) > 1:
        found += [_overall(study), *(_scenario(study, s) for s in study.scenarios)]
    found += _decisions(study)
    if study.one_per_family is not study and study.comparison(study.scenarios[0]).can_reject:
        found.append(_families(study))
    notes = (note for scenario in study.scenarios for note in study.comparison(scenario).notes)
    return [*found, *dict.fromkeys(notes)]


def _gap_notice(study: Study) -> str:
    run = study.results
    pairs = study.gaps.groupby(["method", "dataset"], sort=False).size().index
    where = [f"{method} on {dataset}" for method, dataset in pairs]
    if len(where) > _GAPS_NAMED:
        where[_GAPS_NAMED - 1 :] = [f"{len(where) - _GAPS_NAMED + 1} more"]
    failures = run.provenance["failures"]
    cause = f"The run recorded {counted(len(failures), 'failure') if failures else 'no failure'}."
    left_out = [
        *(f"(γ, δ) = {s}" for s in run.scenarios if s not in study.scenarios),
        *(method for method in run.methods if method not in study.methods),
        *(dataset for dataset in run.datasets if dataset not in study.datasets),
    ]
    effect = f"Ranks, tests and means leave out {listing(left_out)}."
    return (
        f"Scores are missing for {listing(where)}: a gap of {counted(study.gaps.sum(), 'row')}. "
        f"{cause} {effect if study.datasets else 'Nothing is left to rank.'} Repeat the run to "
        "compute only what is missing."
    )


def _claims(verdicts: Sequence[Verdict]) -> list[str]:
    if all(verdict.outcome == NOT_TESTED for verdict in verdicts):
        return []
    verbs = {
        HOLDS: (HOLDS, "hold"),
        IN_PART: (IN_PART, "hold in part"),
        FAILS: (FAILS, "do not hold"),
        NOT_TESTED: ("is not tested", "are not tested"),
    }
    parts = []
    for outcome, (singular, plural) in verbs.items():
        if numbers := [str(verdict.number) for verdict in verdicts if verdict.outcome == outcome]:
            verb, noun = (singular, "no.") if len(numbers) == 1 else (plural, "nos.")
            parts.append(f"{len(numbers)} {verb} ({noun} {', '.join(numbers)})")
    return [f"Of the paper's {len(verdicts)} claims, {listing(parts)}."]


def _overall(study: Study) -> str:
    cells = study.cells(HEADLINE)
    own, rivals = cells[study.control], cells.drop(columns=study.control)
    pair = own.to_frame("control").assign(rival=rivals.min(axis=1))
    kept = len(cells) - compare(pair, control="control").record.loc["rival", "losses"]
    return (
        f"The mean example-based Tversky loss of {study.control} is {loss_text(own.mean())}, "
        f"against {loss_text(rivals.mean().min())} for its best rival, {rivals.mean().idxmin()}. "
        f"It is best or joint best in {kept} of {counted(len(cells), 'dataset-scenario cell')} "
        f"({kept / len(cells):.0%})."
    )


def _scenario(study: Study, scenario: Scenario) -> str:
    found = study.comparison(scenario)
    best = found.ranks.index[found.ranks == found.ranks.min()]
    text = (
        f"At (γ, δ) = {scenario}, {listing(best)} {'has' if len(best) == 1 else 'share'} the best "
        f"average rank on that loss, {found.ranks.min():.2f}"
    )
    if not found.can_reject:
        return f"{text}."
    if list(best) == [study.control]:
        text += ", and"
    elif study.control in best:
        text += f"; {study.control}"
    else:
        text += f"; {study.control} has {found.ranks[study.control]:.2f}, and"
    return f"{text} {significance(found)}."


def _decisions(study: Study) -> list[str]:
    found = []
    if study.has("proved_optimal"):
        for method, share in study.cells("proved_optimal").dropna(axis=1).mean().items():
            found.append(
                f"In the mean over cells, {method} proves {share:.1%} of its predictions optimal "
                "for the posterior that it estimated."
            )
    if study.has("expected_loss"):
        observed = study.cells(HEADLINE).mean()
        for method, loss in study.cells("expected_loss").dropna(axis=1).mean().items():
            found.append(
                f"The loss that {method} expects is {loss_text(loss)}; the loss observed is "
                f"{loss_text(observed[method])}."
            )
    return found


def _families(study: Study) -> str:
    changed = total = 0
    for scenario in study.scenarios:
        for criterion in CRITERIA:
            before = study.comparison(scenario, criterion)
            after = study.one_per_family.comparison(scenario, criterion)
            better, worse = {*before.beats} ^ {*after.beats}, {*before.loses_to} ^ {*after.loses_to}
            changed += len(better | worse)
            total += len(before.wilcoxon_p)
    return (
        f"Related datasets are not independent. With one per family "
        f"({len(study.one_per_family.datasets)} of {len(study.datasets)}), the outcome changes in "
        f"{changed} of the {total} Wilcoxon tests."
    )
