"""format_1/ was written by release 0.1.0. Every later release must open it: never rewrite it."""

from pathlib import Path

import pandas as pd

from tverskyml.cli import main

FOLDER = Path(__file__).parent / "format_1"


def test_report_opens_format_1(tmp_path, capsys):
    assert main(["report", str(FOLDER), "-o", str(tmp_path)]) == 0
    means = pd.read_csv(FOLDER / "scores.csv").groupby("method")["ex_tversky"].mean()
    summary = capsys.readouterr().out
    for mean in means:
        assert f"{mean:.3f}".removeprefix("0") in summary
    assert "synthetic_xor" in (tmp_path / "report.html").read_text("utf-8")
