"""fastText's lines of text, in which each word that starts with ``__label__`` is a tag."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tverskyml.datasets.files.formats.cells import build_table
from tverskyml.datasets.files.table import Table

TAG = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,)?(?:\s+|$)")  # some put a comma after the tags


def read_fasttext(path: Path, lines: list[str], *, keeps_empty_rows: bool) -> Table:
    """The columns ``labels`` and ``text``."""
    last = max((number for number, line in enumerate(lines, 1) if line.strip()), default=0)
    rows = {
        number: (TAG.findall(line), TAG.sub("", line))
        for number, line in enumerate(lines[:last], 1)
        if keeps_empty_rows or line.strip()
    }
    frame = pd.DataFrame(list(rows.values()), list(rows), ["labels", "text"], dtype=object)
    return replace(build_table(path, frame, {0, 1}), labels="labels", is_fasttext=True)
