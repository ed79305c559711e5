"""The cache and the mirror."""

import gzip

import numpy as np
import pytest

from tverskyml.datasets.catalog import cache
from tverskyml.datasets.catalog.entries import DatasetUnavailable


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_download_happens_once(load, server, empty_cache):
    first, second = load(), load()
    assert server.requests == 1
    assert (empty_cache / "toy/toy.csv").read_bytes() == server.content
    assert second.Y.tolist() == [[0], [1], [1]]
    assert (second.facts(), second.info["folds"]) == (first.facts(), 3)


def test_offline_forbids_a_download(load, server, monkeypatch):
    monkeypatch.setenv("TVERSKYML_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="TVERSKYML_OFFLINE"):
        load()
    assert server.requests == 0


def test_mirror_comes_before_the_url(load, server, write, monkeypatch):
    copy = write("mirror/toy/toy.csv.gz", gzip.compress(server.content))
    monkeypatch.setenv("TVERSKYML_DATA_MIRROR", str(copy.parents[1]))
    assert load().X.shape == (3, 2)
    assert server.requests == 0


def test_altered_copy_is_refused_and_fetched_again(load, server, write):
    copy = write("cache/toy/toy.csv", server.content.replace(b"1.5", b"9.5"))
    with pytest.warns(UserWarning, match="checksum"):
        assert load().X[0, 0] == 1.5
    assert copy.read_bytes() == server.content


@pytest.mark.parametrize("damage", ["empty", "truncated", "overwritten", "edited", "version"])
def test_damaged_cache_is_rebuilt(damage, load, empty_cache):
    checksum = load().checksum
    (path,) = files_in(empty_cache / "parsed")
    content = path.read_bytes()
    with np.load(path) as archive:
        arrays = dict(archive)
    if damage == "edited":
        np.savez(path, **{**arrays, "Y": 1 - arrays["Y"]})
    elif damage == "version":
        header = arrays["header"].item().replace(b'"format_version": ', b'"format_version": 9')
        np.savez(path, **{**arrays, "header": header})
    else:
        overwritten = content[:90] + bytes(20) + content[110:]
        path.write_bytes({"empty": b"", "truncated": content[:-40]}.get(damage, overwritten))
    assert cache.fetch(path) is None
    assert load().checksum == checksum
    assert cache.fetch(path).checksum == checksum


def test_other_preprocessing_is_not_served_from_the_cache(load):
    assert load().feature_names == ("x", "rare")
    assert load(min_document_frequency=2).feature_names == ("x",)
    assert load(target_threshold=2).Y.tolist() == [[0], [1], [0]]


def test_cache_that_cannot_be_written_only_costs_time(load, server, write, monkeypatch):
    # Nobody can make a folder inside a file, whereas root ignores permissions.
    monkeypatch.setenv("TVERSKYML_DATA", str(write("a_file", "") / "cache"))
    assert load().checksum == load().checksum
    assert server.requests == 2
