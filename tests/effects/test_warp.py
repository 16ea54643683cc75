import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stc.effects.canvas import Colour
from stc.effects.chance import Dice
from stc.effects.warp import View, Warp


@given(st.integers(0, 10**6), st.floats(0.7, 1.6), st.floats(0, 5))
def test_a_point_is_drawn_where_it_is_located(seed, stretch, wave):
    dice = Dice.of(seed, 0)
    warp = Warp.sample(dice, 200, 50, stretch, 2)._replace(rise=wave, rise_length=250, sway=wave / 3, sway_length=90)
    x, y = dice.randint(30, 210), dice.randint(30, 60)
    source = np.zeros((90, 240), np.uint8)
    source[y - 3 : y + 3, x - 3 : x + 3] = 255
    view = View(warp, (20, 20, 220, 70), (3, 3, 3, 3))
    drawn = view.take(source).astype(float)
    rows, columns = np.indices(drawn.shape) + 0.5
    centre = complex((drawn * columns).sum(), (drawn * rows).sum()) / drawn.sum()
    assert abs(centre - view.locate([complex(x, y)])[0]) < 0.4


@given(st.integers(0, 10**6), st.floats(0, 255), st.floats(0, 127))
def test_colours_keep_their_contrast_in_grey(seed, ground, contrast):
    colour = Colour.against(Dice.of(seed, 0), ground, contrast)
    levels = colour.levels(3)
    assert abs(colour.grey - ground) >= contrast - 1e-6
    assert min(levels) >= -0.01 and max(levels) <= 255.01
    assert Colour.of(*levels).grey == pytest.approx(colour.grey)
