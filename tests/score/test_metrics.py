import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import box

from stc.score.counts import Counts
from stc.score.crops import CropScore, wilson
from stc.score.detection import Overlaps, count_detections, icdar_match
from stc.score.deteval import ICDAR_2013, TOTAL_TEXT
from stc.score.tokens import count_tokens


def spans(*pairs):
    return [box(left, 0, right, 10) for left, right in pairs]


def test_crop_scores():
    score = CropScore([("茶行", "茶行"), ("Tea!", "tea"), ("ሰላም", "ሰለም"), ("ab", None)]).to_json()
    assert (score["accuracy"], score["folded_accuracy"], score["count"]) == (0.25, 0.5, 4)
    assert (score["cer"], score["ned"]) == pytest.approx((5 / 11, (2 / 4 + 1 / 3 + 1) / 4))
    assert wilson(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4)


def test_the_interval_of_a_mean_is_its_standard_error():
    low, high = CropScore([("a", "a"), ("a", "b")] * 50).to_json()["intervals"]["ned"]
    assert (low, high) == pytest.approx((0.5 - 1.96 * 0.05025, 0.5 + 1.96 * 0.05025), abs=1e-4)


def test_iou_matching():
    truth = [*spans((0, 10), (20, 30), (40, 50)), box(60, 0, 70, 10, "###", True)]
    found = spans((0, 10), (1, 10), (20, 25), (41, 52), (61, 74), (65, 75))
    # The second repeats the first, the third has IoU of just 0.5, and only the fifth is over half in the don't-care.
    assert count_detections(Overlaps(truth, found)) == Counts(2, 5, 3)


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 30)), max_size=8), st.integers(0, 8))
def test_scores_are_fractions(boxes, cut):
    words = spans(*((left, left + width) for left, width in boxes))
    for protocol in (count_detections, ICDAR_2013, TOTAL_TEXT):
        score = protocol(Overlaps(words[:cut], words[cut:])).to_json()
        assert 0 <= score["precision"] <= 1 and 0 <= score["recall"] <= 1
    assert count_detections(Overlaps(words, words)).matches == len(words)


@pytest.mark.parametrize(
    ("truth", "found", "icdar", "total_text"),
    [
        ([(0, 100)], [(0, 100)], (1, 1), (1, 1)),
        ([(0, 100)], [(0, 75)], (0, 0), (1, 1)),
        ([(0, 100)], [(0, 200)], (1, 1), (0, 0)),
        ([(0, 100)], [(0, 45), (50, 100)], (0.8, 0.8), (0.8, 0.8)),
        ([(0, 30), (35, 65), (70, 100)], [(0, 100)], (1, 1), (0.8, 0.8)),
        ([(0, 100)], [(0, 95), (99, 300)], (0.5, 1), (0.5, 1)),
    ],
)
def test_deteval(truth, found, icdar, total_text):
    for protocol, expected in ((ICDAR_2013, icdar), (TOTAL_TEXT, total_text)):
        score = protocol(Overlaps(spans(*truth), spans(*found))).to_json()
        assert (score["precision"], score["recall"]) == pytest.approx(expected)


def test_icdars_string_rule():
    assert all(icdar_match('"Tea!', reading) for reading in ("TEA", "tea!", '"tea', '"tea!'))
    assert not icdar_match("Tea!!", "tea") and not icdar_match("Tea", "tea!") and not icdar_match("茶", "荼")


def test_tokens():
    truth = [box(0, 0, 50, 10, "茶茶行 Tea"), box(0, 20, 50, 30, "###", True)]
    found = [box(0, 0, 50, 10, "茶荼 TEA tea"), box(0, 21, 50, 31, "junk 行")]
    assert count_tokens(truth, found) == Counts(3, 5, 4)
