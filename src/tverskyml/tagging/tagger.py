"""Data frames with text in, tags out."""

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from tverskyml._migrations.upgrades import Versioned
from tverskyml._util.arrays import BoolArray, IntArray, Matrix, are_many_labels, as_csr
from tverskyml._util.entries import entries_at, top_columns
from tverskyml._util.errors import UserError
from tverskyml._util.files import atomic_write
from tverskyml._util.frames import check_same_rows
from tverskyml._util.progress import report, reporting
from tverskyml.classifier.base import MultiLabelClassifier
from tverskyml.classifier.decisions.classifier import (
    ClassifierSettings,
    PosteriorClassifier,
    sparse_labels,
)
from tverskyml.classifier.decisions.rules import Rules, with_more
from tverskyml.classifier.decoder import TverskyDecoder
from tverskyml.classifier.tversky import TverskyClassifier
from tverskyml.datasets.dataset import Dataset, times_in
from tverskyml.datasets.raw_rows import RawRows
from tverskyml.datasets.reading.formats.frames import label_table
from tverskyml.datasets.reading.layout import Layout
from tverskyml.datasets.reading.options import ReadOptions, TableOptions
from tverskyml.datasets.reading.read import learn_frame, read_frame_like
from tverskyml.datasets.related import groups_in
from tverskyml.decoding.exact import Decision
from tverskyml.metrics import tversky_loss
from tverskyml.metrics.intervals import widened
from tverskyml.tagging import explanation
from tverskyml.tagging.arrival import Arrival, times_of, with_columns
from tverskyml.tagging.drift.columns import UsualColumns, following_time
from tverskyml.tagging.drift.watch import Watch, belief_measures
from tverskyml.tagging.features.encoder import learn_encoder, no_feature_in
from tverskyml.tagging.features.text_encoder import TextEncoder
from tverskyml.tagging.features.views import ShortlistViews, TableViews
from tverskyml.tagging.new_tags import with_new_tags
from tverskyml.tagging.settings import PassedOn
from tverskyml.tagging.tag_columns import with_tags


def _classifier_has(method: str) -> Any:
    return available_if(lambda tagger: hasattr(tagger._unfitted(), method))


