import os
from pathlib import Path

import pytest


@pytest.fixture
def mirror():
    folder = os.environ.get("TVERSKYML_DATA_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("TVERSKYML_DATA_MIRROR is not set")
    return Path(folder)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """An empty cache, no mirror and no downloads."""
    monkeypatch.setenv("TVERSKYML_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("TVERSKYML_OFFLINE", "1")
    monkeypatch.delenv("TVERSKYML_DATA_MIRROR", raising=False)
    return tmp_path / "cache"
