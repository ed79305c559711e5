"""``tverskyml export``."""

from argparse import Namespace

from tverskyml._util.words import listing
from tverskyml.benchmark.export import export
from tverskyml.config.request import for_export


def main(arguments: Namespace) -> int:
    plan = for_export(arguments.overrides, arguments.config_dir, arguments.repeat)
    arguments.output = plan.output  # the place to name when a write fails
    study = plan.study()
    export(study.data, plan.output)
    print(f"Wrote the data and folds of {listing(study.data)} to {plan.output}.")
    if study.missing:
        print(f"Left out, as they cannot be had: {listing(study.missing)}.")
    return 0
