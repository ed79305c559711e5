import re

import pytest

from tverskyml._files import CHECKOUT


def test_saved_model_example_labels_a_new_file(write, tmp_path, monkeypatch):
    if CHECKOUT is None:
        pytest.skip("the docs are not installed")
    page = (CHECKOUT / "docs/own-data.md").read_text("utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    moods = ["rock,1,0", "jazz,0,1", "folk,1,1"]
    rows = "".join(f"s{i},{90 + i % 7 if i else ''},{moods[i % 3]}\n" for i in range(90))
    write("songs.csv", "id,tempo,genre,happy,sad\n" + rows)
    write("new.csv", "genre,id,tempo\nrock,a,91\njazz,b,\n")
    monkeypatch.chdir(tmp_path)
    exec(example, names := {})
    assert names["model"].predict(names["new"].X).tolist() == [[1, 0], [0, 1]]
