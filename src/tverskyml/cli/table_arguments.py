"""The options of the commands that label a user's table."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterable
from typing import Any

from tverskyml._util.words import label_rule, names_or_path, split_names, typed_path

_FIT_EXAMPLES = """\
  tverskyml fit films.csv --labels genres --id-column id -o films.model
  tverskyml fit comments.tsv --columns text,tags --labels tags --gamma .5 --delta .5 -o c.model
"""
_PREDICT_EXAMPLES = """\
  tverskyml predict --model films.model new.csv -o out.csv --tags --probabilities
  tverskyml predict songs.csv new.csv --labels happy,sad --gamma 2 --delta 1 -o out.csv
"""
_EVALUATE_EXAMPLES = "  tverskyml evaluate --model films.model test.csv\n"
EXAMPLES = _FIT_EXAMPLES + _PREDICT_EXAMPLES + _EVALUATE_EXAMPLES

_NAMES = {"type": split_names, "metavar": "NAMES"}
_SWITCH = {"action": "store_true", "default": None}

# Each group's keys are keywords of the function that takes them. None means not given.
ROLES: dict[str, dict[str, Any]] = {
    "labels": {
        "type": label_rule,
        "help": "label columns: names, a glob, one column of tags, or a count (n first, -n last)",
    },
    "id_column": {"metavar": "NAME", "help": "not a feature; copied to the output"},
    "weight_column": {"metavar": "NAME", "help": "how much each row counts"},
    "text": {**_NAMES, "help": "columns to read as free text"},
    "categorical": {**_NAMES, "help": "columns to read as categories, even if they are numbers"},
    "ignore": {**_NAMES, "help": "columns to leave out"},
    "tag_separator": {"metavar": "MARK", "help": "what separates tags, if not ; | or ,"},
    "tag_names": {
        "type": names_or_path,
        "metavar": "NAMES|FILE",
        "help": "names for tags that are numbers from 0; a file has one on each line",
    },
}
SPELLING: dict[str, dict[str, Any]] = {
    "columns": {**_NAMES, "help": "the names of the columns, if the file has no header"},
    "unknown_labels": {**_SWITCH, "help": "an empty label cell is unknown"},
    "encoding": {"metavar": "NAME", "help": "such as cp1251, if not UTF-8, UTF-16 or cp1252"},
    "separator": {"metavar": "MARK", "help": r"what separates cells; '\t' is a tab"},
    "decimal": {"metavar": "MARK", "help": "the decimal mark, . or , which settles 1,200"},
    "date_order": {"choices": ("dmy", "mdy"), "help": "settles 01/02/2024"},
    "missing": {**_NAMES, "metavar": "CELLS", "help": "what else means no value in a feature"},
}
LOSS: dict[str, dict[str, Any]] = {
    "gamma": {"type": float, "help": "weight of false positives (1)"},
    "delta": {"type": float, "help": "weight of false negatives (1)"},
    "average": {
        "choices": ("samples", "macro", "micro"),
        "help": "minimise the loss by row, by label, or over pooled counts (samples)",
    },
    "min_labels": {"type": int, "metavar": "N", "help": "the fewest labels for a row (0)"},
    "max_labels": {"type": int, "metavar": "N", "help": "the most labels for a row (all)"},
}


def add_commands(command: Callable[[str, str, str], ArgumentParser]) -> None:
    """``command(name, summary, examples)`` adds one, which ``cli/NAME.py`` runs."""
    fit = command("fit", "learn from a table, and save the model", _FIT_EXAMPLES)
    fit.add_argument("train", type=typed_path, help="a file with features and labels")
    fit.add_argument("-o", "--output", type=typed_path, required=True, metavar="MODEL")

    predict = command(
        "predict", "label a table, with a model or a training file", _PREDICT_EXAMPLES
    )
    predict.usage = "%(prog)s (--model MODEL | TRAIN --labels LABELS) NEW -o OUT.csv [options]"
    predict.add_argument(
        "first", type=typed_path, metavar="TRAIN", help="a file with features and labels"
    )
    # With nargs="?", no option could stand between the two files.
    predict.add_argument(
        "second",
        type=typed_path,
        metavar="NEW",
        help="a file with the same features, matched by name",
    ).required = False
    predict.add_argument("--model", type=typed_path, help="a file from `fit`, in place of TRAIN")
    predict.add_argument("-o", "--output", type=typed_path, required=True, metavar="OUT.csv")
    predict.add_argument("--tags", action="store_true", help="add a column of the labels' names")
    predict.add_argument(
        "--probabilities", action="store_true", help="add each label's probability"
    )

    evaluate = command("evaluate", "score a model on a labelled table", _EVALUATE_EXAMPLES)
    evaluate.add_argument("labelled", type=typed_path, help="a file with features and labels")
    evaluate.add_argument("--model", type=typed_path, required=True, help="a file from `fit`")

    for parser in (fit, predict):
        _add_group(parser, "what the training file's columns are", ROLES)
        parser.add_argument("--seed", type=int, help="seed of the model (0)")
    for parser in (fit, predict, evaluate):
        _add_group(parser, "how the file is written", SPELLING)
        _add_group(parser, "the loss, which a model remembers and which needs no refit", LOSS)
        parser.add_argument(
            "--verbose", action=BooleanOptionalAction, help="show progress (on a terminal)"
        )


def given(arguments: Namespace, names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _add_group(parser: ArgumentParser, title: str, options: dict[str, dict[str, Any]]) -> None:
    group = parser.add_argument_group(title)
    for name, settings in options.items():
        group.add_argument(flag(name), **settings)
