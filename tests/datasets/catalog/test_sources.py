"""The cache, the mirror and downloads, against a real server on this machine."""

import gzip
import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import yaml

from tverskyml.datasets import load_dataset
from tverskyml.datasets.catalog import cache, download
from tverskyml.datasets.catalog.entries import DatasetUnavailable

CONTENT = b"x,rare,count\n1.5,0,0\n2.5,0,3\n3.5,7,1\n"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            self.send_error(fault)
            return
        if fault != "silent":
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            self.wfile.write({None: CONTENT, "altered": CONTENT[::-1]}.get(fault, CONTENT[:9]))
        if fault in ("stall", "silent"):
            self.rfile.read()  # until the client hangs up

    def log_message(self, *args):
        pass


@pytest.fixture
def server(empty_cache, monkeypatch):
    monkeypatch.delenv("TVERSKYML_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(download, "PAUSE_SECONDS", (0, 0))
    monkeypatch.setattr(download, "_silent_hosts", {})
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.faults, server.requests = [], 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def load(server, write, tmp_path):
    def load(port=server.server_port, **preprocessing):
        file = {
            "path": "toy/toy.csv",
            "url": f"http://127.0.0.1:{port}/toy.csv",
            "sha256": hashlib.sha256(CONTENT).hexdigest(),
            "bytes": len(CONTENT),
        }
        entry = {"files": [file], "labels": -1, "preprocessing": {"target_threshold": 0}}
        write("dataset/toy.yaml", yaml.safe_dump({**entry, "folds": 3}))
        return load_dataset("toy", config_dir=tmp_path, **preprocessing)

    return load


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize("url", [None, "", "toy.csv"])
def test_entry_without_an_address_is_unavailable(url, empty_cache, write, tmp_path, monkeypatch):
    monkeypatch.delenv("TVERSKYML_OFFLINE")
    file = {"path": "toy.csv", "url": url, "sha256": "0", "bytes": 1}
    write("dataset/toy.yaml", yaml.safe_dump({"files": [file]}))
    with pytest.raises(DatasetUnavailable, match="is not an address"):
        load_dataset("toy", config_dir=tmp_path)


def test_download_happens_once(load, server, empty_cache):
    first, second = load(), load()
    assert server.requests == 1
    assert (empty_cache / "toy/toy.csv").read_bytes() == CONTENT
    assert second.Y.tolist() == [[0], [1], [1]]
    assert (second.facts(), second.info["folds"]) == (first.facts(), 3)


@pytest.mark.parametrize("fault", ["cut", "stall", "silent", 429, 500])
def test_passing_fault_is_retried(fault, load, server):
    server.faults = [fault]
    assert load().X[:, 0].tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize(
    ("fault", "requests", "message"),
    [
        ("cut", 3, "cut off"),
        ("stall", 3, "stalled"),
        (429, 3, "HTTP 429"),
        (500, 3, "HTTP 500"),
        (404, 1, "HTTP 404"),
        ("altered", 1, "checksum"),
    ],
)
def test_lasting_fault_leaves_no_file(fault, requests, message, load, server, empty_cache):
    server.faults = [fault] * 10
    with pytest.raises(DatasetUnavailable, match=message):
        load()
    assert server.requests == requests
    assert not files_in(empty_cache)


def test_unreachable_host_is_tried_once(load, monkeypatch):
    attempts, urlopen = [], download.urlopen
    monkeypatch.setattr(download, "urlopen", lambda *a, **k: attempts.append(a) or urlopen(*a, **k))
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        for _ in range(3):
            with pytest.raises(DatasetUnavailable, match="cannot be reached"):
                load(port=not_listening.getsockname()[1])
    assert len(attempts) == 1


def test_offline_forbids_a_download(load, server, monkeypatch):
    monkeypatch.setenv("TVERSKYML_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="TVERSKYML_OFFLINE"):
        load()
    assert server.requests == 0


def test_mirror_comes_before_the_url(load, server, write, monkeypatch):
    copy = write("mirror/toy/toy.csv.gz", gzip.compress(CONTENT))
    monkeypatch.setenv("TVERSKYML_DATA_MIRROR", str(copy.parents[1]))
    assert load().X.shape == (3, 2)
    assert server.requests == 0


def test_altered_copy_is_refused_and_fetched_again(load, write):
    copy = write("cache/toy/toy.csv", CONTENT.replace(b"1.5", b"9.5"))
    with pytest.warns(UserWarning, match="checksum"):
        assert load().X[0, 0] == 1.5
    assert copy.read_bytes() == CONTENT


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
