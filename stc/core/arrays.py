"""Names for the kinds of array that pass between modules."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Pixels: TypeAlias = Array  # uint8, (H, W) grey or (H, W, 3) RGB
Polygon: TypeAlias = Array  # float, (N, 2), clockwise from the text's top left
Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom
