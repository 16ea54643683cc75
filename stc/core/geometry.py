"""Text polygons: their two long sides, their size, and the straightened crop inside one."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
import shapely

from stc.core.arrays import Array, Box, Pixels, Polygon
from stc.core.images import remap, resize

_LONGEST = 16_000  # pixels; OpenCV remaps nothing over 32,767


def rectangle(box: Box) -> Polygon:
    left, top, right, bottom = box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], float)


def enclosing_quad(points: Array) -> Polygon:
    """The smallest rectangle around the points, clockwise from the corner that makes it most nearly upright."""
    corners = cv2.boxPoints(cv2.minAreaRect(np.asarray(points, np.float32))).astype(float)
    sides = np.roll(corners, -1, 0) - corners
    rightwards = sides[:, 0] / (np.hypot(*sides.T) + 1e-9)
    return np.roll(corners, -int(rightwards.argmax()), 0)


def sides(polygon: Polygon) -> tuple[Array, Array]:
    """The top and the bottom, point for point, both from the left."""
    if len(polygon) % 2 or len(polygon) < 4:
        polygon = enclosing_quad(polygon)
    half = len(polygon) // 2
    return polygon[:half], polygon[half:][::-1]


def flip(polygon: Polygon) -> Polygon:
    """The same corners the other way round, which turns a column's long sides into a top and a bottom, and back."""
    return np.roll(polygon[::-1], 1, 0)


def extent(polygon: Polygon) -> tuple[float, float]:
    """Width along the middle, and mean height."""
    top, bottom = sides(polygon)
    return float(_distances(top, bottom)[-1]), float(np.hypot(*(bottom - top).T).mean())


def _distances(top: Array, bottom: Array) -> Array:
    steps = np.hypot(*np.diff((top + bottom) / 2, axis=0).T)
    return np.concatenate([[0], np.cumsum(steps + 1e-6)])


def _sides_at(polygon: Polygon, distances: Array) -> tuple[Array, Array]:
    """Points of the top and the bottom at distances along the middle. Past its ends, the sides run straight on."""
    top, bottom = sides(polygon)
    knots = _distances(top, bottom)
    segment = (np.searchsorted(knots, distances) - 1).clip(0, len(knots) - 2)
    part = ((distances - knots[segment]) / np.diff(knots)[segment])[:, None]
    upper, lower = (side[segment] + (side[segment + 1] - side[segment]) * part for side in (top, bottom))
    return upper, lower


def section(polygon: Polygon, start: float, end: float) -> Polygon:
    """The part between two fractions of the width, which may reach past its ends."""
    knots = _distances(*sides(polygon))
    start, end = start * knots[-1], end * knots[-1]
    top, bottom = _sides_at(polygon, np.array([start, *knots[1:-1][(knots[1:-1] > start) & (knots[1:-1] < end)], end]))
    return np.concatenate([top, bottom[::-1]])


def straighten(image: Pixels, polygon: Polygon, margin: float = 0, thickest: float = math.inf) -> Pixels:
    """The polygon's content as a rectangle, with `margin` pixels all round.

    It keeps the image's resolution, unless its shorter side would be over `thickest` pixels.
    """
    corner = np.floor(polygon.min(0) - 2 * margin - 2).clip(0, np.array(image.shape[1::-1]) - 1).astype(int)
    far = np.maximum(np.ceil(polygon.max(0) + 2 * margin + 2).astype(int), corner + 1)
    near = image[corner[1] : far[1], corner[0] : far[0]]
    width, height = (max(length, 1) for length in extent(polygon))
    scale = min(1, thickest / min(width, height), _LONGEST / max(*near.shape, max(width, height) + 2 * margin))
    columns, rows = (max(round((length + 2 * margin) * scale), 2) for length in (width, height))
    small = resize(near, round(near.shape[1] * scale), round(near.shape[0] * scale)) if scale < 1 else near
    zoom = np.divide(small.shape[1::-1], near.shape[1::-1])
    top, bottom = _sides_at(polygon, (np.arange(columns) + 0.5) * ((width + 2 * margin) / columns) - margin)
    down = ((np.arange(rows, dtype=np.float32) + 0.5) * ((height + 2 * margin) / rows) - margin) / height
    start, step = ((top - corner) * zoom - 0.5).astype(np.float32), ((bottom - top) * zoom).astype(np.float32)
    return remap(small, (start + down[:, None, None] * step).astype(np.float32, copy=False), cv2.BORDER_REPLICATE)


def shapes(polygons: Sequence[Polygon]) -> Array:
    """Shapely's form, for areas and overlaps. An outline that crosses itself still has its area."""
    if not polygons:
        return np.empty(0, object)
    closed = [np.concatenate([polygon, polygon[:1]]) for polygon in polygons]
    owners = np.repeat(np.arange(len(closed)), [len(ring) for ring in closed])
    made = np.asarray(shapely.polygons(shapely.linearrings(np.concatenate(closed), indices=owners)))
    crossed = ~shapely.is_valid(made)
    made[crossed] = shapely.make_valid(made[crossed], method="structure", keep_collapsed=False)
    return made
