from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from tverskyml.datasets import read_dataset
from tverskyml.datasets.encoding import encode

NAN = np.nan


@pytest.fixture
def cars(write):
    rows = "red,1,new,1\nblue,2,old,0\ngreen,3,old,0\n,4,new,0\npink,5,wreck,1\nred,6,old,0\n"
    return read_dataset(write("cars.csv", "colour,x,state,y\n" + rows), "y")


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix])
def test_categories_are_learnt_from_training_rows_only(cars, layout):
    cars = replace(cars, X=layout(cars.X))
    train, test = encode(cars.take([0, 1, 2]), cars.take([3, 4, 5]))
    assert train.feature_names == ("colour=blue", "colour=green", "colour=red", "x", "state=old")
    assert train.nominal == test.nominal == {0: 2, 1: 2, 2: 2, 4: 2}
    assert type(test.X) is type(cars.X)
    expected = [[NAN, NAN, NAN, 4, 0], [0, 0, 0, 5, NAN], [0, 0, 1, 6, 1]]
    assert_array_equal(sparse.csr_matrix(test.X).toarray(), expected)


def test_encoding_twice_changes_nothing(cars):
    once, _ = encode(cars, cars)
    assert encode(once, once) == (once, once)


def test_checksum_follows_content_and_not_the_name(cars):
    assert replace(cars, name="other").checksum == cars.checksum
    changes = [{"X": cars.X + 1}, {"Y": 1 - cars.Y}, {"nominal": {}}, {"groups": np.arange(6)}]
    assert len({replace(cars, **change).checksum for change in [{}, *changes]}) == 5
