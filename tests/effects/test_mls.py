import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from making import crop_set, files

from stc.data.sets import open_set
from stc.effects.chance import Dice
from stc.effects.mls import COUNTS, SCALES, Deformation, similarity_warp

POINTS = np.array([0, 90, 90 + 30j, 30j, 45])


@given(st.complex_numbers(min_magnitude=0.5, max_magnitude=2), st.complex_numbers(max_magnitude=50))
def test_a_similarity_of_the_points_moves_everything_alike(factor, shift):
    places = np.array([10 + 10j, 70 + 5j, -20])
    np.testing.assert_allclose(
        similarity_warp(places, POINTS, factor * POINTS + shift), factor * places + shift, atol=1e-6
    )


def test_each_point_goes_where_it_is_sent():
    sent = POINTS + np.array([3, -2j, 0, 1 + 4j, -7])
    np.testing.assert_allclose(similarity_warp(POINTS, POINTS, sent), sent, atol=1e-6)


@given(st.integers(1, 300), st.integers(1, 300), st.sampled_from(SCALES), st.sampled_from(list(COUNTS)), st.integers(0))
def test_any_crop_keeps_its_scaled_size(height, width, scale, kind, seed):
    image = np.full((height, width, 3), 77, np.uint8)
    varied = Deformation.sample(Dice(seed), image.shape, scale, kind).apply(image)
    assert varied.shape == (max(2, round(height * scale)), max(2, round(width * scale)), 3) and (varied == 77).all()


def test_the_command_makes_379_images_of_each_crop(run, tmp_path):
    crop_set(tmp_path / "set", ["茶行", "TEA"])
    for workers in (1, 2):
        assert run("data", "augment", "set", "--out", workers, "--workers", workers).code == 0
    assert files(tmp_path / "1") == files(tmp_path / "2")
    crops = open_set(tmp_path / "1").crops
    assert [crop.text for crop in crops] == ["茶行"] * 379 + ["TEA"] * 379
    assert len({crop.read() for crop in crops}) == 758 and crops[0].read() == (tmp_path / "set/0.png").read_bytes()
    assert len({crop.load().shape for crop in crops[:379]}) == 7
    run("data", "augment", "set", "--out", "few", "--copies", 3, "--format", "lmdb")
    assert len(open_set(tmp_path / "few").crops) == 8
