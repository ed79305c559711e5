"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile on first use, to run without the GIL, and keep the result on disk."""
    return njit(cache=True, nogil=True, **options)
