import json
import shlex

import pandas as pd
import pytest

from tverskyml.cli import main

TAGS = [["wet"], ["cold", "wet"], ["dry"], ["cold"], ["dry", "wet"], ["cold", "wet"]] * 3
FRAME = pd.DataFrame(
    {
        "key": [f"k{i}" for i in range(18)],
        "note": [f"day {'x' * i} was \x1b[31m like no other" for i in range(18)],
        "place": ["Hill", "hill", "Vale"] * 6,
    }
)
LAYOUTS = {
    "sky": lambda: FRAME.assign(sky=list(map(";".join, TAGS))),
    "cold,dry,wet": lambda: FRAME.assign(
        **{tag: ["x" * (tag in row) for row in TAGS] for tag in ("cold", "dry", "wet")}
    ),
    "sky*": lambda: FRAME.join(pd.DataFrame([[*row, None][:2] for row in TAGS]).add_prefix("sky")),
}


def inspect(capsys, *words):
    assert main(["inspect", *map(str, words)]) == 0
    return capsys.readouterr().out


def test_it_shows_kinds_roles_tags_and_warnings(write, capsys):
    path = write("d.csv", LAYOUTS["sky"]().assign(n=2.5).to_csv(index=False))
    shown = inspect(capsys, path, "--labels", "sky", "--id-column", "key", "--ignore", "n")
    lines = [line.split() for line in shown.splitlines()]
    assert ["key", "id", "k0"] in lines
    assert ["place", "category", "feature", "Hill"] in lines
    assert ["sky", "tags", "label", "wet"] in lines
    assert ["n", "left", "out", "2.5"] in lines
    assert "Commonest tags: 'wet' (12), 'cold' (9)" in shown
    assert "Rarest tags: 'dry' (6)" in shown
    assert "warning:" in shown
    assert "['Hill', 'hill']" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("labels", LAYOUTS)
def test_it_suggests_labels_that_work(labels, write, capsys):
    path = write("d.csv", LAYOUTS[labels]().to_csv(index=False))
    suggested = shlex.split(inspect(capsys, path).partition("Likely labels: ")[2].splitlines()[0])
    assert suggested[:2] == ["--labels", labels]
    assert "18 rows with 3 labels" in inspect(capsys, path, *suggested[:2])


def test_it_suggests_label_studios_column_and_survives_one_that_it_cannot_read(write, capsys):
    rows = [{"sky": {"choices": t} if t[1:] else t[0], "odd": [{"a": "b"}]} for t in TAGS]
    shown = inspect(capsys, write("d.json", json.dumps(rows)))
    assert "Likely labels: --labels sky\n" in shown
    assert "unreadable" in shown
