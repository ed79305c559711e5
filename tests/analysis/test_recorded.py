import pytest

from tverskyml.analysis.recorded import compare_with_recorded

SMALL = {"datasets": 2, "methods": ["a", "b"], "scenarios": [(1, 1), (2, 1)], "folds": 2}


def nudge(scores):
    row = scores.query("dataset == 'set1' and method == 'b' and fold == 1 and gamma == 2").index
    scores.loc[row, "mi_fnr"] += 0.25
    return scores.assign(fit_seconds=99).iloc[::-1].copy()


def test_the_largest_difference_is_located_and_times_are_ignored(make_run):
    text = compare_with_recorded(make_run(**SMALL, edit=nudge), make_run(**SMALL))
    assert "16 of this run's 16 rows" in text
    assert text.endswith("is 0.25 (mi_fnr of b on set1, fold 1, at (2, 1)).")


@pytest.mark.parametrize(
    "change",
    [
        {"facts": {"set1": {"checksum": "other"}}},
        {
            "method_configs": {
                "a": {"_target_": "made_up.a"},
                "b": {"_target_": "made_up.b", "C": 2},
            }
        },
    ],
)
def test_a_dataset_or_method_that_has_changed_is_not_compared(make_run, change):
    text = compare_with_recorded(make_run(**SMALL, **change, edit=nudge), make_run(**SMALL))
    assert "8 of this run's 16 rows" in text
    assert text.endswith("the largest difference is 0.")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"seed": 1}, "differ in seed"),
        ({"folds": 3}, "differ in cv"),
        ({"base": {"_target_": "Other"}}, "differ in base"),
        ({"scenarios": [(5, 5)]}, "have no score for the same"),
        ({"datasets": ["new"]}, "have no score for the same"),
    ],
)
def test_other_settings_are_named_and_not_compared(make_run, change, reason):
    text = compare_with_recorded(make_run(**SMALL | change), make_run(**SMALL))
    assert text.startswith("Not compared")
    assert reason in text
