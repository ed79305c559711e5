"""``tverskyml fit``, and the steps that ``predict`` and ``evaluate`` share with it."""

import sys
from argparse import Namespace
from pathlib import Path

from tverskyml._util.errors import UserError
from tverskyml._util.words import printable
from tverskyml.cli import decisions
from tverskyml.cli.files import checked_output
from tverskyml.cli.table_arguments import LOSS, flag, given
from tverskyml.datasets.dataset import Dataset
from tverskyml.datasets.reading.labels.descriptions import read_descriptions
from tverskyml.datasets.reading.layout import Layout
from tverskyml.datasets.reading.options import OPTIONS, SPELLING, options_in
from tverskyml.datasets.reading.read import read_dataset, read_file_like
from tverskyml.datasets.related import related_across
from tverskyml.metrics.loss import TverskyLoss
from tverskyml.tagging.features.text_encoder import TextEncoder
from tverskyml.tagging.tagger import Tagger, load_model

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet", ".json", ".jsonl", ".arff", ".svm", ".txt", ".gz")
_SUGGESTION = (
    "A pretrained model often tags text better: try --encoder all-MiniLM-L6-v2, for English."
)


def fit(arguments: Namespace) -> int:
    output = checked_output(arguments)
    if arguments.output.suffix.lower() in _TABLES:
        raise UserError(
            f"the output is a model, not a table. Name it {arguments.output.stem}.model."
        )
    tagger = new_tagger(arguments)
    train = read_training_file(arguments.train, arguments)
    fitted(tagger, train, arguments).save(output)
    print(f"Wrote the model to {arguments.output}.")
    if tagger.encoder is None and "text" in train.kinds.values():
        print(_SUGGESTION)
    hints = decisions.exclusive_hints(tagger, train)
    print(
        *hints, *map(printable, tagger._holding_out()), *decisions.estimate_lines(tagger), sep="\n"
    )
    return 0


def new_tagger(arguments: Namespace) -> Tagger:
    seed = arguments.seed or 0
    if not 0 <= seed < 2**32:
        raise UserError(f"--seed must be from 0 to {2**32 - 1}, but found {seed}.")
    tagger = Tagger(
        encoder=_encoder(arguments), random_state=seed, **given(arguments, ["new_labels"])
    )
    return _with_options(tagger, arguments)


def prepared(tagger: Tagger, train: Dataset, arguments: Namespace) -> Tagger:
    print(summary(train), flush=True)
    if path := arguments.label_descriptions:
        tagger.set_params(
            label_descriptions=read_descriptions(
                path, list(dict.fromkeys([*train.label_names, *tagger.new_labels]))
            )
        )
    return tagger


def fitted(tagger: Tagger, train: Dataset, arguments: Namespace) -> Tagger:
    tagger = prepared(tagger, train, arguments)
    if arguments.calibrate is None:
        return tagger.fit(train)
    layout, promise = Layout.of(train).with_labels(tagger.new_labels), tagger.promise
    rows = read_labelled(arguments.calibrate, layout, arguments)
    if arguments.calibrate.samefile(getattr(arguments, "train", None) or arguments.first):
        raise UserError("--calibrate needs rows that are new to the model, not its training file.")
    tagger.set_params(promise=None).fit(train).set_params(promise=promise)
    return tagger._calibrate(rows, rows.weights, related_across(train, rows)[1])


def saved_tagger(arguments: Namespace) -> Tagger:
    tagger = load_model(arguments.model)
    if arguments.encoder is not None:
        if tagger.encoder_ is None:
            raise UserError(f"{arguments.model} was fitted with no encoder. Leave out --encoder.")
        tagger.encoder_.set_params(model=arguments.encoder)
    tagger = _with_options(tagger, arguments)
    if given(arguments, ["calibrate"]):
        rows, promise = (
            read_labelled(arguments.calibrate, tagger.layout_, arguments),
            tagger.promise,
        )
        tagger.set_params(promise=None).calibrate(rows).set_params(promise=promise)  # no warning
    return tagger


def read_labelled(path: Path, layout: Layout, arguments: Namespace) -> Dataset:
    spelling = given(arguments, options_in(SPELLING))
    return read_file_like(path, layout, spelling, labelled=True, every_tag=True)


def read_training_file(path: Path, arguments: Namespace) -> Dataset:
    return read_dataset(path, **given(arguments, OPTIONS))


def summary(train: Dataset) -> str:
    return f"Read {train.n_rows:,} rows with {len(train.label_names):,} labels; {train.reading()}."


def _encoder(arguments: Namespace) -> TextEncoder | None:
    if arguments.encoder is not None:
        tunes, prompt = bool(arguments.fine_tune), arguments.encoder_prompt
        return TextEncoder(arguments.encoder, fine_tune=tunes, prompt=prompt)
    if needy := given(arguments, ["fine_tune", "encoder_prompt"]):
        raise UserError(f"{flag(min(needy))} needs a model. Add --encoder all-MiniLM-L6-v2, say.")
    return None


def _with_options(tagger: Tagger, arguments: Namespace) -> Tagger:
    verbose = sys.stderr.isatty() if arguments.verbose is None else arguments.verbose
    tagger.set_params(**given(arguments, LOSS), verbose=verbose, n_jobs=-1)
    if arguments.command not in ("review", "drift"):
        promise = decisions.promise_of(arguments, tagger.promise)
        tagger.set_params(promise=promise, rules=decisions.rules_of(arguments, tagger.rules))
    TverskyLoss(tagger.gamma, tagger.delta)  # refuses a wrong loss before any file is read
    return tagger
