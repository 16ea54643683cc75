"""From the detector's maps to polygons."""

import math
from collections.abc import Iterator

import cv2
import numpy as np

from stc.core.arrays import Array, Polygon
from stc.core.geometry import enclosing_quad, extent, rectangle

SHRINK = 0.27  # a core is its word less this share of the word's thickness all round
CORE_STRIDE = 2
CORE_THRESHOLD = 0.4
LEAST_SCORE = 0.7  # mean probability over a core


def find_words(cores: Array, thickness: Array) -> Iterator[tuple[Polygon, float]]:
    """Polygons and scores, from probabilities at stride 2 and log thickness at stride 4."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats((cores > CORE_THRESHOLD).view(np.uint8), connectivity=4)
    for label, (left, top, width, height, area) in enumerate(boxes.tolist()):
        if not label or area < 4:
            continue
        ys, xs = np.nonzero(labels[top : top + height, left : left + width] == label)
        ys, xs = ys + top, xs + left
        score = float(cores[ys, xs].mean())
        if score >= LEAST_SCORE:
            grow = SHRINK * math.exp(min(float(thickness[ys // 2, xs // 2].mean()), 7)) + CORE_STRIDE / 2
            yield grow_core((np.stack([xs, ys], 1) + 0.5) * CORE_STRIDE, grow), score


def grow_core(points: Array, grow: float) -> Polygon:
    """A rectangle around a core's points, or a band along them if they curve."""
    quad = enclosing_quad(points)
    width, height = extent(quad)
    # A rectangle's tilt means little when the core is nearly square.
    if max(width, height) < 1.4 * min(width, height) + CORE_STRIDE:
        quad = rectangle((*points.min(0), *points.max(0)))
        width, height = extent(quad)
    across = (quad[1] - quad[0]) / width if width > 0.1 else np.array([1.0, 0.0])
    axes = np.array([across, [-across[1], across[0]]])
    local = (points - quad[0]) @ axes.T
    band = _band(local, grow) if width > height else None
    flat = rectangle((*(local.min(0) - grow), *(local.max(0) + grow))) if band is None else band
    return flat @ axes + quad[0]


def _band(points: Array, grow: float) -> Polygon | None:
    xs, ys = points.T
    if np.ptp(xs) < 6 * grow + 3 * CORE_STRIDE or np.ptp(ys) < 2.3 * grow:
        return None
    middle = np.polynomial.Polynomial.fit(xs, ys, 4 if np.ptp(xs) > 20 * grow else 2)
    slope = middle.deriv()
    # An even band reaches √3 deviations from its middle.
    half = math.sqrt(3) * float(((ys - middle(xs)) / np.hypot(1, slope(xs))).std())
    if np.ptp(ys) < 2 * half + 1.3 * grow:
        return None
    inset = half * np.sin(np.arctan(np.abs(slope(np.array([xs.min(), xs.max()])))))
    along = np.linspace(xs.min() + inset[0], xs.max() - inset[1], 7)
    centres, tangents = along + 1j * middle(along), np.exp(1j * np.arctan(slope(along)))
    centres[[0, -1]] += tangents[[0, -1]] * (-grow, grow)
    reach = 1j * tangents * (half + grow - CORE_STRIDE / 2)
    outline = np.concatenate([centres - reach, (centres + reach)[::-1]])
    return np.stack([outline.real, outline.imag], 1)
