"""A study's results as data: their schema, files, predictions and unions. Nothing here fits."""

from typing import Any

from tverskyml.results.predictions import Predictions

Results: Any  # it lives in tverskyml.api, and _compat finds it there

__all__ = ["Predictions", "Results"]
