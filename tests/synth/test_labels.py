"""What is drawn is what the label says."""

import re

import cv2
import numpy as np
import pytest
from making import GOTHIC, make_font, picture, write
from PIL import Image

import stc
from stc.core.errors import UsageError
from stc.core.geometry import shapes
from stc.effects.chance import Dice
from stc.synth.layout import Layout
from stc.synth.redesign import Redesign
from stc.synth.surface import Neighbours
from stc.synth.typefaces import Typefaces


def test_a_font_draws_only_what_it_has(tmp_path, caplog):
    make_font(tmp_path / "fonts/a.ttf", {"中": 900, "甲": 0, "乙": 300, "丙": 300})
    make_font(tmp_path / "fonts/b.ttf", {"中": 800, "甲": 500, "乙": 400})
    lexicon = write(tmp_path / "words.txt", "中\n甲\n乙\n丙\n中丁\n")
    engine = stc.Synthesizer(lexicon=lexicon, fonts=tmp_path / "fonts").engine
    used = {(s.word, s.layout.faces[0].path.stem) for i in range(90) if (s := engine.sample(Dice.of(0, i), i))}
    assert used == {("中", "a"), ("中", "b"), ("甲", "b"), ("乙", "b")}
    assert "Skipped 2 words that no font can draw: 丙, 中丁" in caplog.text


@pytest.mark.parametrize(("character", "strokes"), [("一", 1), ("三", 3), ("川", 3), ("小", 3), ("口", 1)])
def test_a_redesigned_glyph_moves_but_keeps_its_strokes(character, strokes):
    typefaces = Typefaces([GOTHIC], 1)
    glyph, shapes_seen = typefaces.glyph(typefaces.faces[0], character), set()
    for i in range(100):
        new = Redesign.sample(Dice.of(0, i // 2)).apply(glyph, i % 2)
        shapes_seen.add(new.bitmap.tobytes())
        assert cv2.connectedComponents((new.bitmap > 100).astype(np.uint8))[0] - 1 == strokes
        assert 0.6 < new.bitmap.sum() / glyph.bitmap.sum() < 2.2
        assert max(abs(new.left - glyph.left), abs(new.top - glyph.top)) <= 8
    assert len(shapes_seen) == 100


def test_joined_letters_stay_joined_and_write_no_word_in_capitals(tmp_path):
    make_font(tmp_path / "joined.ttf", {"u": 1010, "e": 1020, "E": 500, "U": 600})
    make_font(tmp_path / "print.ttf", {"u": 700, "e": 800, "E": 500, "U": 600})
    typefaces = Typefaces([tmp_path], 1)
    layouts = [Layout.sample(Dice.of(0, i), typefaces, text, False) for i in range(40) for text in ("Eue", "EU")]
    joined = [layout for layout in layouts if layout.faces[0].path.stem == "joined"]
    assert {layout.text for layout in joined} == {"Eue"} and max(layout.tracking for layout in joined) <= 0


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("nine-step", {"skew": 40, "stroke": [3, 3], "vertical_distortion": 0.5}),
        ("wild", {"distortion": 2, "height": 96}),
        ("wild", {"askew": 1, "redesign": 1, "height": 96}),
    ],
)
def test_no_ink_is_cut_off(words, recipe, settings):
    for crop in stc.Synthesizer(recipe, settings, lexicon=words, masks=True, boxes=True, count=200):
        corners = np.concatenate([character.polygon for character in crop.characters])
        assert corners.min() > -1 and (corners.max(0) < np.add(crop.mask.shape[::-1], 1)).all()
        if recipe == "nine-step":  # its margin is at least a pixel
            assert max(edge.max() for edge in (crop.mask[0], crop.mask[-1], crop.mask[:, 0], crop.mask[:, -1])) < 128


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("wild", {"height": 64, "vertical": 0.5, "redesign": 0.5}),
        ("wild", {"height": 64, "vertical": 1, "turn_columns": True}),
        ("street", {}),
        ("bilingual", {}),
    ],
)
def test_boxes_hold_the_ink(words, recipe, settings):
    count = 400 if recipe == "wild" else 12
    for sample in stc.Synthesizer(recipe, settings, lexicon=words, masks=True, boxes=True, count=count):
        text = sample.text if recipe == "wild" else "".join(word.text for word in sample.words)
        assert "".join(character.text for character in sample.characters) == text.replace(" ", "")
        for labelled in filter(None, (sample.characters, getattr(sample, "words", None))):
            boxed = np.zeros_like(sample.mask)
            for word in labelled:
                assert shapes([word.polygon])[0].exterior.is_ccw  # clockwise, with y downwards
                cv2.fillPoly(boxed, [word.polygon.round().astype(np.int32)], 1)
            assert sample.mask[cv2.dilate(boxed, np.ones((3, 3))) == 0].sum() < 0.02 * sample.mask.sum()


def test_text_stands_out_from_a_background_of_its_own_grey(tmp_path, words):
    grey = picture(tmp_path / "grey.png", colour=(120, 120, 120))
    for crop in stc.Synthesizer(lexicon=words, backgrounds=grey, stroke=[0, 0], blur=0, count=150):
        assert np.abs(crop.image.astype(int) - 120).max() >= 25


def test_an_impossible_recipe_ends_in_a_message(tmp_path, words):
    grey = picture(tmp_path / "grey.png", colour=(120, 120, 120))
    with pytest.raises(UsageError, match="unreadable"):
        stc.Synthesizer(lexicon=words, backgrounds=grey, greys=[120])[0]


