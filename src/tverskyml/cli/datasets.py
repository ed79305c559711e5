"""``tverskyml datasets``."""

import sys
from argparse import Namespace

from tverskyml._util.errors import UserError
from tverskyml._util.files import is_writable
from tverskyml.datasets.catalog.entries import (
    EMBEDDED,
    DatasetUnavailable,
    catalog,
    find_entry,
    load_dataset,
)
from tverskyml.datasets.catalog.sources import cache_folder


def datasets(arguments: Namespace) -> int:
    if arguments.fetch is None:
        _list()
    else:
        verified = (name for name, entry in catalog().items() if not entry.get("unverified"))
        _fetch(list(dict.fromkeys(arguments.fetch or verified)))
    return 0


def _fetch(names: list[str]) -> None:
    for name in names:
        find_entry(name)  # a misspelt name is reported before any waiting
    if not is_writable(folder := cache_folder()):
        raise UserError(f"{folder} cannot be written to. Set TVERSKYML_DATA to a folder that can.")
    missing = []
    for name in names:
        try:
            load_dataset(name)
        except DatasetUnavailable as error:
            missing.append(name)
            print(f"warning: {error}", file=sys.stderr)
        else:
            print(f"{name} is ready", flush=True)
    if missing:
        raise UserError(
            f"{len(missing)} of {len(names)} datasets could not be fetched. To try them again: "
            f"tverskyml datasets --fetch {' '.join(missing)}"
        )
    print(f"These datasets now need no network. The cache is {folder}.")


def _list() -> None:
    row = "{:<22} {:>6} {:>8} {:>6}  {:<15} {:<9} {}"
    print(row.format("name", "rows", "features", "labels", "domain", "in paper", "source"))
    for name, entry in catalog().items():
        expected = entry.get("expected", {})
        sizes = (expected.get(key, "") for key in ("n_samples", "n_features", "n_labels"))
        source = "embedded" if name in EMBEDDED else "download"
        if entry.get("unverified"):
            source += ", unverified"
        print(row.format(name, *sizes, entry["domain"], entry["in_paper"], source))
