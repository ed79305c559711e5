"""Downloads, against a real server on this machine."""

import hashlib
import socket
import sys
import time
from email.utils import formatdate

import certifi
import pytest
import yaml

from tverskyml.cli import main
from tverskyml.datasets import load_dataset
from tverskyml.datasets.catalog import download, entries
from tverskyml.datasets.catalog.entries import DatasetUnavailable

PASSING = ["reset", "slow handshake", "hang up", "cut", "stall", "silent", 408, 429, 503]


@pytest.fixture
def pauses(monkeypatch):
    """The pauses between attempts, which are noted in place of being slept."""
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 1)
    monkeypatch.setattr(time, "sleep", (seconds := []).append)
    return seconds


@pytest.mark.parametrize("url", [None, "", "toy.csv"])
def test_entry_without_an_address_is_unavailable(url, empty_cache, write, tmp_path, monkeypatch):
    monkeypatch.delenv("TVERSKYML_OFFLINE")
    file = {"path": "toy.csv", "url": url, "sha256": "0", "bytes": 1}
    write("dataset/toy.yaml", yaml.safe_dump({"files": [file]}))
    with pytest.raises(DatasetUnavailable, match="is not an address"):
        load_dataset("toy", config_dir=tmp_path)


@pytest.mark.parametrize("fault", PASSING)
def test_passing_fault_is_retried(fault, load, server):
    server.faults = [fault]
    assert load().X[:, 0].tolist() == [1.5, 2.5, 3.5]
    assert server.requests > 1


@pytest.mark.parametrize(
    ("fault", "expected_pauses", "message"),
    [
        ("reset", [1, 2, 4], "cut off"),
        ("cut", [1, 2, 4], "cut off"),
        (429, [1, 2, 4], "HTTP 429"),
        (500, [1, 2, 4], "HTTP 500"),
        (404, [], "HTTP 404"),
        ("altered", [], "checksum"),
    ],
)
def test_lasting_fault_leaves_no_file_and_spares_the_next(
    fault, expected_pauses, message, load, server, empty_cache, pauses
):
    server.faults = [fault] * (len(expected_pauses) + 1)
    with pytest.raises(DatasetUnavailable, match=message):
        load()
    assert pauses == expected_pauses
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]
    assert load().X.shape == (3, 2)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured_and_explained(as_date, load, server, pauses, capsys):
    server.faults = [429]
    server.retry_after = formatdate(time.time() + 150, usegmt=True) if as_date else "150"
    load()
    assert pauses == [pytest.approx(150, abs=20 * as_date)]
    assert "HTTP 429 Too Many Requests and asks for a pause of 1" in capsys.readouterr().err


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the time zone cannot be set here")
@pytest.mark.parametrize("zone", ["EST5", "JST-9"])
def test_a_retry_after_date_with_no_zone_is_in_gmt(zone, load, server, pauses):
    server.faults, server.retry_after = [429], time.asctime(time.gmtime(time.time() + 150))
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            load()
    finally:
        time.tzset()
    assert pauses == [pytest.approx(150, abs=20)]


@pytest.mark.parametrize("announces_length", [True, False])
@pytest.mark.parametrize(
    ("faults", "path", "page"),
    [
        (["page"], "toy.csv", b"<HTML>Sign in</HTML>"),  # shorter than the file
        (
            ["page"],
            "toy.csv",
            b'\xef\xbb\xbf<?xml version="1.0"?>\n<!-- portal -->\n<html lang="en">',
        ),
        (["redirect", "page"], "portal/login", b"\n<!DOCTYPE html>" + b"<p>Sign in" * 20),
    ],
)
def test_a_login_page_is_named_at_once_with_its_address_and_the_remedy(
    faults, path, page, announces_length, load, server, pauses, empty_cache
):
    server.faults, server.page, server.announces_length = list(faults), page, announces_length
    source = f"https://127.0.0.1:{server.server_port}/{path}"
    with pytest.raises(DatasetUnavailable, match=f"web page from {source}, .*login page.*sign in"):
        load()
    assert not pauses
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]
    assert load().X.shape == (3, 2)


