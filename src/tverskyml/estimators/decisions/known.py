"""Rows that a model did not learn from and whose labels are known, and what they say of it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import pandas as pd
from scipy import sparse

from tverskyml._util.arrays import FloatArray, Matrix
from tverskyml._util.words import counted
from tverskyml.decoding.exact import Distribution, as_distribution
from tverskyml.decoding.shortlist import Shortlists
from tverskyml.estimators.decisions.policy import BLOCK_ROWS, Beliefs, Policy
from tverskyml.estimators.posterior.protocol import FittedPosterior
from tverskyml.metrics.intervals import Outcomes, ratio_interval, with_intervals


class KnownRows(NamedTuple):
    beliefs: Beliefs
    truth: sparse.csr_array
    """NaN is an unknown label. Any further columns are tags that the model lacks."""
    weight: FloatArray

    @classmethod
    def held_out_of(cls, posterior: FittedPosterior) -> Self | None:
        if posterior.held_rows is None:
            return None
        truth, weight, places = posterior.held_rows
        says = posterior.held_marginals, posterior.held_distribution
        return cls(Beliefs(len(weight), *says, places), truth, weight)

    @property
    def variance_factor(self) -> float:
        """How much more a mean over these rows varies than one over independent rows.

        Each held-out row trained the models that score the others, which about doubles the
        variance (Nadeau and Bengio, 2003).
        """
        return 1 if self.beliefs.places is None else 2

    def __str__(self) -> str:
        kind = "calibration" if self.beliefs.places is None else "held-out"
        return counted(len(self.weight), f"{kind} row")

    def estimate(self, policy: Policy, most_risk: float | None) -> pd.DataFrame:
        """``most_risk`` is that of the rows which a promise of a loss accepts."""
        decision = None if most_risk is None else policy.decide(self.beliefs)
        labels = decision.labels if decision else policy.predict(self.beliefs)
        table = with_intervals(self.truth, labels, self.weight, policy.loss)
        if decision and most_risk is not None:
            losses = Outcomes.of(self.truth, labels).row_losses(policy.loss)
            accepted = self.weight * (decision.risk <= most_risk)
            table.loc["accepted"] = ratio_interval(accepted, self.weight)
            table.loc["accepted_tversky"] = ratio_interval(accepted * losses, accepted)
        for end in ("low", "high"):
            further = (table[end] - table["value"]).fillna(0) * (self.variance_factor**0.5 - 1)
            table[end] = (table[end] + further).clip(0, 1)
        table.attrs["rows"] = str(self)
        return table


@dataclass(frozen=True, eq=False)
class Calibration:
    """What the posterior said of the rows given to ``calibrate``. Their features are not kept."""

    marginals: Matrix
    distributions: list[Distribution | Shortlists]
    truth: sparse.csr_array
    weight: FloatArray

    @classmethod
    def of(cls, beliefs: Beliefs, truth: sparse.csr_array, weight: FloatArray) -> Self:
        found = map(beliefs.distribution_of, beliefs.blocks())
        # Rows share most of their sets, which are then stored once.
        compact = [as_distribution(*d) if isinstance(d, Distribution) else d for d in found]
        return cls(beliefs.marginals(), compact, truth, weight)

    def rows(self) -> KnownRows:
        beliefs = Beliefs(
            len(self.weight),
            lambda block: self.marginals[block],
            lambda block: self.distributions[block.start // BLOCK_ROWS],
        )
        return KnownRows(beliefs, self.truth, self.weight)
