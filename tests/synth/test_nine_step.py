from collections import Counter

import numpy as np
import pytest
from making import picture, write

import stc
from stc.effects.chance import Dice


def draws(recipe="nine-step", count=1500, **settings):
    engine = stc.Synthesizer(recipe, **settings).engine
    return [engine.sample(Dice.of(0, i), i) for i in range(count)]


def test_the_papers_ranges(words):
    steps = draws(lexicon=words)
    assert {s.size for s in steps} == set(range(20, 51))
    assert {s.grey for s in steps} == {*range(0, 241, 20), 255}
    assert {s.stroke for s in steps} == {0, 1, 2, 3}
    assert {margin for s in steps for margin in s.margins} == {1, 2, 3, 4}
    assert np.mean([s.background.path.parent.name == "wild" for s in steps]) == pytest.approx(0.25, abs=0.005)
    spaced = [s for s in steps if s.layout.text != s.word]
    assert {s.word for s in spaced} == {"茶行", "牛肉麵", "臺灣銀行"}
    assert all(s.layout.text.replace(" ", "") == s.word for s in spaced)


def test_a_unit_is_every_word_once(words):
    counts = Counter(crop.text for crop in stc.Synthesizer(lexicon=words, units=3))
    assert counts == dict.fromkeys(words.read_text("utf-8").split(), 3)


def test_simple_and_wild_units_are_set_apart(tmp_path, words):
    picture(tmp_path / "simple/white.png", colour="white")
    picture(tmp_path / "wild/black.png", colour="black")
    crops = stc.Synthesizer(lexicon=words, backgrounds=tmp_path, simple_units=3, wild_units=1, margin=[4, 4], blur=0)
    assert [int(crop.image[0, 0]) for crop in crops] == [255] * 24 + [0] * 8


def test_the_ablations(tmp_path, words):
    assert {(s.grey, s.background) for s in draws("nine-step-black-on-white", 99, lexicon=words)} == {(0, 255)}
    one_font = draws("nine-step-one-font", 99, lexicon=words)
    assert {(s.layout.faces[0].path.name, s.stroke) for s in one_font} == {("NotoSansTC_500Medium.ttf", 0)}
    flat = draws("nine-step-no-distortion", 99, lexicon=words)
    assert {(s.warp.rise, s.warp.sway, s.warp.angle, s.blur) for s in flat} == {(0, 0, 0, 0)}
    fifty = write(tmp_path / "fifty.txt", "\n".join(map(str, range(50))))
    counts = Counter(crop.text for crop in stc.Synthesizer("nine-step-few-words", lexicon=fifty, units=1))
    assert list(counts.values()) == [10] * 5
