"""The manual's examples run, and the recorded studies still open."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tverskyml import load_results
from tverskyml.cli import main
from tverskyml.results.records import recorded_studies

ROOT = Path(__file__).parents[1]
RECORDED = ROOT / "results/recorded"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def shell_commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


@pytest.mark.parametrize(
    "page", ["README.md", "docs/classifier.md", "docs/many-labels.md", "docs/recipes.md"]
)
def test_python_examples_run(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert capsys.readouterr().out


@pytest.fixture
def no_gallery(monkeypatch):
    """Radars take most of a report's time, and tests/report draws them."""
    monkeypatch.setattr("tverskyml.analysis.report.contents._figures", lambda *arguments: [])


@pytest.mark.usefixtures("no_gallery")
def test_the_benchmark_page_runs(real_dataset, tmp_path, monkeypatch, capsys):
    real_dataset("yeast")
    monkeypatch.setenv("TVERSKYML_OFFLINE", "1")
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    first, *others = blocks("docs/benchmark.md", "python")
    assert len(first.splitlines()) <= 10
    exec("\n".join([first, *others]), {})
    table = capsys.readouterr().out.partition(r"\begin{tabular}")[2]
    assert all(f"\n{name} & " in table for name in ("mine", r"trajdos\_kurzynski", "ssvm"))

    for program, *words in shell_commands("docs/benchmark.md"):
        if program == "python":
            subprocess.run([sys.executable, "-IS", *words], check=True)
        else:
            assert main([*words, *["n_jobs=1"] * (words[0] == "run")]) == 0
    assert "theirs" in Path("joined/tables/summary.tex").read_text()
    assert "worst_recall in each" in Path("by_recall/tables/summary.md").read_text("utf-8")
    assert Path("sweep/figures/sweep_n_neighbors.pdf").exists()


@pytest.mark.usefixtures("no_gallery")
def test_the_reviewers_page_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for _, *words in shell_commands("docs/reviewers.md"):
        if words[0] == "run":
            grid = "[[1,1],[1,3],[3,1],[3,3]]" if "output=map" in words else "[[1,1]]"
            words += ["datasets=[sf2]", f"scenarios={grid}", "n_jobs=1"]
            words += ["rivals=[proposed,br]"] * ("against=leaderboard" in words)
        assert main(words + ["--show"] * ("launcher=slurm" in words)) == 0  # see test_slurm.py
    assert "min\\_samples\\_leaf & {[}1, 5{]}" in Path("standing/for_paper/choices.tex").read_text()
    assert "3 seeds" in Path("standing/for_paper/standing.tex").read_text()
    for name in ("calibration/figures/reliability", "map/figures/scenarios"):
        assert Path(f"{name}.pdf").exists()
    curve = pd.read_csv("curve/tables/sweep_train.share.csv").query("Method == 'br'")
    whole = pd.read_csv("calibration/scores.csv").query("method == 'br'")["ex_tversky"]
    assert curve["Mean"].iloc[-1] == pytest.approx(whole.mean())
    assert curve["to"].iloc[-1] == pytest.approx(
        whole.mean() + 4.3027 * whole.std() * (5 / 6) ** 0.5, 1e-3
    )


def test_the_tutorial_runs_and_shows_what_it_prints(real_dataset, tmp_path, monkeypatch, capsys):
    real_dataset("nlupp_banking")
    monkeypatch.chdir(tmp_path)
    page = "docs/tutorial.md"
    for program, *words in shell_commands(page):
        if program == "python":
            runpy.run_path(ROOT / words[0])
        else:
            assert main(words) == 0
    exec("".join(blocks(page, "python")), {})
    found = capsys.readouterr().out + Path("out.csv").read_text()
    assert Path("evaluation/evaluation.html").exists()
    assert len(pd.read_csv("suspects.csv")) == 1200
    assert_shown(page, found)


def test_the_year_in_production_runs_and_shows_what_it_prints(
    real_dataset, tmp_path, monkeypatch, capsys
):
    real_dataset("nber")
    monkeypatch.chdir(tmp_path)
    page = "docs/after-launch.md"
    for program, *words in shell_commands(page):
        if program == "python":
            runpy.run_path(ROOT / words[0])
        else:
            assert main(words) == (words[0] == "drift")
    exec("".join(blocks(page, "python")), {})
    assert_shown(page, "".join(capsys.readouterr()))
    assert Path("drift/drift.html").read_text("utf-8").count("<img") >= 8


def assert_shown(page, found):
    def split(text):
        """The last digits depend on the processor."""
        words, decimal = re.sub("[,()]", " ", text).split(), r"[-+]?\d*\.\d+"
        numbers = [float(word) for word in words if re.fullmatch(decimal, word)]
        return [word for word in words if not re.fullmatch(decimal, word)], numbers

    lines = list(map(split, found.splitlines()))
    for line in "".join(blocks(page, "text") + blocks(page, "csv")).splitlines():
        words, numbers = split(line)
        assert (words, pytest.approx(numbers, abs=0.02)) in lines


def test_the_api_page_is_what_the_docstrings_give():
    generator = runpy.run_path(ROOT / "docs/make_api.py")
    assert generator["PAGE"].read_text("utf-8") == generator["page"](), "run `make docs`"


