"""Warps, paint and camera faults. Each effect is drawn with `sample()`, then used with `apply()`."""
