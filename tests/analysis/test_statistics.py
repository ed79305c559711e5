import subprocess
import sys
from itertools import product

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats
from statsmodels.stats.multitest import multipletests

from tverskyml._util.errors import UserError
from tverskyml.analysis import compare

# Demšar, JMLR 7, 2006, Table 6: the AUC of four variants of C4.5. The second-last row is printed
# with .975 twice but ranked without a tie, so it has a further digit here.
DEMSAR = pd.DataFrame(
    [
        [0.763, 0.768, 0.771, 0.798],
        [0.599, 0.591, 0.590, 0.569],
        [0.954, 0.971, 0.968, 0.967],
        [0.628, 0.661, 0.654, 0.657],
        [0.882, 0.888, 0.886, 0.898],
        [0.936, 0.931, 0.916, 0.931],
        [0.661, 0.668, 0.609, 0.685],
        [0.583, 0.583, 0.563, 0.625],
        [0.775, 0.838, 0.866, 0.875],
        [1.000, 1.000, 1.000, 1.000],
        [0.940, 0.962, 0.965, 0.962],
        [0.619, 0.666, 0.614, 0.669],
        [0.972, 0.981, 0.9751, 0.975],
        [0.957, 0.978, 0.946, 0.970],
    ],
    columns=["C4.5", "+m", "+cf", "+m+cf"],
)


def random_table(seed, n_datasets=24, n_methods=6):
    losses = np.random.default_rng(seed).random((n_datasets, n_methods))
    return pd.DataFrame(losses + 0.08 * np.arange(n_methods), columns=list("abcdef")[:n_methods])


def test_demsars_worked_example():
    found = compare(1 - DEMSAR, control="C4.5")
    assert found.ranks.round(3).tolist() == [3.143, 2.000, 2.893, 1.964]
    assert found.critical_difference == pytest.approx(1.25, abs=0.005)
    # He does not correct for ties: three pairs and one group of four.
    correction = 1 - (3 * (2**3 - 2) + (4**3 - 4)) / (14 * (4**3 - 4))
    assert found.friedman_statistic * correction == pytest.approx(9.28, abs=0.01)
    assert found.friedman_p == pytest.approx(stats.chi2.sf(found.friedman_statistic, 3))
    assert found.record.loc["+m"].tolist() == [2, 2, 10]
    assert "+m" in found.loses_to


def test_critical_differences_at_the_papers_size():
    found = compare(random_table(0), control="a")
    assert found.critical_difference == pytest.approx(1.539, abs=5e-4)
    assert round(found.corrected_difference, 2) == 1.59


@pytest.mark.parametrize("seed", range(4))
def test_critical_difference_separates_the_pairs_that_scikit_posthocs_does(seed):
    table = random_table(seed)
    found = compare(table, control="a")
    gaps = np.abs(np.subtract.outer(*[found.ranks.to_numpy()] * 2))
    expected = scikit_posthocs.posthoc_nemenyi_friedman(table).to_numpy() < 0.05
    assert expected.any()
    np.testing.assert_array_equal(gaps > found.critical_difference, expected)


@pytest.mark.parametrize("n_datasets", [2, 9, 24, 50, 80])
def test_wilcoxon_matches_scipy_with_holm_over_the_controls_comparisons(n_datasets):
    table = random_table(1, n_datasets)
    raw = [stats.wilcoxon(table["c"], table[rival]).pvalue for rival in "abdef"]
    found = compare(table, control="c")
    assert found.wilcoxon_p.index.tolist() == list("abdef")
    np.testing.assert_allclose(found.wilcoxon_p, multipletests(raw, method="holm")[1])


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_with_ties_and_zeros_matches_enumeration(seed):
    steps = np.random.default_rng(seed).integers(0, 5, (11, 2))
    margins = np.diff(steps).ravel()
    margins = margins[margins != 0]
    ranks = stats.rankdata(np.abs(margins))
    sums = np.array(list(product([-1, 1], repeat=len(ranks)))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(np.sign(margins) @ ranks))
    # In tenths, equal differences are not equal as floats.
    found = compare(pd.DataFrame(steps * 0.1, columns=["a", "b"]), control="a")
    assert found.wilcoxon_p["b"] == pytest.approx(expected)


def test_direction_follows_the_signed_ranks_and_not_the_count_of_wins():
    margins = np.r_[np.full(26, -0.001), np.full(24, 0.1)]
    found = compare(pd.DataFrame({"a": 0.5, "b": 0.5 + margins}), control="a")
    assert found.ranks["a"] > found.ranks["b"]
    assert (found.beats, found.loses_to) == (("b",), ())


@pytest.mark.parametrize("value", [0.3, 0.1234567890125, 1 / 8192, 3e-20])
def test_rounding_noise_does_not_break_a_tie(value):
    table = pd.DataFrame({"a": [np.nextafter(value, 0)] * 9, "b": np.nextafter(value, 1)})
    found = compare(table.assign(c=value * (1 + 1e-9)), control="a")
    assert found.ranks.tolist() == [1.5, 1.5, 3]
    assert found.wilcoxon_p["b"] == 1


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (random_table(0, 1, 3), "One dataset is too few"),
        (random_table(0, 9, 1), "only one method"),
        (random_table(0, 9, 2), "too few for Friedman"),
        (random_table(0, 9, 4) * 0, "All methods are tied"),
    ],
)
def test_a_test_that_cannot_run_is_explained_and_never_nan(table, words):
    found = compare(table, control="a")
    assert found.friedman_p is None
    assert words in " ".join(found.notes)
    assert found.wilcoxon_p.notna().all()
    assert found.ranks.notna().all()


@pytest.mark.parametrize(("n_datasets", "possible"), [(7, False), (8, True)])
def test_says_when_even_a_clean_sweep_could_not_be_significant(n_datasets, possible):
    found = compare(random_table(0, n_datasets) + 10 * np.arange(6), control="a")
    assert found.can_reject == bool(found.beats) == possible
    assert bool(found.notes) != possible


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame({"a": [1, np.nan]}, ["x", "y"]), {}, "'a' has no finite loss on dataset 'y'"),
        (pd.DataFrame({"a": ["low"]}), {}, "no finite loss"),
        (pd.DataFrame({"aa": [1]}), {}, "Did you mean 'aa'"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "two columns named 'a'"),
        (pd.DataFrame({"a": [1]}), {"alpha": 5}, "alpha"),
        (pd.DataFrame(), {}, "data frame"),
    ],
)
def test_bad_input_is_refused(table, options, message):
    with pytest.raises(UserError, match=message):
        compare(table, control="a", **options)


def test_importing_the_statistics_does_not_import_matplotlib():
    code = "import sys, tverskyml.analysis; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_tied_datasets_do_not_count_toward_enough_for_significance():
    table = pd.DataFrame({"a": np.zeros(12), "b": [1.0] * 5 + [0.0] * 7})
    found = compare(table, control="a")
    assert not found.can_reject
    assert "12 datasets, with 7 or more tied in each pair, are too few" in found.notes[-1]
    table.loc[5, "b"] = 1
    assert compare(table, control="a").beats == ("b",)
