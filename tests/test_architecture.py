import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import tverskyml

PACKAGE = Path(tverskyml.__file__).parent
# Each part may import those in the rows above its own, and any private helper.
LAYERS = [
    {"loss"},
    {"metrics", "decoding", "naive_bayes"},
    {"estimators", "datasets"},
    {"tagger", "results"},
    {"model_file"},
    {"benchmark", "analysis"},
    {"report"},
    {"reproduction"},
    {"config"},
    {"api"},
    {"cli"},
    {"__init__", "__main__"},
]
NEVER_FIT = {"results", "analysis", "report", "reproduction"}
# Results.report, Results.compare and its summary are conveniences that import late.
LATE = {PACKAGE / "results" / "results.py": {"analysis", "report", "reproduction"}}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}".split(".") for alias in node.names)
            yield from (name[1] for name in names if name[0] == "tverskyml" and len(name) > 1)


@pytest.mark.parametrize(
    "part", sorted({path.stem for path in PACKAGE.glob("*")} - {"__pycache__", "py"})
)
def test_imports_run_one_way(part):
    helpers = {path.stem for path in PACKAGE.glob("_[!_]*.py")}
    height = 1 if part in helpers else [part in layer for layer in LAYERS].index(True)
    allowed = {part, *helpers}.union(*LAYERS[:height])
    if part in NEVER_FIT:
        allowed -= {"estimators", "naive_bayes", "tagger", "benchmark"}
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        assert set(imported_parts(path)) <= allowed | LATE.get(path, set()), path


def test_no_two_classes_share_a_name():
    nodes = (
        node for path in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
    )
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_the_library_loads_neither_hydra_nor_matplotlib():
    code = (
        "import sys; from tverskyml import *; from tverskyml import analysis, datasets, metrics;"
        "print(sorted({'hydra', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_public_names_are_those_in_the_manual():
    manual = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
    modules = (
        tverskyml,
        tverskyml.metrics,
        tverskyml.decoding,
        tverskyml.datasets,
        tverskyml.analysis,
        tverskyml.results,
    )
    for module in modules:
        for name in module.__all__:
            assert getattr(module, name).__doc__
            assert f"`{name}" in manual
