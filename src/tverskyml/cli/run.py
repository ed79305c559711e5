"""``tverskyml run``."""

from argparse import Namespace
from pathlib import Path

import yaml

from tverskyml._errors import UserError
from tverskyml._files import CHECKOUT
from tverskyml.benchmark.folder import claim
from tverskyml.benchmark.runner import prepare, run_study
from tverskyml.benchmark.study import Study
from tverskyml.cli.compose import compose_config


def main(arguments: Namespace) -> int:
    config = compose_config(arguments.overrides, arguments.config_dir, arguments.repeat)
    study = Study.from_config(config)
    if arguments.show:
        print(yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None))
        return 0
    arguments.output = study.output  # the place to name when a write fails
    inputs, load_seconds = prepare(study, arguments.config_dir)
    with claim(study.output):
        provenance = run_study(study, inputs, command=arguments.typed, load_seconds=load_seconds)
        failed = len(provenance["failures"])
        try:
            if config["report"]:
                _report(study.output, str(config["name"]))
        except UserError as error:
            if not failed:
                raise
            print(f"No report: {error}")
    if failed:
        print(f"{failed} results failed. Run the same command to try only those again.")
    return 1 if failed else 0


def _report(folder: Path, name: str) -> None:
    # Imported late: plotting takes a second to load, and a mistyped key should not wait for it.
    from tverskyml.analysis.recorded import compare_with_recorded
    from tverskyml.analysis.report import write_report

    print(write_report(folder))
    if CHECKOUT is not None:
        recorded = CHECKOUT / "results" / "recorded" / name
        if (recorded / "scores.csv").exists() and recorded != folder.resolve():
            print(compare_with_recorded(folder, recorded))
