"""Statistics on a study's scores."""

from tverskyml.analysis.statistics import Comparison, compare

__all__ = ["Comparison", "compare"]