@dataclass(eq=False, repr=False)
class Tagger(Versioned, ClassifierMixin, PassedOn, TableOptions, ClassifierSettings):
    """Makes features of a data frame's text, categories, dates and numbers, and predicts tags.

    The columns are read by the same rules as a file's. ``gamma``, ``delta``, ``average``,
    ``min_labels``, ``max_labels``, ``promise``, ``rules``, ``sparse_output``, ``random_state``,
    ``n_jobs`` and ``verbose`` are those of ``TverskyClassifier``, and only ``random_state`` needs a
    refit. The other keywords are those of ``read_dataset``, except that NaN among 0/1 columns is
    always an unknown label. Once it is fitted, X may also be a single row, as a dict.

    Args:
        estimator: ``TverskyClassifier`` by default. Another of this package's classifiers is used
            as it is, and keeps each setting that is not given here. Any other classifier gives its
            scores to a ``TverskyDecoder``.
        encoder: What turns texts into vectors, which are then evidence beside the words: the name
            or folder of a sentence-transformers model, a ``TextEncoder``, or any object with
            ``encode(texts)`` or ``transform(texts)``. None downloads nothing and counts words.
        label_descriptions: ``{label: text}``. A row is more likely to carry a label whose name or
            description it resembles.
        new_labels: Labels for which a row that lacks them was never checked. One may have only a
            few examples, or only a description.
        group_column: A column of X that is no feature. Rows with one value are held out together.
            With None, those are the rows that repeat an identifier, or are copies or near copies.
        time_column: The column of X that says when a row arrived. ``estimate`` and ``promise``
            then rest on later rows. None tries the only column of dates, and "" tries none.

    Attributes:
        label_names_: The labels, in the order of the predictions' columns.
        kinds_: How each column was read, such as "number", "text" or "vector".
        estimator_: The fitted classifier.

    Example:
        >>> notes = pd.DataFrame({"note": ["cold and wet all day", "a hot, dry week"] * 10})
        >>> tagger = Tagger(text=["note"]).fit(notes, [["cold", "wet"], ["hot"]] * 10)
        >>> tagger.predict_tags(pd.DataFrame({"note": ["hot and dry"]}))
        [['hot']]
    """

    estimator: Any = None
    _: KW_ONLY
    encoder: Any = None
    label_descriptions: Mapping[Any, str] | None = None
    new_labels: Sequence[Any] = ()

    _takes_tables = True  # so a study gives it RawRows

    def fit(
        self,
        X: Matrix,
        y: Matrix = None,
        sample_weight: ArrayLike | None = None,
        *,
        Y: Matrix = None,
    ) -> Self:
        """Fit the model, and return it.

        Args:
            X: A data frame, a list of texts, or a ``Dataset``, which brings its own labels.
            y: Columns of marks or of tags; or for each row a list of tags, a mapping from tags to
                0 or 1, or a string such as ``"rock;pop"``.
            sample_weight: A weight for each row.
            Y: Another name for ``y``.
        """
        if (y is not None) + (Y is not None) + isinstance(X, Dataset) != 1:
            raise UserError("Tagger needs the labels once: as y, as Y, or inside a Dataset.")
        if isinstance(X, Dataset):
            train, weights = X, X.weights if sample_weight is None else sample_weight
        elif isinstance(X, RawRows):
            train, weights = replace(X.dataset, Y=Y if y is None else y), sample_weight
        else:
            train = self._read(X, Y if y is None else y, sample_weight)
            weights = train.weights
        train = with_columns(self._with_new_labels(train), self.group_column, self.time_column)
        if set(train.column_kinds().values()) == {"identifier"}:
            raise no_feature_in(train)
        layout = Layout.of(train)
        classifier = self._set_up(self._unfitted(), layout)
        blends = type(classifier) is TverskyClassifier and classifier.estimator is None
        keywords: dict[str, Any] = {} if weights is None else {"sample_weight": weights}
        arrival, related = None, groups_in(train)
        if isinstance(classifier, PosteriorClassifier):
            # A study makes its own estimate, so a guess would only cost it two fits.
            column, times = times_of(train, self.time_column, may_guess=not isinstance(X, RawRows))
            keywords |= {"groups": related, "times": times}
            arrival = Arrival.of(train, str(related), column, times)
        is_many = are_many_labels(len(train.label_names))
        kind = ShortlistViews if blends and is_many else TableViews
        labels = (
            as_csr(train.Y) if is_many and isinstance(classifier, PosteriorClassifier) else train.Y
        )
        with reporting(self.verbose):
            report("making the features")
            views = kind(train, self.encoder, self.label_descriptions, blends)
            groups = np.arange(train.n_rows) if related.numbers is None else related.numbers
            encoder = learn_encoder(train, views.only_viewed(train), groups)
            X = views(train, *encoder.marked_features(train))
            self.estimator_ = classifier.fit(X, labels, **keywords)
        known = encoder.categories()
        self._encoder, self._views = encoder, views
        self.layout_ = layout.with_words({train.feature_names[i]: known[i] for i in known})
        self.kinds_, self._label_counts = train.column_kinds(), (as_csr(labels) == 1).sum(axis=0)
        self.classes_, self._usual = self.estimator_.classes_, explanation.usual_cells(train, known)
        self.label_names_, self._arrival = np.array(train.label_names, object), arrival
        self._usual_columns = self._measured(train, groups, are_new=False)
        return self

    @_classifier_has("calibrate")
    def calibrate(
        self, X: Matrix, y: Matrix = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """As ``TverskyClassifier.calibrate``, with the arguments of ``fit``.

        A tag that the model lacks counts as a miss. If X has the group column, the rows of groups
        that the model was trained on are left out too.
        """
        check_is_fitted(self, "estimator_")
        if (y is not None) == isinstance(X, Dataset):
            raise UserError("calibrate needs the labels once: as y, or inside a Dataset.")
        rows = self._table(X) if y is None else read_frame_like(X, self.layout_, y, sample_weight)
        if rows.label_names[: len(self.classes_)] != self.layout_.label_names:
            raise UserError("the dataset's labels are not the fitted ones. Use read_like.")
        return self._calibrate(rows, rows.weights if sample_weight is None else sample_weight)

    def _calibrate(self, rows: Dataset, weights: Any, are_copies: BoolArray | bool = False) -> Self:
        """Near copies of training rows can be found only by whoever still has those."""
        arrival, times = self._arrival, rows.times
        if arrival and not arrival.time_is_guess and arrival.time_column in self.kinds_:
            times = times_in(rows, arrival.time_column)
        is_trained = are_copies | (arrival is not None and arrival.is_of_trained_group(rows))
        labelled = self._features(rows), sparse_labels(rows.Y), weights
        self._classifier()._calibrate(*labelled, related := groups_in(rows), times, is_trained)
        is_new = ~(self._has_seen(rows) | is_trained)
        groups = np.arange(rows.n_rows) if related.numbers is None else related.numbers
        self._usual_columns = self._measured(rows.take(is_new), groups[is_new], are_new=True)
        return self

    @property
    def encoder_(self) -> Any:
        """The encoder in use; for a pretrained model, a ``TextEncoder`` with the exact revision.

        Set its ``model`` or ``device`` to run the same weights from elsewhere.
        """
        check_is_fitted(self, "estimator_")
        return self._views.embed.encoder if self._views and self._views.embed else None

    @property
    def fit_depends_on_loss(self) -> bool:
        return getattr(self._unfitted(), "fit_depends_on_loss", False)

    def predict(self, X: Matrix) -> Matrix:
        """Return a 0/1 array of shape (n_rows, n_labels). Columns are matched by name."""
        return self._marked(self._apply("predict", X, self.sparse_output))

    def predict_tags(self, X: Matrix) -> list[list[Any]]:
        """Return the names of each row's predicted labels."""
        labels = self._apply("predict", X, sparse_output=True)
        rows = np.split(labels.indices, labels.indptr[1:-1])
        return [self.label_names_[row].tolist() for row in rows]

    @_classifier_has("predict_proba")
    def predict_top(self, X: Matrix, k: int = 5) -> list[list[tuple[Any, float]]]:
        """Return for each row the k likeliest tags, each with its probability, best first."""
        if not (isinstance(k, Integral) and k >= 1):
            raise UserError(f"k must be a whole number, at least 1, but found {k!r}.")
        probabilities = self._apply("predict_proba", X, sparse_output=True)
        top = top_columns(probabilities, k)
        rows = zip(
            self.label_names_[top].tolist(), entries_at(probabilities, top).tolist(), strict=True
        )
        return [list(zip(*row, strict=True)) for row in rows]

    @_classifier_has("predict_proba")
    def predict_proba(self, X: Matrix) -> Matrix:
        """Return the probability of each label, of shape (n_rows, n_labels)."""
        return self._marked(self._apply("predict_proba", X, self.sparse_output))

    @_classifier_has("decide")
    def decide(self, X: Matrix) -> Decision:
        """Return the predictions, with each row's expected loss and a lower bound on it."""
        return self._apply("decide", X, self.sparse_output)

    @_classifier_has("accept")
    def accept(self, X: Matrix) -> BoolArray:
        """Under ``Promise(loss=…)``, return True for each row that needs no second look.

        A row that is unlike all those that the promise was measured on is never accepted.
        Where far too many rows are so, the others have come from elsewhere too, and none is.
        """
        is_sure = self._apply("accept", rows := self._table(X), sparse_output=False)
        return is_sure & self._usual_columns.are_familiar(rows) if self._usual_columns else is_sure

    def drift(self, X: Matrix) -> pd.DataFrame:
        """Return how the rows X differ from the training rows, or those given to ``calibrate``.

        It needs no labels. Times of arrival, identifiers and groups are not checked.

        Returns:
            A frame with a line for each column, for ``expected_loss`` and for each tag, the surest
            shift first. ``measure`` says what ``usual`` and ``found`` are. ``p_value`` allows for
            all the checks, and ``shifted`` is whether it is below 0.05.
        """
        return self._watched(self._table(X)).checks()

    @_classifier_has("estimate")
    def estimate(self) -> pd.DataFrame:
        """Return criteria on new rows with their intervals, as ``TverskyClassifier.estimate``."""
        return self._classifier().estimate()

    @_classifier_has("predict_proba")
    def explain(self, X: Matrix) -> pd.DataFrame:
        """Return for each predicted tag the five words or cells that moved its probability most.

        Returns:
            A frame of ``row`` (from 0), ``label``, ``column``, ``piece`` and ``effect``.
            The effect is how much lower the probability is without that word, or with the column's
            usual values in that cell. Each tag's lines run from the highest effect down.
        """
        rows = self._table(X)
        predicted = self._apply("predict", rows, sparse_output=True)
        probabilities = partial(self._apply, "predict_proba", sparse_output=True)
        return explanation.explain(
            rows, predicted, probabilities, self._usual, self.layout_.label_names
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the command line's model file, for ``load_model``. It holds no code.

        A model that could not be loaded again is refused, and nothing is written.
        """
        from tverskyml.tagging.model_file import packed  # skops is slow to import

        if not isinstance(encoder := self.encoder_, TextEncoder | None):
            raise UserError(
                f"the encoder is a {type(encoder).__name__}, and a model file holds no code. Save "
                "this Tagger with joblib.dump, or name a model or its folder as the encoder."
            )
        self._classifier()  # it takes on the current settings
        about = {
            "columns": {name: self.kinds_[name] for name in self.layout_.needed},
            "labels": list(self.layout_.label_names),
            "encoder": None if encoder is None else encoder.get_params(),
        }
        content = packed(copy.copy(self).set_params(encoder=encoder), about)  # with its revision
        with atomic_write(Path(path).expanduser()) as file:
            file.write(content)

    def score(self, X: Matrix, y: Matrix, sample_weight: ArrayLike | None = None) -> float:
        """Return one minus the Tversky loss, so that higher is better. y is as in ``fit``.

        A tag that the model lacks counts as a miss.
        """
        compared = self._beside(X, y, self._apply("predict", X, sparse_output=True))
        loss: dict[str, Any] = {"gamma": self.gamma, "delta": self.delta, "average": self.average}
        return 1 - tversky_loss(*compared, sample_weight=sample_weight, **loss)

    def _read(self, X: Matrix, y: Matrix, sample_weight: ArrayLike | None) -> Dataset:
        options = {each.name: getattr(self, each.name) for each in fields(TableOptions)}
        return learn_frame(X, y, ReadOptions(**options), sample_weight)

    def _beside(self, X: Matrix, y: Matrix, predicted: Matrix) -> tuple[Matrix, Matrix]:
        check_same_rows(X=X, y=y)
        truth = self.layout_.truth(label_table(y))
        return truth, widened(predicted, (predicted.shape[0], truth.shape[1]))

    def _with_new_labels(self, train: Dataset) -> Dataset:
        if not len(names := self.new_labels):
            return train
        if not isinstance(self._unfitted(), PosteriorClassifier):
            raise UserError("new_labels needs the default posterior. Leave out estimator.")
        described = list(map(str, getattr(self.label_descriptions, "keys", list)()))
        names = [names] if isinstance(names, str) else names
        return with_new_tags(train, names, described if self.encoder is None else None)

    def _measured(self, rows: Dataset, groups: IntArray, *, are_new: bool) -> UsualColumns:
        time_column = self._arrival.time_column if self._arrival else self.time_column
        has_none = "" in (self.time_column, self.layout_.options.time_column)
        skipped = following_time(rows, time_column, has_none=has_none)
        return UsualColumns.of(rows, self._encoder, skipped, groups, are_new=are_new)

    def _watch(self) -> Watch:
        return Watch(self._usual_columns, self._classifier(), self.layout_.label_names)

    def _watched(self, rows: Dataset) -> Watch:
        if not (watch := self._watch()).usual:
            raise UserError(
                "this model kept nothing to compare new rows with, since an earlier version saved "
                "it. Fit it again, or calibrate it."
            )
        beliefs = None
        if watch.has_beliefs:
            decision, chances = (
                self._apply(each, rows, True) for each in ("decide", "predict_proba")
            )
            beliefs = belief_measures(decision.risk, chances)
        watch.add(rows, beliefs)
        return watch

    def _holding_out(self) -> list[str]:
        """Lines that say how ``fit`` held rows out."""
        if self._arrival is None:
            return []
        lines = [self._arrival.held_together]
        if self.estimator_._later:
            lines.append(self._arrival.time_line(favours_recent=self.estimator_._favours_recent))
        return lines

    def _has_seen(self, rows: Dataset) -> BoolArray:
        return self._classifier()._has_seen(self._features(rows))

    def _table(self, X: Matrix) -> Dataset:
        check_is_fitted(self, "estimator_")
        X = X.dataset if isinstance(X, RawRows) else X
        rows = X if isinstance(X, Dataset) else read_frame_like(X, self.layout_)
        if rows.column_kinds() != self.kinds_:
            raise UserError("the dataset's columns are not the fitted ones. Use read_like.")
        return rows

    def _features(self, rows: Dataset) -> Any:
        X = self._encoder.features(rows)
        return self._views(rows, X) if self._views else X

    def _classifier(self) -> Any:
        check_is_fitted(self, "estimator_")
        return self._set_up(self.estimator_, self.layout_)

    def _marked(self, output: Matrix) -> Matrix:
        return with_tags(output, self.layout_.label_names)

    def _apply(self, method: str, X: Matrix, sparse_output: bool) -> Any:
        rows, classifier = self._table(X), self._classifier()
        if isinstance(classifier, PosteriorClassifier):
            classifier = copy.copy(classifier)
            classifier.sparse_output = sparse_output
        with reporting(self.verbose):
            output = getattr(classifier, method)(self._features(rows))
        if not sparse_output:
            return output
        if isinstance(output, Decision):
            return output._replace(labels=sparse.csr_matrix(output.labels))
        return sparse.csr_matrix(output)

    def _unfitted(self) -> Any:
        if self.estimator is None:
            return TverskyClassifier()
        is_ours = isinstance(self.estimator, MultiLabelClassifier)
        return clone(self.estimator) if is_ours else TverskyDecoder(self.estimator)

    def _set_up(self, classifier: Any, layout: Layout) -> Any:
        self._pass_on(classifier)
        classifier._tags = layout.label_names
        if (pairs := layout.implied) and isinstance(getattr(classifier, "rules", 0), Rules | None):
            classifier.rules = with_more(self.rules, pairs)
        return classifier

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        tags.target_tags.single_output, tags.target_tags.multi_output = False, True
        tags.classifier_tags.multi_class, tags.classifier_tags.multi_label = False, True
        if not hasattr(self, "estimator_"):
            tags.estimator_type = None  # or an integer cv would stratify by y, and fail on tags
        return tags


def load_model(path: str | os.PathLike[str]) -> Tagger:
    """Return the ``Tagger`` in a model file. No code from the file is run.

    Args:
        path: A file from ``Tagger.save`` or ``tverskyml fit``.
    """
    from tverskyml.tagging.model_file import unpacked  # skops is slow to import

    tagger = unpacked(path, Path(path).expanduser().read_bytes())
    if not (isinstance(tagger, Tagger) and hasattr(tagger, "estimator_")):
        raise UserError(
            f"{path}: the file holds a {type(tagger).__name__}, not a fitted Tagger. "
            "Use a file that `tverskyml fit` wrote."
        )
    return tagger
