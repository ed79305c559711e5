"""We replace or delete only what we wrote."""

import json

import pytest

from tverskyml import load_results
from tverskyml._util.errors import UserError
from tverskyml.results.ownership import REPORT_MANIFEST, claim, replace_files

TINY = {"datasets": 1, "methods": ["br"], "scenarios": [(2, 1)], "folds": 1}


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    paths = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


@pytest.mark.parametrize(
    "files",
    [
        {"config.yaml": "rate: 1", "figures/plot.pdf": "", "tables/mine.tex": ""},
        {"tasks/weights.npz": ""},
        {"provenance.json": '{"format_version": 1}', "config.yaml": "rate: 1"},
        {f"tasks/{'a' * 32}.npz": "", "config.yaml": "rate: 1"},
    ],
)
def test_an_unrelated_folder_is_refused_although_it_has_tasks(tmp_path, files):
    (tmp_path / "tasks").mkdir()
    fill(tmp_path, files)
    with pytest.raises(UserError, match="holds other files"), claim(tmp_path):
        pass
    assert contents(tmp_path) == files


def test_new_results_remove_the_old_report_and_nothing_of_the_users(make_run):
    folder = make_run(**TINY)
    replace_files(
        folder, {"tables/old.tex": b"ours", "tables/edited.tex": b"ours"}, REPORT_MANIFEST
    )
    theirs = {"figures/plot.pdf": "1", "tables/edited.tex": "2", "failures/notes.txt": "3"}
    fill(folder, theirs | {".draft.partial": "4"})
    load_results(folder).save(folder)
    assert theirs.items() <= contents(folder).items()
    assert (folder / ".draft.partial").exists()
    assert not (folder / "tables/old.tex").exists()


def test_an_edited_file_is_set_aside_before_it_is_replaced(tmp_path):
    replace_files(tmp_path, {"a.tex": b"first"}, REPORT_MANIFEST)
    fill(tmp_path, {"a.tex": "edited"})
    with pytest.warns(UserWarning, match="held your own work"):
        replace_files(tmp_path, {"a.tex": b"second"}, REPORT_MANIFEST)
    assert sorted(contents(tmp_path).values()) == ["edited", "second"]
    assert contents(tmp_path)["a.tex"] == "second"


def test_a_report_does_not_overwrite_a_strangers_file(tmp_path):
    fill(tmp_path, {"tables/summary.tex": "mine"})
    with pytest.raises(UserError, match="not a file that tverskyml wrote"):
        replace_files(tmp_path, {"a.csv": b"", "tables/summary.tex": b""}, REPORT_MANIFEST)
    assert contents(tmp_path) == {"tables/summary.tex": "mine"}


def test_a_manifest_of_version_1_is_honoured_within_its_folder(tmp_path):
    listed = ["tables/old.csv", "report.html", "scores.csv", "../outside"]
    fill(
        tmp_path / "run",
        dict.fromkeys(listed, "") | {REPORT_MANIFEST: json.dumps({"files": listed})},
    )
    replace_files(tmp_path / "run", {}, REPORT_MANIFEST)
    assert sorted(contents(tmp_path)) == ["outside", "run/scores.csv"]