@pytest.mark.parametrize("text", ["茶", "I", "牛肉麵", "Coffee"])
def test_neighbours_are_only_slivers(text):
    typefaces = Typefaces([GOTHIC], 8)
    ink = Layout(text, typefaces.choose(Dice.of(0, 0), text)).apply(typefaces)
    crowded, _ = Neighbours((4, 0.0), (4, 0.0), 6, 6).apply(ink, (0, 0, 0, 0))
    left, top, right, bottom = crowded.box
    for part in (crowded.mask[:top], crowded.mask[bottom:]):
        assert 0 < part.any(1).sum() <= 0.4 * (bottom - top)
    for part in (crowded.mask[top:bottom, :left], crowded.mask[top:bottom, right:]):
        assert part.any(0).sum() <= max(c - a for a, _, c, _ in ink.boxes) / 3


@pytest.mark.parametrize("mode", ["RGBA", "P", "LA", "I;16"])
def test_odd_backgrounds(tmp_path, words, mode):
    """Each is far smaller than the text. What hides under transparency must not show."""
    image = {
        "RGBA": Image.fromarray(np.array([[[0, 0, 0, 0], [90, 90, 90, 0]]], np.uint8)),
        "P": Image.new("RGB", (3, 2), "white").quantize(),
        "LA": Image.new("LA", (3, 2), (0, 0)),
        "I;16": Image.new("I;16", (3, 2), 65535),
    }[mode]
    image.save(tmp_path / "odd.png")
    on_it, on_white = (
        stc.Synthesizer(lexicon=words, backgrounds=path, count=5)
        for path in (tmp_path / "odd.png", picture(tmp_path / "white.png", colour="white"))
    )
    assert all((a.image == b.image).all() for a, b in zip(on_it, on_white, strict=True))


def test_a_column_has_vertical_punctuation(tmp_path):
    text, typefaces = "「茶」（麵）、。", Typefaces([GOTHIC], 8)
    ink = Layout(text, typefaces.choose(Dice.of(0, 0), text), vertical=True).apply(typefaces)
    column = {c: ink.mask[b:d, a:e].T > 127 for c, (a, b, e, d) in ink.labelled(text)}
    assert all(column[c].shape[1] > 1.5 * column[c].shape[0] for c in "「」（）")
    assert column["「"][1].mean() > 0.9 and column["「"][:, -2].mean() > 0.9  # as ﹁: along the top and down the right
    assert column["」"][-2].mean() > 0.9 and column["」"][:, 1].mean() > 0.9
    kinds = {"word": 1, "phrase": 0, "punctuated": 0, "number": 0, "random": 0}
    crop = stc.Synthesizer("wild", {"text.kinds": kinds}, lexicon=write(tmp_path / "w.txt", text), vertical=1)[0]
    assert crop.text == text and crop.image.shape[0] > 2 * crop.image.shape[1]


def test_amharic_is_written_in_all_its_ways(words):
    text = "\n".join(crop.text for crop in stc.Synthesizer("wild", lexicon=words, lang="am", count=1200))
    for pattern in ("[ሀ-ፚ]፡[ሀ-ፚ]", "[ሀ-ፚ] [ሀ-ፚ]", "[፩-፼]", "[0-9]", "።"):
        assert re.search(pattern, text)
    assert not re.search("[a-z茶]", text)


@pytest.mark.parametrize("recipe", ["nine-step", "wild"])
def test_limits_for_training_elsewhere(tmp_path, recipe):
    lexicon = write(tmp_path / "words.txt", "a\nabc\nabcab\nabcabcabc\nabd\n")
    charset = write(tmp_path / "charset.txt", "a\r\nb\r\nc\r\n1\r\n")
    limits = {"min_length": 3, "max_length": 5, "height": 48}
    for crop in stc.Synthesizer(recipe, limits, lexicon=lexicon, charset=charset, count=80):
        assert re.fullmatch("[abc1]{3,5}", crop.text) and crop.image.shape[crop.vertical] == 48


def test_a_charset_that_spells_no_word_gives_random_strings(tmp_path):
    crops = stc.Synthesizer("wild", charset=write(tmp_path / "digits.txt", "0123456789"), count=50)
    assert set("".join(crop.text for crop in crops)) == set("0123456789")


def test_bilingual_scenes(words):
    for scene in stc.Synthesizer("bilingual", lexicon=words, count=8):
        assert scene.image.shape == (640, 640, 3) and len(scene.words) == 8
        assert {word.text for word in scene.words} <= {"ሰላም", "ኢትዮጵያ", "Coffee", "Égypt", "jumping"}


def test_bilingual_words_keep_to_calm_regions(tmp_path, words):
    busy = np.kron(np.random.default_rng(0).integers(0, 2, (80, 80)) * 255, np.ones((8, 8))).astype(np.uint8)
    busy[:320] = 200
    Image.fromarray(busy).save(tmp_path / "half.png")
    for scene in stc.Synthesizer(
        "bilingual", {"camera.light": 0}, lexicon=words, backgrounds=tmp_path / "half.png", count=5
    ):
        edge = np.flatnonzero(scene.image[:, :, 1].std(1) < 75).max()
        assert all(word.polygon[:, 1].max() <= edge + 4 for word in scene.words)
