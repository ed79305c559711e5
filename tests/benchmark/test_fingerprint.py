import sys

import pytest

from tverskyml.benchmark.fingerprint import source_digest, source_files


def test_own_fitting_modules_count_but_not_the_analysis_or_the_command_line():
    base = {"_target_": "tverskyml.WekaNaiveBayes"}
    files = source_files({"_target_": "tverskyml.LinearizedTverskyClassifier", "estimator": base})
    parts = {name.split(".")[1] for name in files}
    assert {"loss", "metrics", "naive_bayes", "decoding", "estimators"} <= parts
    assert not {"analysis", "cli"} & parts
    assert "tverskyml.benchmark.runner" not in files


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "their_package"
    folder.mkdir()
    (folder / "__init__.py").write_text("from .model import Model\n")
    (folder / "model.py").write_text(
        "import numpy\nfrom tverskyml import BinaryRelevanceClassifier\n"
        "class Model:\n    def fit(self):\n        from . import helper\n"
    )
    (folder / "helper.py").write_text("RATE = 1\n")
    (folder / "plots.py").write_text("COLOUR = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield folder
    for name in ("their_package", "their_package.model"):
        del sys.modules[name]


@pytest.mark.parametrize(
    ("file", "text", "changes"),
    [
        ("helper.py", "RATE = 2\n", True),
        ("helper.py", "RATE  =  1  # only a comment\n", False),
        ("plots.py", "COLOUR = 2\n", False),
    ],
)
def test_digest_follows_the_code_that_a_method_imports(package, file, text, changes):
    config = {"_target_": "sklearn.pipeline.make_pipeline"}
    config["_args_"] = [{"_target_": "their_package.Model"}]
    before = source_digest(config)
    (package / file).write_text(text)
    assert (source_digest(config) != before) == changes
    assert "tverskyml.estimators.plug_in" in source_files(config)
