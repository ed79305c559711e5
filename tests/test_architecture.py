import ast
import subprocess
import sys
from pathlib import Path

import pytest

import tverskyml

PACKAGE = Path(tverskyml.__file__).parent
HELPERS = {"_errors", "_files", "_jit", "_names", "_typing", "_validation"}
CORE = {"decoding", "naive_bayes", "loss"}
MAY_IMPORT = {
    "__main__": {"cli"},
    "cli": {"benchmark", "analysis", "datasets", "loss", "metrics", "model_file", "tagger"},
    "model_file": {"datasets", "tagger"},
    "tagger": {"datasets", "decoding", "estimators", "metrics"},
    "benchmark": {"datasets", "estimators", "metrics", *CORE},
    "estimators": {"metrics", *CORE},
    "metrics": CORE,
    "analysis": {"loss"},
    "decoding": {"loss"},
    "naive_bayes": {"loss", "_naive_bayes_kernels"},
    "__init__": {"estimators", "naive_bayes", "tagger"},
}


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
    allowed = {part, *HELPERS, *MAY_IMPORT.get(part, ())}
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        assert set(imported_parts(path)) <= allowed, path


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
    )
    for module in modules:
        for name in module.__all__:
            assert getattr(module, name).__doc__
            assert f"`{name}" in manual
