import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stc.core.geometry import enclosing_quad, extent, rectangle, section, shapes, straighten

sizes = st.floats(2, 500)


def turned(polygon, angle):
    return polygon @ np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


@given(sizes, sizes, st.floats(-0.7, 0.7), st.permutations(range(4)))
def test_the_enclosing_quad_starts_at_the_top_left(width, height, angle, order):
    polygon = turned(rectangle((0, 0, width, height)), angle)
    assert enclosing_quad(polygon[list(order)]) == pytest.approx(polygon, abs=0.02)
    assert extent(polygon) == pytest.approx((width, height), abs=1e-3)


@given(sizes, sizes, st.floats(-3, 3), st.floats(0.05, 0.95))
def test_sections_share_the_area(width, height, angle, cut):
    polygon = turned(rectangle((0, 0, width, height)), angle)
    areas = [part.area for part in shapes([section(polygon, 0, cut), section(polygon, cut, 1)])]
    assert areas == pytest.approx([cut * width * height, (1 - cut) * width * height], rel=1e-4)


def test_an_upright_box_is_cut_exactly():
    image = np.random.default_rng(0).integers(0, 255, (50, 80), np.uint8)
    assert (straighten(image, rectangle((10, 5, 40, 25)), 2) == image[3:27, 8:42]).all()


@pytest.mark.parametrize("thickest", [1000, 20])
def test_an_arc_comes_out_straight(thickest):
    y, x = np.mgrid[:300, :400] + 0.5
    radius = np.hypot(x - 200, y - 250).clip(0, 255).astype(np.uint8)
    angles = np.linspace(-2.5, -0.6, 9)
    outer, inner = (np.stack([200 + r * np.cos(angles), 250 + r * np.sin(angles)], 1) for r in (180, 140))
    crop = straighten(radius, np.concatenate([outer, inner[::-1]]), thickest=thickest)
    assert len(crop) == min(40, thickest)
    assert np.ptp(crop, axis=1).max() <= 3


def test_a_crossed_outline_keeps_its_area():
    assert shapes([np.array([[0, 0], [2, 2], [2, 0], [0, 2.0]])])[0].area == 2
