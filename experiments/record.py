"""Put finished runs into a recorded study, in place of its rows for the same methods.

python experiments/record.py NAME FOLDER [FOLDER ...]
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from functools import reduce
from pathlib import Path

from common import RECORDED

from tverskyml import load_results
from tverskyml.api import Results
from tverskyml.metrics.criterion import BUILT_IN, PAPER_CRITERIA

FURTHER = [name for name in BUILT_IN if name not in PAPER_CRITERIA]

name, *folders = sys.argv[1:]
home = RECORDED / name
results = reduce(Results.merge, (load_results(folder) for folder in folders))
view, order = results.view, list(results.methods)
if unscored := [criterion for criterion in FURTHER if criterion not in results.criteria]:
    results = results.rescore(unscored)
if (home / "scores.csv").exists():
    earlier = load_results(home)
    view, order = earlier.view, list(dict.fromkeys([*earlier.methods, *order]))
    if kept := [method for method in earlier.methods if method not in results.methods]:
        results = results.merge(earlier.select(methods=kept))

# The wheel ships these files, so they hold no tasks and no more digits than a rank needs.
results = replace(
    results.select(methods=order),
    view=replace(view, name=name, criteria=()),
    references={},
)
results = replace(results, scores=results.scores.round(dict.fromkeys(FURTHER, 10)))
with tempfile.TemporaryDirectory() as scratch:
    results.save(scratch)
    load_results(scratch).report(scratch)
    home.mkdir(exist_ok=True)
    exhibits = [path.relative_to(home) for path in home.glob("*/*")]
    for file in ("config.yaml", "provenance.json", "scores.csv", *exhibits):
        shutil.copy(Path(scratch, file), home / file)
