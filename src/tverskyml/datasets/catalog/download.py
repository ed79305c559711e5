"""Download a file whole and verified, or not at all."""

import hashlib
import re
import ssl
import sys
import time
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import HTTPException, IncompleteRead, InvalidURL
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlsplit
from urllib.request import urlopen

import certifi
from tenacity import RetryCallState, Retrying, retry_if_exception_type
from tqdm import tqdm

from tverskyml._util.errors import UserError
from tverskyml._util.files import atomic_write

TIMEOUT_SECONDS = (5.0, 5.0, 15.0, 30.0)  # of each attempt
FIRST_PAUSE_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 300  # in all, for one file
_UNNOTICED_SECONDS = 2
_REMEMBER_SECONDS = 60
# The first tag of a web page, after any declaration or comment. Servers mislabel data as text/html
# too often for the Content-Type to tell.
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<(!doctype\s+html|html|head|body|meta|script|title)[\s>]",
    re.IGNORECASE,
)

# Until when a host is left alone, and why: a study without a network waits once, not once a file.
_failed_hosts: dict[str, tuple[float, str]] = {}


class DownloadError(UserError):
    """The file could not be fetched, or is not the one expected."""


class _PassingFault(DownloadError):
    """Another attempt may succeed."""

    def __init__(
        self, message: str, *, of_host: bool = False, wait: float = 0, attempts: int | None = None
    ) -> None:
        super().__init__(message)
        self.of_host, self.wait, self.attempts = of_host, wait, attempts or len(TIMEOUT_SECONDS)


def download(url: str, target: Path, *, sha256: str, size: int) -> None:
    """Retry what may pass, with growing pauses, and give up at once on the rest."""
    scheme, host, *_ = urlsplit(url)
    if not scheme:
        raise DownloadError(f"its url {url!r} is not an address such as https://host/file")
    until, reason = _failed_hosts.get(host, (0, ""))
    if time.monotonic() < until:
        raise DownloadError(reason)
    retrying = Retrying(
        retry=retry_if_exception_type(_PassingFault),
        wait=_pause,
        stop=_is_hopeless,
        before_sleep=_say_why,
        reraise=True,
    )
    try:
        for attempt, timeout in zip(retrying, TIMEOUT_SECONDS, strict=False):
            with attempt:
                try:
                    _fetch(url, target, sha256, size, timeout)
                except (OSError, HTTPException) as error:
                    raise _diagnose(error, url, target) from error
    except _PassingFault as fault:
        if fault.of_host:
            _failed_hosts[host] = time.monotonic() + _REMEMBER_SECONDS, str(fault)
        raise


def _fetch(url: str, target: Path, sha256: str, size: int, timeout: float) -> None:
    # Some builds of Python find no certificates in the system, and some networks add their own.
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    digest, received, start = hashlib.sha256(), 0, b""
    with (
        urlopen(url, timeout=timeout, context=context) as response,
        atomic_write(target) as file,
        _progress(target.name, size) as progress,
    ):
        while received <= size and (block := response.read(2**16)):
            start = start or block
            file.write(block)
            digest.update(block)
            received += len(block)
            progress.update(len(block))
        if digest.hexdigest() == sha256:
            return
        # Before the length is judged, or a short page would pass for a download that was cut off.
        if _WEB_PAGE.match(start):
            # Without the query, in which a portal may name the user's device or session.
            source = urlsplit(response.url)._replace(query="", fragment="").geturl()
            raise DownloadError(
                f"{url} was answered by a web page from {source}, not by the file. It is probably "
                "the login page of your network or proxy: sign in with a browser, or use another "
                "network, and try again"
            )
        announced = response.headers.get("Content-Length", "")
        if received < min(size, int(announced) if announced.isdecimal() else size):
            raise IncompleteRead(b"")
        raise DownloadError(f"{url} was refused: its checksum is not the recorded {sha256}")


def _progress(name: str, size: int) -> tqdm:
    """A bar on a terminal, and a line in a log."""
    title = f"Downloading {name}"
    bar = tqdm(desc=title, total=size, unit="B", unit_scale=True, disable=None)
    if bar.disable:
        print(f"{title} ({tqdm.format_sizeof(size, 'B')})", file=sys.stderr)
    return bar


def _diagnose(error: Exception, url: str, target: Path) -> DownloadError:
    host = urlsplit(url).netloc
    if isinstance(error, HTTPError):
        error.close()
        wait = _seconds_until(error.headers.get("Retry-After", ""))
        answer = f"answered HTTP {error.code} {error.reason}"
        if wait > 0:
            asked = f"{host} {answer} and asks for a pause of {wait:.0f} s"
            return _PassingFault(asked, of_host=True, wait=wait)
        passing = error.code in (408, 429) or error.code >= 500
        return (_PassingFault if passing else DownloadError)(f"{url} {answer}")

    cause = error.reason if isinstance(error, URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return DownloadError(
            f"the certificate of {host} is not trusted ({cause.verify_message}). If your network "
            "inspects HTTPS, set SSL_CERT_FILE to its authority's PEM file; else check the clock"
        )
    # urllib wraps all that goes wrong before the request is sent, the TLS handshake included.
    connected = not isinstance(error, URLError) or "handshake" in str(cause)
    if isinstance(cause, TimeoutError) and connected:
        return _PassingFault(f"the connection to {host} stalled", of_host=True)
    cut = isinstance(cause, ConnectionError | ssl.SSLError | HTTPException)
    if cut and not isinstance(cause, ConnectionRefusedError | InvalidURL):
        return _PassingFault(f"the download of {url} was cut off")
    if isinstance(error, URLError):
        return _PassingFault(f"{host} cannot be reached ({cause})", of_host=True, attempts=2)
    return DownloadError(f"cannot download {url} to {target} ({error})")


def _seconds_until(retry_after: str) -> float:
    """The header holds seconds or a date, which is in GMT if it names no zone."""
    with suppress(ValueError):
        date = parsedate_to_datetime(retry_after)
        return date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return float(retry_after) if retry_after.isdecimal() else 0


def _fault(state: RetryCallState) -> _PassingFault:
    return state.outcome.exception()  # type: ignore[union-attr,return-value]


def _pause(state: RetryCallState) -> float:
    return max(_fault(state).wait, FIRST_PAUSE_SECONDS * 2 ** (state.attempt_number - 1))


def _is_hopeless(state: RetryCallState) -> bool:
    too_long = state.idle_for + _pause(state) > _LONGEST_WAIT_SECONDS
    return too_long or state.attempt_number >= _fault(state).attempts


def _say_why(state: RetryCallState) -> None:
    if (pause := _pause(state)) > _UNNOTICED_SECONDS:
        print(f"Trying again in {pause:.0f} s: {_fault(state)}.", file=sys.stderr)
