"""Where a catalog entry's files come from: the cache, a mirror, their URL, or a package."""

import hashlib
import os
import warnings
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import platformdirs

from tverskyml._util.errors import UserError
from tverskyml._util.files import CHECKOUT, is_writable
from tverskyml.datasets.catalog.download import DownloadError, download
from tverskyml.datasets.files.formats import read_table
from tverskyml.datasets.files.streams import open_bytes
from tverskyml.datasets.files.table import Table


def cache_folder() -> Path:
    if folder := os.environ.get("TVERSKYML_DATA"):
        return Path(folder).expanduser()
    return CHECKOUT / "data" if CHECKOUT else platformdirs.user_cache_path("tverskyml")


def obtain(file: Mapping[str, Any], scratch: Path) -> Path:
    """A verified copy of the file. A download goes to ``scratch`` if the cache is read-only."""
    mirror = os.environ.get("TVERSKYML_DATA_MIRROR")
    folders = [cache_folder(), *([Path(mirror).expanduser()] if mirror else [])]
    refused = ""
    for path in (folder / (file["path"] + gz) for folder in folders for gz in ("", ".gz")):
        if path.is_file():
            if _sha256(path) == file["sha256"]:
                return path
            refused = f"{path} was refused: its checksum is not the recorded one"
            warnings.warn(f"{refused}.", stacklevel=2)
    if os.environ.get("TVERSKYML_OFFLINE", "0") not in ("", "0"):
        absent = f"{file['path']} is not in {' or '.join(map(str, folders))}"
        raise DownloadError(f"{refused or absent}, and TVERSKYML_OFFLINE forbids a download")
    target = (folders[0] if is_writable(folders[0]) else scratch) / file["path"]
    download(file["url"], target, sha256=file["sha256"], size=file["bytes"])
    return target


def embedded_table(source: Mapping[str, Any]) -> Table | None:
    """The copy inside an installed package, which is located without the cost of importing it."""
    spec = find_spec(source["package"])
    if not (spec and spec.origin and (path := Path(spec.origin).parent / source["path"]).is_file()):
        return None
    nominal = source.get("nominal", [])
    table = read_table(path, lambda names: nominal)
    names = tuple(source.get("columns", table.names))
    return replace(table, names=names, nominal=frozenset(nominal), labels=source["labels"])


def _sha256(path: Path) -> str | None:
    """Checksums are of the upstream bytes, which a mirror may have gzipped."""
    try:
        with open_bytes(path) if path.suffix == ".gz" else path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    except (UserError, OSError):
        return None
