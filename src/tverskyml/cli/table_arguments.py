"""The options of the commands that label a user's table."""

from argparse import ArgumentParser
from collections.abc import Callable

from tverskyml._names import label_rule, split_names, typed_path

EXAMPLES = """\
  tverskyml predict songs.csv new.csv --labels happy,sad --gamma 2 --delta 1 -o out.csv
"""


def add_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    """``command(name, summary, examples)`` adds one, which ``cli/NAME.py`` runs."""
    predict = command("predict", "learn from one file and label another", EXAMPLES)
    predict.add_argument("train", type=typed_path, help="a file with features and labels")
    predict.add_argument(
        "new", type=typed_path, help="a file with the same features, matched by name"
    )
    predict.add_argument(
        "--labels",
        type=label_rule,
        help="label columns: names, a glob, one column of tags, or a count (n first, -n last)",
    )
    predict.add_argument("--id-column", metavar="NAME", help="not a feature; copied to the output")
    predict.add_argument(
        "--categorical",
        type=split_names,
        default=[],
        metavar="NAMES",
        help="columns whose numbers stand for categories",
    )
    predict.add_argument("--gamma", type=float, default=1.0, help="weight of false positives (1)")
    predict.add_argument("--delta", type=float, default=1.0, help="weight of false negatives (1)")
    predict.add_argument("--seed", type=int, default=0, help="seed of the model (0)")
    predict.add_argument("-o", "--output", type=typed_path, required=True, metavar="OUT.csv")
