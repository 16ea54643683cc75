import pytest
from fontTools.ttLib import TTCollection
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from making import font_builder, make_font, write

from stc.core.errors import StcError
from stc.core.files import starter
from stc.core.fonts import Face, open_faces
from stc.text.charset import default_charset


@pytest.mark.parametrize("cff", [False, True])
def test_blank_missing_and_shared_glyphs_are_not_used(tmp_path, cff):
    widths = {"中": 900, "文": 0, "甲": 500, "乙": 500, "丙": 55, "I": 100, "l": 100, "A": 300, "a": 300}
    face = Face(make_font(tmp_path / "font.otf", widths, cff=cff))
    assert face.characters == set("中IlA ")
    assert face.faults == {"blank": "丙文", "duplicated": "a乙甲"}


def test_known_wrong_shapes_are_not_used(tmp_path):
    face = Face(make_font(tmp_path / "font.ttf", {"ቭ": 100, "ቨ": 200}, family="Ethiopic Hiwua"))
    assert face.characters == {"ቨ", " "}


def test_small_capitals_are_not_lower_case(tmp_path):
    face = Face(make_font(tmp_path / "font.ttf", {"h": 100, "p": 200, "x": 300, "H": 400}))
    assert face.characters == {"H", " "}


def test_a_collection_gives_its_traditional_face(tmp_path):
    collection = TTCollection()
    for i, region in enumerate(["JP", "SC", "TC", "HK"]):
        collection.fonts.append(font_builder({"中": 200 * (i + 1)}, f"Sans {region}").font)
    collection.save(tmp_path / "all.ttc")
    face = Face(tmp_path / "all.ttc")
    assert (face.index, face.glyph("中").bitmap.shape[1]) == (2, pytest.approx(0.6 * 48, abs=1))


def test_a_variable_font_gives_each_weight(tmp_path):
    builder = font_builder({"中": 200})
    named = [{"location": {"wght": weight}, "stylename": name} for name, weight in (("Thin", 100), ("Black", 900))]
    builder.setupFvar([("wght", 100, 100, 900, "Weight")], named)
    builder.setupGvar({"u4E2D": [TupleVariation({"wght": (0, 1, 1)}, [(0, 0)] * 2 + [(600, 0)] * 2 + [(0, 0)] * 4)]})
    builder.save(tmp_path / "variable.ttf")
    widths = {face.style: face.glyph("中").bitmap.shape[1] for face in open_faces(tmp_path)}
    assert widths == {"Thin": pytest.approx(10, abs=1), "Black": pytest.approx(38, abs=1)}


def test_a_broken_font_is_named(tmp_path, caplog):
    make_font(tmp_path / "good.ttf", {"中": 200})
    broken = write(tmp_path / "broken.ttf", (tmp_path / "good.ttf").read_bytes()[:200])
    assert [face.path.name for face in open_faces(tmp_path)] == ["good.ttf"]
    assert "broken.ttf: not a usable font" in caplog.text
    with pytest.raises(StcError, match="broken.ttf"):
        open_faces(broken)


def test_the_starter_fonts_draw_every_class():
    drawn = set().union(*(face.characters for face in open_faces(starter("fonts"))))
    assert set(default_charset()) - drawn == set()
