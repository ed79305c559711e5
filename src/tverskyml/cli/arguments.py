"""The commands, their options and their help."""

import csv
import re
import shlex
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

_RUN_EXAMPLES = """\
  tverskyml run experiment=quick
  tverskyml run 'datasets=[yeast,scene]' 'methods=[proposed,br]' 'scenarios=[[2,1]]'
  tverskyml run base=logistic cv=stratified cv.folds=5 seed=1 n_jobs=2 output=my_study
  tverskyml run 'datasets=[songs.csv]' 'labels=[happy,sad]' id_column=title
  tverskyml run --config-dir my_conf 'methods=[proposed,mine]'
  tverskyml run launcher=dask launcher.address=tcp://HOST:8786
"""
_REPORT_EXAMPLES = "  tverskyml report results/quick\n"
_DATASETS_EXAMPLES = "  tverskyml datasets\n"
_PREDICT_EXAMPLES = """\
  tverskyml predict songs.csv new.csv --labels happy,sad --gamma 2 --delta 1 -o out.csv
"""


def parse_arguments(argv: Sequence[str]) -> Namespace:
    parser = _parser()
    # Overrides may stand on both sides of an option, which argparse does not gather itself.
    arguments, rest = parser.parse_known_args(argv)
    if rest and (arguments.command != "run" or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if arguments.command == "run":
        arguments.overrides += rest
    arguments.typed = shlex.join(["tverskyml", *argv])
    return arguments


def split_names(text: str) -> list[str]:
    """``a, b`` as a list. A name that holds a comma goes in quotes."""
    quote = "'" if re.search(r"(^|,)\s*'", text) else '"'
    row = next(csv.reader([text], quotechar=quote, skipinitialspace=True), [])
    return [name.strip() for name in row if name.strip()]


def label_rule(text: str) -> list[str] | str | int:
    """Names, a count of columns, or one name or glob. ``[1]`` is the label named 1."""
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if text.startswith("[") and text.endswith("]"):
        return split_names(text[1:-1])
    names = split_names(text)
    return names[0] if len(names) == 1 else names


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="tverskyml",
        description="Multi-label classification under the Tversky loss.",
        epilog=f"examples:\n{_RUN_EXAMPLES}{_REPORT_EXAMPLES}{_DATASETS_EXAMPLES}{_PREDICT_EXAMPLES}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    version = f"tverskyml {metadata.version('tverskyml')}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, examples: str) -> ArgumentParser:
        return commands.add_parser(
            name,
            help=summary,
            description=summary,
            epilog=f"examples:\n{examples}",
            formatter_class=RawDescriptionHelpFormatter,
        )

    run = command("run", "compare methods on datasets, and write a report", _RUN_EXAMPLES)
    run.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="changes to the settings")
    run.add_argument(
        "--config-dir", type=_path, metavar="DIR", help="your own configs, such as method/mine.yaml"
    )
    run.add_argument(
        "--repeat", type=_path, metavar="DIR", help="start from a result folder's config.yaml"
    )
    run.add_argument("--show", action="store_true", help="print the settings and run nothing")

    report = command("report", "rebuild a run's tables, figures and page", _REPORT_EXAMPLES)
    report.add_argument("folder", type=_path, help="a result folder")
    report.add_argument("-o", "--output", type=_path, metavar="DIR", help="write here instead")

    command("datasets", "list the datasets known by name", _DATASETS_EXAMPLES)

    predict = command("predict", "learn from one file and label another", _PREDICT_EXAMPLES)
    predict.add_argument("train", type=_path, help="a file with features and labels")
    predict.add_argument("new", type=_path, help="a file with the same features, matched by name")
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
    predict.add_argument("-o", "--output", type=_path, required=True, metavar="OUT.csv")
    return parser
