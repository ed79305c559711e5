"""Open a file whatever its compression and text encoding."""

import bz2
import gzip
import io
import lzma
import os
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np

from tverskyml._util.errors import UserError
from tverskyml.datasets.limits import check_limit

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)
_BLOCK = 2**20
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_NOT_TEXT = (
    "{path}: this is not text in {encoding}. Name its encoding with --encoding, "
    "or name the file .xlsx or .parquet if that is what it is."
)


def existing_file(path: str | os.PathLike[str]) -> Path:
    if not (file := Path(path).expanduser()).is_file():
        raise UserError(f"{file}: {'this is not a file' if file.exists() else 'no such file'}.")
    return file


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The decompressed bytes of ``path``. Failing to read them is a ``UserError``."""
    try:
        with path.open("rb") as start:  # apart, or a whole read would copy the bytes twice
            magic = start.read(8)
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            for prefix, opener in _OPENERS.items():
                if magic.startswith(prefix):
                    file = stack.enter_context(opener(file))
            if magic.startswith(b"PK\x03\x04"):
                archive = stack.enter_context(zipfile.ZipFile(file))
                file = stack.enter_context(archive.open(_only_member(path, archive)))
            yield file
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut off ({error})"
        raise UserError(f"{path}: cannot read the file: {cause}.") from error


def _only_member(path: Path, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    members = [m for m in archive.infolist() if not (m.is_dir() or "__MACOSX" in m.filename)]
    if len(members) != 1 or members[0].flag_bits & 1:
        raise UserError(f"{path}: a zip archive must hold one file and have no password.")
    return members[0]


def read_lines(path: Path, encoding: str | None = None, usual: str | None = None) -> list[str]:
    """The file's lines, with CR and CRLF turned into LF.

    Unless ``encoding`` is given, a file that is not Unicode is in the ``usual`` one.
    """
    _check_limits(path)
    with open_bytes(path) as file:
        data = file.read()
    if not (used := encoding):
        known = (*_UNICODE, usual or "cp1252")
        found = chardet.detect(data, include_encodings=known, max_bytes=len(data) + 1)
        used = found["encoding"] or "utf-8"  # it names none for ASCII with many colour codes
    try:
        lines = io.TextIOWrapper(io.BytesIO(data), used).readlines() or [""]
    except LookupError as error:
        raise UserError(f"unknown encoding {used!r}. Name one such as cp1251 or gbk.") from error
    except ValueError as error:
        raise UserError(_undecodable(path, data, used)) from error
    if number := next((n for n, line in enumerate(lines, 1) if "\0" in line), 0):
        place = f"{path}, line {number}, has a NUL character"
        raise UserError(_NOT_TEXT.format(path=place, encoding=used))
    if not (encoding or usual or used.lower().startswith(("ascii", "utf-8"))):
        advice = "If it is in another encoding, name that with --encoding."
        message = f"{path}: this is not UTF-8, so it is read as {used}. {advice}"
        warnings.warn(message, UnicodeWarning, stacklevel=2)
    lines[0] = lines[0].removeprefix("\ufeff")
    return lines


def _undecodable(path: Path, data: bytes, encoding: str) -> str:
    try:
        data.decode(encoding)  # at once, as the position of an error counts from a block's start
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        place = f"{path}, line {line}, has the byte {data[error.start]:#04x}"
        advice = " If only a few characters are damaged, --encoding latin1 reads any byte."
        return _NOT_TEXT.format(path=place, encoding=encoding) + advice
    except ValueError:  # UTF-16 without its byte order mark
        pass
    return _NOT_TEXT.format(path=path, encoding=encoding)


def _check_limits(path: Path) -> None:
    """In a pass that keeps nothing, so that a huge file is refused before it fills the memory."""
    size = open_line = 0
    counts: Counter[str] = Counter()
    with open_bytes(path) as file:
        while block := file.read(_BLOCK):
            size += len(block)
            codes = np.frombuffer(block, np.uint8)
            counts.update({mark: np.count_nonzero(codes == ord(mark)) for mark in "\n\r,;\t:"})
            last_break = max(block.rfind(b"\n"), block.rfind(b"\r"))
            open_line = open_line + len(block) if last_break < 0 else len(block) - last_break
            check_limit(path, size, "bytes once decompressed")
            check_limit(path, max(counts[mark] for mark in "\n\r"), "lines")
            check_limit(path, max(counts[mark] for mark in ",;\t:"), "cells")
            check_limit(path, open_line, "bytes in a line")
