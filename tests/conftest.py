import os

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def real_dataset():
    """Loads a catalog dataset from the cache or the mirror, or skips. It never downloads."""
    from tverskyml.datasets.catalog.entries import DatasetUnavailable, load_dataset

    def load(name):
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(os.environ, "TVERSKYML_OFFLINE", "1")
            try:
                return load_dataset(name)
            except DatasetUnavailable:
                pytest.skip(f"{name} is not in the cache or in TVERSKYML_DATA_MIRROR")

    return load


@pytest.fixture
def learnable():
    """(X, Y): 240 rows whose 4 labels are noisy linear functions of 6 features."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(240, 6))
    return X, (X @ rng.normal(size=(6, 4)) + rng.normal(size=(240, 4)) > 0.5).astype(int)
