"""Open a file whatever its compression and text encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from tverskyml._errors import UserError
from tverskyml.datasets.limits import check_limit

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)
_BLOCK = 2**20


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The decompressed bytes of ``path``. Failing to read them is a ``UserError``."""
    try:
        with ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(path.open("rb"))
            magic = file.read(8)
            file.seek(0)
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


def text_encoding(path: Path) -> str:
    """Find the encoding, in a pass over the file that also enforces the limits on its size."""
    with open_bytes(path) as file:
        head = file.read(4)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        candidates = ["utf-16"]
    elif head[:2].count(0) == 1:
        candidates = ["utf-16-le" if head[0] else "utf-16-be"]
    else:
        candidates = ["utf-8-sig"] if head.startswith(codecs.BOM_UTF8) else ["utf-8", "cp1252"]
    for encoding in candidates:
        if _decodes(path, encoding):
            return encoding
    raise UserError(
        f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. "
        "Save it as CSV (UTF-8), or name it .xlsx or .parquet if that is what it is."
    )


def _decodes(path: Path, encoding: str) -> bool:
    decoder = codecs.getincrementaldecoder(encoding)()
    counts: Counter[str] = Counter()
    size = open_line = 0
    with open_bytes(path) as file:
        while True:
            block = file.read(_BLOCK)
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeError:
                return False
            if "\0" in text or not block:
                return not block
            size += len(block)
            counts.update({mark: text.count(mark) for mark in "\n\r,;\t:" if mark in text})
            last_break = max(text.rfind("\n"), text.rfind("\r"))
            open_line = open_line + len(block) if last_break < 0 else len(text) - last_break
            check_limit(path, size, "bytes once decompressed")
            check_limit(path, max(counts[mark] for mark in "\n\r"), "lines")
            check_limit(path, max(counts[mark] for mark in ",;\t:"), "cells")
            check_limit(path, open_line, "bytes in a line")


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines of ``path``, with CR and CRLF turned into LF."""
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding) as text:
        yield from text
