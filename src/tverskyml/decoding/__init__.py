"""From probabilities to the best prediction for a Tversky loss. Pure functions of arrays."""

from tverskyml.decoding.exact import Decision, decode_exact
from tverskyml.decoding.independent import decode_independent
from tverskyml.decoding.linear import decode_linear

__all__ = ["Decision", "decode_exact", "decode_independent", "decode_linear"]
