import json
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tverskyml._util.errors import UserError
from tverskyml.datasets import load_dataset
from tverskyml.datasets.catalog.entries import EMBEDDED, DatasetUnavailable, catalog

ENTRIES = catalog()
ONLY_IN_THE_MIRROR = ("makupalat", "stackoverflow_titles")


@pytest.mark.parametrize("name", ENTRIES)
def test_dataset_has_the_size_in_its_config(name, real_dataset):
    dataset, expected = real_dataset(name), dict(ENTRIES[name]["expected"])
    facts = json.loads(json.dumps(dataset.facts()))
    n_features = expected.pop("n_features")
    assert {key: facts[key] for key in expected} == pytest.approx(expected, abs=5e-5)
    settings = ENTRIES[name].get("preprocessing", {})
    if "min_document_frequency" in settings:
        assert 1600 < facts["n_features"] < 1800
        assert dataset.X.getnnz(axis=0).min() == settings["min_document_frequency"]
    else:
        attributes = {feature.rpartition("=")[0] or feature for feature in dataset.feature_names}
        kept = n_features - len(settings.get("drop", ()))
        assert kept in (len(attributes), facts["n_features"]) or "mds_dimensions" in settings
    assert facts["n_features"] == settings.get("mds_dimensions", len(dataset.feature_names))
    assert not {".labelcount", ".SCUMBLE"} & {*dataset.feature_names}
    assert (dataset.X.dtype, dataset.Y.dtype) == (np.float64, np.uint8)
    assert not sparse.issparse(dataset.X) or dataset.X.indices.dtype == np.int32
    assert facts["credit"]
    assert facts["licence"]


@pytest.mark.parametrize(
    "listing", [f"catalog{end}.json" for end in ("", "-additions", "-2", "-3")]
)
def test_configs_have_the_checksums_and_sizes_of_the_mirrors_catalog(mirror, listing):
    if not (mirror / listing).exists():
        pytest.skip(f"the mirror has no {listing}")
    for record in json.loads((mirror / listing).read_text("utf-8")):
        if not record["files"] or record["name"] in ONLY_IN_THE_MIRROR:
            continue
        entry = ENTRIES[record["name"]]
        if "read" in entry:
            record["n_features"] = 1  # the text, which the mirror does not count
        if "bags" in entry:
            record["n_features"] = 216  # of an instance, which the mirror gives only in words
        assert entry["expected"] == {key: record[key] for key in entry["expected"]}
        for ours, theirs in zip(entry["files"], record["files"], strict=True):
            assert theirs["path"] in (ours["path"], ours["path"] + ".gz")
            assert (ours["sha256"], ours["bytes"]) == (theirs["sha256"], theirs["bytes"])


@pytest.mark.parametrize(
    ("name", "years"),
    [("nber", (1975, 2021)), ("liar2", (2007, 2023)), ("stackoverflow_titles", (2009, 2011))],
)
def test_times_span_the_published_years_also_from_the_cache(name, years, real_dataset):
    for dataset in real_dataset(name), real_dataset(name):
        found = pd.to_datetime(dataset.times, unit="D").year
        assert (found.min(), found.max()) == years
        assert list(dataset.kinds.values()) == ["text"]


def test_groups_are_no_feature_and_survive_the_cache(real_dataset):
    for dataset in real_dataset("casino"), real_dataset("casino"):
        assert (len(set(dataset.groups)), dataset.feature_names) == (396, ("text",))


def test_every_url_is_pinned_to_a_commit():
    urls = [file["url"] for entry in ENTRIES.values() for file in entry.get("files", ())]
    assert urls
    assert all(re.fullmatch("https://.*/[0-9a-f]{40}/.*", url) for url in urls)


def test_24_verified_datasets_make_up_the_papers_study():
    study = [e for e in ENTRIES.values() if e["in_paper"] != "no" and not e.get("unverified")]
    assert len(study) == 24
    assert sum(entry["in_paper"] == "stand-in" for entry in study) == 3


@pytest.mark.parametrize("name", ["yeast", "sf2"])
def test_embedded_copy_equals_the_mirrors(name, mirror, empty_cache, monkeypatch):
    pytest.importorskip("river")
    embedded = load_dataset(name)
    monkeypatch.setenv("TVERSKYML_DATA", str(empty_cache / "another"))
    monkeypatch.setenv("TVERSKYML_DATA_MIRROR", str(mirror))
    monkeypatch.setattr("tverskyml.datasets.catalog.entries.embedded_table", None)
    assert load_dataset(name).facts() == embedded.facts()


def test_only_embedded_datasets_load_without_a_source(empty_cache):
    assert len(EMBEDDED) == 5
    for name in ENTRIES.keys() - EMBEDDED:
        with pytest.raises(DatasetUnavailable, match=f"'{name}'.*TVERSKYML_DATA_MIRROR"):
            load_dataset(name)


def test_corel_indicators_are_nominal_and_sparse(real_dataset):
    dataset = real_dataset("corel16k001")
    assert dataset.nominal == dict.fromkeys(range(500), 2)
    assert set(dataset.X.data) == {1}


def test_misspelt_names_get_a_suggestion():
    with pytest.raises(UserError, match="Did you mean 'emotions'"):
        load_dataset("emotion")
    with pytest.raises(UserError, match="Did you mean 'mds_dimensions'"):
        load_dataset("miml_image", mds_dimension=3)
    with pytest.raises(UserError, match="mds_dimensions must be 1 or more"):
        load_dataset("miml_image", mds_dimensions=0)


@pytest.mark.parametrize("text", ["", "files: []", "files: [{path: a}]", "files: [a]", "a: ["])
def test_bad_config_is_named(text, write, tmp_path):
    write("dataset/mine.yaml", text)
    with pytest.raises(UserError, match=r"mine\.yaml"):
        load_dataset("mine", config_dir=tmp_path)


@pytest.mark.parametrize(
    ("problem", "hamming", "zero_one"),
    [("independent", 0.4162, 0.8016), ("dependent", 0.3897, 0.6029), ("xor", 0, 0)],
)
def test_bayes_losses_are_near_the_slides(problem, hamming, zero_one):
    bayes = load_dataset(f"synthetic_{problem}").facts()["bayes"]
    assert bayes == pytest.approx({"hamming": hamming, "zero_one": zero_one}, abs=0.003)


def test_synthetic_samples_follow_their_generators():
    xor = load_dataset("synthetic_xor")
    signs = xor.X > 0
    assert np.array_equal(xor.Y, np.column_stack([signs[:, 0], signs[:, 0] ^ signs[:, 1]]))
    Y = load_dataset("synthetic_dependent").Y
    for y1, y2 in product((0, 1), repeat=2):
        share = Y[(Y[:, 0] == y1) & (Y[:, 1] == y2), 2].mean()
        assert share == pytest.approx(1 / (1 + np.exp(11 - 12 * y1 + 2 * y2)), abs=0.03)
