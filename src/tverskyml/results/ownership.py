"""We replace or delete only what we wrote, and one run at a time writes to a folder."""

import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tverskyml._util.errors import UserError
from tverskyml._util.files import atomic_write
from tverskyml.results.schema import FORMAT_VERSION

REPORT_MANIFEST = ".report-files.json"
_MANIFEST_VERSION = 2
_KEY = "[0-9a-f]" * 32
_INSIDE = re.compile(r"(\w+/)?\w[\w.+-]*")


@contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Hold the folder for one run. The system frees the lock when its process ends."""
    check_usable(folder)
    (folder / "tasks").mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(
            f"another run is using {folder}. Wait for it, or choose another output folder."
        ) from None
    try:
        for pattern in (f".{_KEY}.partial", f"*/.{_KEY}.partial", "tasks/**/.*.partial"):
            for leftover in list(folder.glob(pattern)):
                leftover.unlink()
        yield
    finally:
        lock.release()


def check_usable(folder: Path) -> None:
    """Refuse a folder that is neither empty nor one of our runs."""
    if (version := _format_version(folder)) is not None:
        if version > FORMAT_VERSION:
            raise UserError(f"{folder} is from a newer tverskyml. Choose a new output folder.")
        return
    # A run that has not finished has only its tasks to show, under a name that others use too.
    if any(folder.glob(f"tasks/{_KEY}.npz")) or written_failures(folder):
        config = folder / "config.yaml"
        usable = not config.exists() or b"dataset_files" in config.read_bytes()
    else:
        usable = {*folder.glob("[!.]*"), *folder.glob("tasks/[!.]*")} <= {folder / "tasks"}
    if not usable or folder.is_file():
        raise UserError(
            f"{folder} holds other files, which a run could overwrite. Choose a new output folder."
        )


def written_failures(folder: Path) -> set[Path]:
    return set(folder.glob(f"failures/{_KEY}.txt"))


def replace_files(folder: Path, files: Mapping[str, bytes], manifest: str) -> None:
    """Write ``files`` in place of those that the manifest lists.

    A file that the user has edited since, or put in the way in a result folder, is kept: under a
    new name if need be. In any other folder, a file in the way is an error.
    """
    before = _listed(folder / manifest)
    found = {name: _checksum(folder / name) for name in {*before, *files}}
    ours = {name for name in before if before[name] in (found[name], None)}
    after = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    in_the_way = [
        name for name in files if name not in ours and found[name] not in (None, after[name])
    ]
    if (foreign := set(in_the_way) - before.keys()) and _format_version(folder) is None:
        raise UserError(
            f"{folder / min(foreign)} is not a file that tverskyml wrote, so it will not be "
            "replaced. Move it, or choose another folder."
        )
    for name in in_the_way:
        path = folder / name
        kept = path.rename(path.with_stem(f"{path.stem}.yours-{str(found[name])[:6]}"))
        warnings.warn(f"{path} held your own work, which is now in {kept.name}.", stacklevel=2)
    for name in ours:
        (folder / name).unlink(missing_ok=True)
    # The manifest goes first, so that a write cut short leaves no file of ours unlisted.
    listing = json.dumps({"format_version": _MANIFEST_VERSION, "files": after}, indent=1)
    for name, content in {manifest: f"{listing}\n".encode(), **files}.items():
        with atomic_write(folder / name) as file:
            file.write(content)


def remove_report(folder: Path) -> None:
    if (folder / REPORT_MANIFEST).exists():
        replace_files(folder, {}, REPORT_MANIFEST)
        for name in ("tables", "figures", "for_paper"):
            with suppress(OSError):  # unless it is empty
                (folder / name).rmdir()


def _listed(manifest: Path) -> dict[str, str | None]:
    """Checksums by file name. Version 1 gave only the names."""
    try:
        files = json.loads(manifest.read_bytes())["files"]
        if isinstance(files, list):
            files = dict.fromkeys(name for name in files if "/" in name or name == "report.html")
        return {name: files[name] for name in filter(_INSIDE.fullmatch, files)}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return {}


def _checksum(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _format_version(folder: Path) -> int | None:
    """None unless the folder has a provenance.json of ours."""
    try:
        provenance = json.loads((folder / "provenance.json").read_bytes())
        return int(provenance["format_version"]) if "tverskyml" in provenance["versions"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
