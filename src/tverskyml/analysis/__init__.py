"""Statistics, tables, figures and the report, all from a finished run's scores."""

from tverskyml.analysis.statistics import Comparison, compare

__all__ = ["Comparison", "compare"]