def readme_commands():
    # .ci/run installs the package and runs these tests. Below, make gets quicker ARGS.
    commands = [words[:2] if words[0] == "make" else words for words in shell_commands("README.md")]
    distinct = map(list, dict.fromkeys(map(tuple, commands)))
    return [words for words in distinct if words[0] != "pip" and words != ["make", "test"]]


@pytest.mark.parametrize("words", readme_commands(), ids=" ".join)
def test_readme_commands_run(words, tmp_path, monkeypatch):
    monkeypatch.setenv("TVERSKYML_OFFLINE", "1")
    scripts = Path(sys.executable).parent
    for name in ("songs.csv", "new.csv"):
        (tmp_path / name).write_text("tempo,happy,sad\n60,0,1\n70,0,1\n120,1,0\n130,1,0\n")
    (tmp_path / "results/recorded").mkdir(parents=True)
    (tmp_path / "results/recorded/paper").symlink_to(RECORDED / "paper")  # the rest are built below
    if words[0] == "make":
        shorter = "datasets=[sf2] cv.folds=2 scenarios=[[1,1]] n_jobs=1"
        words = [*words, "-f", ROOT / "Makefile", f"BIN={scripts}", "READY=", f"ARGS={shorter}"]
    else:
        words = [scripts / words[0], *words[1:], *["datasets=[sf2]", "n_jobs=1"] * ("run" in words)]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    if "report" in words:
        tables = tmp_path / "results/reports/paper/tables"
        assert len(list(tables.glob("table_*.tex"))) == 17
        assert_recorded_tables("paper", tables)
        figure = (tables.parent / "figures/figure_04_radar_g1_d1.pdf").read_bytes()
        assert b"/CIDFontType2" in figure  # TrueType, as journals refuse Type 3
    elif "against=leaderboard" in words:
        board = (tmp_path / "results/against_leaderboard/tables/summary.md").read_text("utf-8")
        assert board.count("\n| ") == 2 + len(["mine", *load_results("leaderboard").methods])
    else:
        assert (
            tmp_path / ("results/paper/report.html" if "reproduce" in words else "out.csv")
        ).exists()


def assert_recorded_tables(name, folder):
    for recorded in RECORDED.glob(f"{name}/tables/*"):
        assert (folder / recorded.name).read_bytes() == recorded.read_bytes()


@pytest.mark.parametrize("name", sorted({*recorded_studies()} - {"paper"}))
@pytest.mark.usefixtures("no_gallery")
def test_a_records_tables_are_what_its_scores_give(name, tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda *arguments, **keywords: None)
    load_results(name).report(tmp_path)
    assert_recorded_tables(name, tmp_path / "tables")


def lead(track, ours, query="method != 'dacaf'"):
    """A row of the table, by pandas alone, on the datasets that all these methods have."""
    scores = pd.read_csv(RECORDED / track / "scores.csv").query(query)
    losses = scores.pivot_table("ex_tversky", "dataset", "method").dropna()
    own, rivals = losses[ours].mean(), losses.filter(regex="^(?!exact)")
    single, each = 1 - own / rivals.mean().min(), 1 - own / rivals.min(axis=1).mean()
    rival = f"{rivals.mean().min():.3f}, `{rivals.mean().idxmin()}`"
    return f"| {len(losses)} | `{ours}` | {own:.3f} | {rival} | {single:.1%} | {each:.1%} |"


@pytest.mark.parametrize("page", ["README.md", "docs/leaderboard.md"])
def test_the_headline_figures_are_the_recorded_ones(page):
    text = (ROOT / page).read_text("utf-8")
    assert lead("leaderboard", "exact") in text
    assert lead("text", "exact_fine_tuned", "fold == 0") in text
    assert lead("text", "exact_fine_tuned", "fold == 1") in text
    assert lead("many_labels", "exact_tagger") in text
    assert lead("shift", "exact_encoder") in text


def test_the_readmes_findings_are_the_recorded_ones():
    text = " ".join((ROOT / "README.md").read_text("utf-8").split())
    losses = pd.read_csv(RECORDED / "text/scores.csv").pivot_table("ex_tversky", "fold", "method")
    few, many = 1 - losses["exact_encoder"] / losses["exact_tagger"]
    assert f"by {few:.0%} at 300 training rows and by {many:.0%} at up to 3,000" in text
    scores = pd.read_csv(RECORDED / "many_labels/scores.csv", index_col="method")
    f1 = 100 * scores.query("dataset == 'stackoverflow_titles' and gamma == 0.5")["ex_f1"]
    assert list(f1.nlargest(2).index) == ["exact_tagger", "svm_threshold"]
    assert f"F1 is {f1['exact_tagger']:.1f}, against {f1['svm_threshold']:.1f} for the best" in text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_recorded_slides_are_near_the_published_ones():
    means = load_results(ROOT / "results/recorded/slides").scores.groupby(["dataset", "method"])
    means = means[["hamming", "zero_one"]].mean()
    published = {
        ("synthetic_independent", "br"): [0.4208, 0.8088],
        ("synthetic_independent", "powerset"): [0.4212, 0.8101],
        ("synthetic_dependent", "br"): [0.3900, 0.7374],
        ("synthetic_dependent", "powerset"): [0.4227, 0.6102],
    }
    for cell, values in published.items():
        assert list(means.loc[cell]) == pytest.approx(values, abs=0.015)
    xor = means.loc["synthetic_xor", "zero_one"]
    assert xor[["powerset_linear_svm", "br_boosting", "br_rules"]].max() < 0.04
    assert xor["br_linear_svm"] > 0.4