def test_data_that_is_cut_off_is_not_taken_for_a_login_page(load, server):
    server.faults, server.content_type = ["cut", "page"], "text/html"
    server.page, server.announces_length = b'<?xml version="1.0"?>\n<labels>', False
    assert load().X.shape == (3, 2)


def test_a_web_page_with_the_recorded_checksum_is_the_file(server, tmp_path):
    server.faults, server.page = ["page"], b"<html>Data</html>"
    url, target = f"https://127.0.0.1:{server.server_port}/data.html", tmp_path / "data.html"
    download.download(url, target, sha256=hashlib.sha256(server.page).hexdigest(), size=17)
    assert target.read_bytes() == server.page


@pytest.mark.parametrize(("asked", "expected_pauses"), [("120", [120, 120]), ("3600", [])])
def test_waiting_ends_within_five_minutes_for_all_files(
    asked, expected_pauses, load, server, pauses
):
    server.faults, server.retry_after = [429] * 9, asked
    for _ in range(2):
        with pytest.raises(DatasetUnavailable, match=f"pause of {asked} s"):
            load()
    assert (pauses, server.requests) == (expected_pauses, len(expected_pauses) + 1)


def test_a_host_that_always_stalls_is_waited_for_once(load, server, pauses, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", (0.05,) * 4)
    server.faults = ["slow handshake"] * 9
    for _ in range(2):
        with pytest.raises(DatasetUnavailable, match="stalled"):
            load()
    assert pauses == [1, 2, 4]


def test_no_network_costs_one_short_pause_for_all_files(load, pauses):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        for _ in range(3):
            with pytest.raises(DatasetUnavailable, match="cannot be reached"):
                load(port=not_listening.getsockname()[1])
    assert pauses == [1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ignores callers to a full queue")
def test_a_network_that_drops_everything_is_given_up_as_soon(load, pauses):
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as full,
        socket.create_connection(full.getsockname()),
        pytest.raises(DatasetUnavailable, match="cannot be reached"),
    ):
        load(port=full.getsockname()[1])
    assert pauses == [1]


def test_an_untrusted_certificate_names_a_remedy_that_works(load, server, pauses, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(DatasetUnavailable, match=r"certificate.*SSL_CERT_FILE"):
        load()
    assert not pauses
    monkeypatch.setenv("SSL_CERT_FILE", server.authority)
    assert load().X.shape == (3, 2)


def test_certifi_serves_where_the_system_has_no_certificates(load, server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "none"))
    monkeypatch.setattr(certifi, "where", lambda: server.authority)
    assert load().X.shape == (3, 2)


@pytest.mark.parametrize(("terminal", "shown"), [(True, "toy.csv: 100%"), (False, "toy.csv (37")])
def test_progress_is_shown(terminal, shown, load, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    load()
    assert shown in capsys.readouterr().err


def test_fetch_goes_on_after_a_failure_and_then_needs_no_network(
    add_entry, server, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(entries, "CONF_DIR", tmp_path)
    add_entry("first")
    add_entry("second")
    add_entry("doubtful", unverified=True)
    server.faults = [404]
    assert main(["datasets", "--fetch"]) == 2
    printed = capsys.readouterr()
    assert printed.out == "second is ready\n"
    assert printed.err.endswith("tverskyml datasets --fetch first\n")
    assert main(["datasets", "--fetch", "first"]) == 0
    monkeypatch.setenv("TVERSKYML_OFFLINE", "1")
    assert load_dataset("first").X.shape == load_dataset("second").X.shape == (3, 2)


def test_fetch_refuses_at_once_what_cannot_succeed(empty_cache, write, monkeypatch, capsys):
    assert main(["datasets", "--fetch", "synthetic_xor", "emotion"]) == 2
    monkeypatch.setenv("TVERSKYML_DATA", str(write("a_file", "") / "cache"))
    assert main(["datasets", "--fetch", "synthetic_xor"]) == 2
    printed = capsys.readouterr()
    assert not printed.out
    assert "Did you mean 'emotions'" in printed.err
    assert "Set TVERSKYML_DATA" in printed.err
