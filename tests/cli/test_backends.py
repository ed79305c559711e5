"""joblib schedules the folds, on whichever back end the user picks."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from pandas.testing import assert_frame_equal

from tverskyml import run_study


@pytest.fixture
def submitted():
    """Registers the back end "counting", and gives the size of each batch that it is handed."""
    sizes = []

    class Counting(joblib.ParallelBackendBase):
        supports_retrieve_callback = True

        def effective_n_jobs(self, n_jobs):
            return n_jobs

        def submit(self, batch, callback):
            sizes.append(len(batch))
            future = pool.submit(batch)
            future.add_done_callback(callback)
            return future

        def retrieve_result_callback(self, future):
            return future.result()

    with ThreadPoolExecutor(1) as pool:
        joblib.register_parallel_backend("counting", Counting)
        yield sizes


def study(**options):
    words = ["labels=[happy,sad,loud]", *options.pop("overrides", ())]
    return run_study(["songs.csv"], ["first"], config_dir="conf", cv=4, overrides=words, **options)


def test_every_fold_passes_through_a_back_end_that_is_named(lab, submitted):
    assert lab.run("n_jobs=2", "launcher.backend=counting") == 0
    assert submitted == [1] * 4
    assert_frame_equal(lab.scores(), lab.undisturbed_scores())


def test_parallel_config_picks_the_back_end_unless_there_is_one_job(lab, submitted):
    with joblib.parallel_config("counting", n_jobs=2):
        alone = study(n_jobs=1).scores
        assert submitted == []
        together = study().scores
    assert submitted == [1] * 4
    assert together["hamming"].tolist() == alone["hamming"].tolist()


def test_the_named_back_end_wins_over_the_surrounding_one(lab, submitted):
    with joblib.parallel_config("multiprocessing"):
        study(n_jobs=2, overrides=["launcher.backend=counting"])
    assert submitted == [1] * 4


def test_a_surrounding_back_end_that_cannot_serve_is_passed_over(lab):
    with joblib.parallel_config("multiprocessing"), pytest.warns(UserWarning, match="uses threads"):
        assert len(study(n_jobs=2).scores) == 16


def test_a_fork_during_the_run_does_not_hold_up_its_end(lab):
    lab.switch_on("waits", method="first", value=0)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(study, n_jobs=2)
        lab.wait_until(lambda: lab.fits("first"))
        with multiprocessing.get_context("fork").Pool(1):
            lab.switch_off("waits", method="first")
            assert len(running.result(timeout=120).scores) == 16


def test_loky_scores_as_one_process_does_and_either_resumes_the_other(lab):
    assert lab.run("n_jobs=2", "launcher.backend=loky") == 0
    assert_frame_equal(lab.scores(), lab.undisturbed_scores())
    assert lab.run() == 0
    assert lab.provenance()["work"]["entries_computed"] == 0
