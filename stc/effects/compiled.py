"""Numba, for loops over a few thousand values, where NumPy would spend more time on calls than on arithmetic."""

from collections.abc import Callable
from typing import Any, cast

import numba


def compiled[F: Callable[..., Any]](function: F) -> F:
    """Compiled on first use, and cached on disk from then on."""
    return cast(F, numba.njit(cache=True, error_model="numpy", nogil=True)(function))
