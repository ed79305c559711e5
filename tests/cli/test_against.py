"""Runs against an earlier folder."""

import shutil

from tverskyml import load_results
from tverskyml.cli import main

LATER = "methods=[first]", "against=out", "output=later"


def repeat(folder, *words):
    return main(["run", "--repeat", folder, "--config-dir", "conf", "report=false", *words])


def test_a_rivals_old_failure_is_shown_but_does_not_fail_the_run(lab):
    lab.switch_on("raises")
    assert lab.run("methods=[second]") == 1
    assert lab.run(*LATER, "report=true") == 0
    assert {each["method"] for each in lab.provenance("later")["failures"]} == {"second"}


def test_a_repeat_holds_only_the_methods_that_were_selected(lab):
    assert lab.run("methods=[second]") == lab.run(*LATER) == 0
    load_results("later").select(methods=["first"]).save("part")
    assert repeat("part", "output=again", "n_jobs=1") == 0
    assert set(lab.scores("again")["method"]) == {"first"}


def test_a_repeat_follows_rivals_that_have_moved(lab, capsys):
    assert lab.run("methods=[second]") == lab.run(*LATER) == 0
    shutil.move("out", "moved")
    assert repeat("later", "output=again") != 0
    assert "against=out: no such folder" in capsys.readouterr().err
    assert repeat("later", "output=again", "against=moved", "n_jobs=1") == 0
    assert lab.scores("again").equals(lab.scores("later"))
