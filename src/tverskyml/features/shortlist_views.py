"""A table's views where there are many labels, so that none is dense in rows × labels."""

from collections.abc import Iterator, Sequence

import numpy as np

from tverskyml._util.arrays import FloatArray, as_csr, row_blocks, stacked
from tverskyml._util.entries import pruned
from tverskyml.estimators.posterior.shortlist.similar import SimilarRows
from tverskyml.estimators.posterior.shortlist.sources import SparseMatches
from tverskyml.estimators.posterior.views import RowView
from tverskyml.features.names import Mentions, learn_mentions
from tverskyml.features.views import TableViews

_MOST_MATCHES, _LEAST_SHARE = 100, 0.3  # for a row; and of a phrase, to count as a match


class ShortlistViews(TableViews):
    def _vector_part(self) -> SimilarRows:
        return SimilarRows("similar vectors and linear models")

    def _learn_mentions(
        self, kinds: list[list[str]], texts: list[str]
    ) -> Sequence[Mentions | None]:
        """Among thousands of names many share a word, so a whole name is a further sign."""
        by_words = [learn_mentions(phrases, texts) for phrases in kinds]
        return [*by_words, learn_mentions(kinds[0], texts, whole=True)]

    def _mentions_view(self, mentions: Mentions, texts: list[str]) -> RowView:
        blocks = []
        for held in row_blocks(mentions.held_by(texts), self.n_labels):
            shares = held @ mentions.shares.T
            blocks.append(pruned(shares * (shares >= _LEAST_SHARE), _MOST_MATCHES))
        name = "the labels' whole names" if mentions.whole else "the labels' words"
        return RowView(stacked(blocks), SparseMatches(name))

    def _likeness_views(self, meanings: FloatArray, phrases: FloatArray) -> Iterator[RowView]:
        for kind in np.split(phrases, len(phrases) // self.n_labels):
            cosines = (rows @ kind.T for rows in row_blocks(meanings, self.n_labels))
            nearest = [pruned(as_csr(block.clip(0, 1)), _MOST_MATCHES) for block in cosines]
            yield RowView(stacked(nearest), SparseMatches("the labels' meanings"))
