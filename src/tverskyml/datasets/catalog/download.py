"""Download a file whole and verified, or not at all."""

import hashlib
import time
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import urlopen

from tverskyml._errors import UserError
from tverskyml._files import atomic_write

TIMEOUT_SECONDS = 6.0
PAUSE_SECONDS = (0.5, 2.0)  # before each retry
_LONGEST_PAUSE_SECONDS = 10
_REMEMBER_SECONDS = 60

# Hosts that did not answer, and when: a study without a network waits once, not once a dataset.
_silent_hosts: dict[str, float] = {}


class DownloadError(UserError):
    """The file could not be fetched, or is not the one expected."""


def download(url: str, target: Path, *, sha256: str, size: int) -> None:
    """Retry what may pass (a cut, a stall, HTTP 429 or 5xx), and give up at once on the rest."""
    scheme, host, *_ = urlsplit(url)
    if not scheme:
        raise DownloadError(f"its url {url!r} is not an address such as https://host/file")
    if time.monotonic() < _silent_hosts.get(host, 0):
        raise DownloadError(f"{host} cannot be reached")
    for pause in (*PAUSE_SECONDS, None):
        try:
            _fetch(url, target, sha256, size)
            return
        except HTTPError as error:
            error.close()
            if pause is None or not (error.code in (408, 429) or error.code >= 500):
                raise DownloadError(f"{url} answered HTTP {error.code} {error.reason}") from error
            asked = error.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _LONGEST_PAUSE_SECONDS) if asked.isdecimal() else pause)
        except URLError as error:
            _silent_hosts[host] = time.monotonic() + _REMEMBER_SECONDS
            raise DownloadError(f"{host} cannot be reached ({error.reason})") from error
        except (TimeoutError, ConnectionError, HTTPException) as error:
            stalled = isinstance(error, TimeoutError)
            if pause is None:
                if stalled:
                    _silent_hosts[host] = time.monotonic() + _REMEMBER_SECONDS
                fault = "stalled" if stalled else "was cut off"
                raise DownloadError(f"the download of {url} {fault}") from error
            time.sleep(pause)
        except OSError as error:
            raise DownloadError(f"cannot download {url} to {target} ({error})") from error


def _fetch(url: str, target: Path, sha256: str, size: int) -> None:
    digest, received = hashlib.sha256(), 0
    with urlopen(url, timeout=TIMEOUT_SECONDS) as response, atomic_write(target) as file:
        while received <= size and (block := response.read(2**16)):
            file.write(block)
            digest.update(block)
            received += len(block)
        announced = response.headers.get("Content-Length", "")
        if received < min(size, int(announced) if announced.isdecimal() else size):
            raise IncompleteRead(b"")
        if digest.hexdigest() != sha256:
            raise DownloadError(f"{url} was refused: its checksum is not the recorded {sha256}")
