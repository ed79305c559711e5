"""The commands, their options and their help."""

import shlex
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import metadata

from tverskyml._names import typed_path
from tverskyml.cli import table_arguments

_RUN_EXAMPLES = """\
  tverskyml run experiment=quick
  tverskyml run 'datasets=[yeast,scene]' 'methods=[proposed,br]' 'scenarios=[[2,1]]'
  tverskyml run base=logistic cv=stratified cv.folds=5 seed=1 n_jobs=2 output=my_study
  tverskyml run 'datasets=[songs.csv]' 'labels=[happy,sad]' id_column=title
  tverskyml run --config-dir my_conf 'methods=[proposed,mine]'
  tverskyml run launcher=dask launcher.address=tcp://HOST:8786
"""
_REPORT_EXAMPLES = "  tverskyml report results/quick\n"
_DATASETS_EXAMPLES = "  tverskyml datasets\n  tverskyml datasets --fetch yeast scene\n"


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


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="tverskyml",
        description="Multi-label classification under the Tversky loss.",
        epilog=f"examples:\n{_RUN_EXAMPLES}{_REPORT_EXAMPLES}{_DATASETS_EXAMPLES}{table_arguments.EXAMPLES}",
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
        "--config-dir",
        type=typed_path,
        metavar="DIR",
        help="your own configs, such as method/mine.yaml",
    )
    run.add_argument(
        "--repeat", type=typed_path, metavar="DIR", help="start from a result folder's config.yaml"
    )
    run.add_argument("--show", action="store_true", help="print the settings and run nothing")

    report = command("report", "rebuild a run's tables, figures and page", _REPORT_EXAMPLES)
    report.add_argument("folder", type=typed_path, help="a result folder")
    report.add_argument("-o", "--output", type=typed_path, metavar="DIR", help="write here instead")

    datasets = command("datasets", "list the datasets known by name", _DATASETS_EXAMPLES)
    datasets.add_argument(
        "--fetch", nargs="*", metavar="NAME", help="download these now, or all if none is named"
    )

    table_arguments.add_commands(command)
    return parser
