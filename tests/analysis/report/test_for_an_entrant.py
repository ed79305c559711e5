"""The short report on a user's own method, its effect sizes, and the map of scenarios."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tverskyml import load_results
from tverskyml.analysis.paper.sections import report_of
from tverskyml.analysis.report.citations import bibliography
from tverskyml.analysis.report.plot import Plot
from tverskyml.cli import main

RIVALS = ["proposed", "dembczynski", "jansche", "pillai", "ssvm", "br", "mlknn", "constant"]


def plot(folder, name):
    exhibits = report_of(load_results(folder)).exhibits()
    return next(each.content for each in exhibits if isinstance(each, Plot) and each.name == name)


def test_it_writes_the_page_and_a_papers_files_and_the_rest_on_request(make_run, capsys):
    folder = make_run(methods=["mine", *RIVALS[:6]], scenarios=[(1, 1)], control="mine", datasets=2)
    assert main(["report", str(folder)]) == 0
    assert {path.stem for path in folder.glob("[tf][ai]*/*")} == {"summary"}
    table = (folder / "for_paper/standing.tex").read_text()
    assert "kurzynski" in table
    assert "proposed" not in table
    assert main(["report", str(folder), "--all"]) == 0
    names = {path.stem for path in folder.glob("tables/*")}
    assert {"leaderboard", "ranks_g1_d1"} < names
    assert not any(name.startswith(("table_", "claims")) for name in names)


@pytest.mark.parametrize(("n_datasets", "n_marked"), [(8, 0), (12, 8)])
def test_the_diagram_shows_the_tables_test_and_ranks(n_datasets, n_marked, make_run):
    def edit(scores):
        return scores.assign(ex_tversky=scores["ex_tversky"] - 0.2 * (scores["method"] == "mine"))

    folder = make_run(methods=["mine", *RIVALS], control="mine", datasets=n_datasets, edit=edit)
    diagram, found = plot(folder, "critical_difference"), load_results(folder).compare(pool=True)
    assert len(found.beats) == diagram.ranks.index.str.startswith("▼").sum() == n_marked
    assert np.all(diagram.together) == (not n_marked)
    assert sorted(diagram.ranks) == sorted(found.ranks)


def test_a_lead_has_the_paired_t_interval(make_run):
    results = load_results(make_run(methods=["a", "b"], control="a"))
    means = results.scores.pivot_table("ex_tversky", "dataset", "method")
    interval = stats.ttest_rel(means["b"], means["a"]).confidence_interval()
    expected = [(means["b"] - means["a"]).mean(), *interval]
    assert results.compare(pool=True).leads.loc["b"].tolist() == pytest.approx(expected)


def test_a_lead_is_set_against_the_datasets_properties(make_run, tmp_path):
    def edit(scores):
        behind = (scores["method"] == "b") * scores["dataset"].str[3:].astype(int)
        return scores.assign(ex_tversky=0.3 + behind / 100)

    facts = {f"set{n}": {"imbalance": n + 1, "dependence": 1 / (n + 2)} for n in range(10)}
    folder = make_run(methods=["a", "b"], scenarios=[(1, 1)], control="a", edit=edit, facts=facts)
    exhibits = report_of(load_results(folder)).exhibits()
    table = next(e for e in exhibits if e.name == "properties" and not isinstance(e, Plot))
    found = {column.heading: column.cells[0].value for column in table.columns[1:]}
    assert found == pytest.approx({"Imbalance": 1, "Dependence": -1})


def test_the_map_shows_who_wins_in_each_scenario_of_a_grid(make_run):
    def edit(scores):
        return scores.assign(
            ex_tversky=np.where(scores["method"] == "a", scores["gamma"] / 10, 0.25)
        )

    grid = list(product([1, 2, 4], [1, 3]))
    winners = plot(
        make_run(methods=["a", "b"], scenarios=grid, control="a", edit=edit), "scenarios"
    )
    assert winners.methods.to_numpy().tolist() == [["a", "a", "b"]] * 2
    assert winners.leads.loc[3].tolist() == pytest.approx([0.15, 0.05, 0.15])
    with pytest.raises(StopIteration):
        plot(make_run(methods=["a", "b"], scenarios=grid[1:], control="a"), "scenarios")


@pytest.mark.parametrize("record", ["leaderboard", "text", "many_labels"])
def test_every_dataset_and_published_rival_is_cited(record):
    results = load_results(record)
    text = bibliography(results)
    cited = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^  key(?:words)? = (.*)", text))))
    unpublished = {"constant", "logistic_threshold", "kernel_threshold"}
    rivals = {name for name in results.methods if not name.startswith("exact")} - unpublished
    assert cited == {*results.datasets, *rivals}
    assert text.count("{") == text.count("}")


def test_old_macro_scores_stay_readable_and_never_meet_new_ones():
    record = load_results("text@1")
    old = record.scores["ma_f1"]
    assert record.compare("ma_f1", pool=True).ranks.notna().all()
    joined = record.merge(record)
    assert "ma_f1" not in joined.scores
    pd.testing.assert_series_equal(joined.scores["ma_f1_all_labels"], old, check_names=False)
