"""``tverskyml report``."""

from argparse import Namespace

from tverskyml.analysis.report import write_report


def main(arguments: Namespace) -> int:
    print(write_report(arguments.folder, arguments.output))
    return 0
