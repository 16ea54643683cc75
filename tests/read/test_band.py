import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import stc
from stc.read.band import MARGIN, cut_band, encode_band
from stc.read.inputs import HEIGHT


def test_an_arch_comes_out_straight():
    rows, columns = np.mgrid[:100, :300] + 0.5
    crop = 255 * (abs(rows - 25 - 50 * (columns / 150 - 1) ** 2) < 15).astype(np.uint8)
    places = np.linspace(0.05, 0.95, 10)
    middles = 300 * places + 1j * (25 + 50 * (2 * places - 1) ** 2)
    bands = encode_band(middles[:, None] + [-15j, 15j], 100, HEIGHT / 100)
    cut = cut_band(crop, places, bands, np.ones(10))
    assert len(cut) == pytest.approx(30 * (1 + 2 * MARGIN), abs=1)
    assert (cut[8:-8] == 255).all() and cut[0].mean() < 128 and cut[-1].mean() < 128


def test_an_untrained_band_is_the_whole_crop():
    crop = np.random.default_rng(0).integers(0, 255, (40, 90), np.uint8)
    assert (cut_band(crop, np.array([0.5]), np.zeros((1, 3)), np.ones(1))[4:-4] == crop).all()


@given(arrays(np.float32, st.tuples(st.integers(1, 5), st.just(3))), st.integers(1, 300), st.integers(1, 300))
def test_any_bands_give_a_picture_of_bounded_size(bands, height, width):
    places = np.linspace(0.4, 0.5, len(bands))
    cut = cut_band(np.zeros((height, width), np.uint8), places, bands, np.full(len(bands), 0.06))
    assert 2 <= min(cut.shape) <= 2 * HEIGHT


@pytest.mark.parametrize("turned", [False, True])
def test_a_rendered_band_runs_along_the_ink(turned):
    settings = {"masks": True, "askew": 0.5, "vertical": 0.5, "turn_columns": turned}
    shares = []
    for crop in stc.Synthesizer("wild", settings, count=60):
        mask = crop.mask.T if crop.vertical else crop.mask
        middles, weights = crop.band.mean(1), mask.sum(0) + 1e-9
        if len(middles) > 2 and (np.diff(middles.real) > 0).all():
            across = (np.arange(len(mask)) + 0.5) @ mask / weights
            wanted = np.interp(np.arange(mask.shape[1]) + 0.5, middles.real, middles.imag)
            shares.append(np.average(abs(across - wanted), weights=weights) / len(mask))
            assert (crop.band[:, 1].imag > crop.band[:, 0].imag).all()
    assert len(shares) > 30 and np.mean(shares) < 0.07
