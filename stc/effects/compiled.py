"""Numba, for loops over a few thousand values, where NumPy would spend more time on calls than on arithmetic."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    """Compiled on first use, and cached on disk from then on."""
    return cast(F, numba.njit(cache=True, error_model="numpy", nogil=True)(function))
