"""A study's results as data: their schema, files, predictions and unions. Nothing here fits."""

from tverskyml.results.predictions import Predictions
from tverskyml.results.results import Results

__all__ = ["Predictions", "Results"]
