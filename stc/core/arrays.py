"""Names for the kinds of array that pass between modules."""

from typing import Any

from numpy.typing import NDArray

type Array = NDArray[Any]
type Pixels = Array  # uint8, (H, W) grey or (H, W, 3) RGB
type Polygon = Array  # float, (N, 2), clockwise from the text's top left
type Box = tuple[float, float, float, float]  # left, top, right, bottom
