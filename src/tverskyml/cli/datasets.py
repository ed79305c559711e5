"""``tverskyml datasets``."""

from argparse import Namespace

from tverskyml.datasets.catalog.entries import EMBEDDED, catalog


def main(arguments: Namespace) -> int:
    row = "{:<22} {:>6} {:>8} {:>6}  {:<15} {:<9} {}"
    print(row.format("name", "rows", "features", "labels", "domain", "in paper", "source"))
    for name, entry in catalog().items():
        expected = entry.get("expected", {})
        sizes = (expected.get(key, "") for key in ("n_samples", "n_features", "n_labels"))
        source = "embedded" if name in EMBEDDED else "download"
        if entry.get("unverified"):
            source += ", unverified"
        print(row.format(name, *sizes, entry["domain"], entry["in_paper"], source))
    return 0
