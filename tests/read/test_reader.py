"""The built-in models, on pictures drawn with Pillow alone."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from making import clouds, column_of, crop_of, encoded, font_for, photo_of
from PIL import Image, ImageDraw, ImageOps
from rapidfuzz.distance import Levenshtein

import stc
from stc.core.geometry import rectangle, shapes

SIGN = {(80, 60): "臺灣銀行", (80, 220): "COFFEE HOUSE", (80, 380): "ኢትዮጵያ"}
SIGN_TEXT = "臺灣銀行\nCOFFEE HOUSE\nኢትዮጵያ"


def test_a_sign_in_three_scripts(reader):
    page = reader(photo_of(SIGN))
    assert (page.text, page.width, page.height) == (SIGN_TEXT, 800, 600)
    assert [word.text for word in page.lines[1].words] == ["COFFEE", "HOUSE"]
    found, drawn = shapes([page.lines[0].polygon, rectangle((88, 68, 294, 118))])
    assert found.intersection(drawn).area > 0.7 * found.union(drawn).area and found.exterior.is_ccw


def test_exif_rotation(reader, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    photo_of(SIGN).rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif, quality=95)
    for source in (tmp_path / "phone.jpg", (tmp_path / "phone.jpg").read_bytes(), Image.open(tmp_path / "phone.jpg")):
        page = reader(source)
        assert (page.text, page.width) == (SIGN_TEXT, 800)


@pytest.mark.parametrize("ink", ["black", "white"])
@pytest.mark.parametrize("hidden", [0, 255])
def test_text_on_transparency(reader, ink, hidden):
    assert reader(encoded(crop_of("OPEN", ink=ink, ground=(hidden,) * 3 + (0,), mode="RGBA")), crop=True).text == "OPEN"


@pytest.mark.parametrize("text", ["臺灣銀行", "COFFEE", "ኢትዮጵያ"])
@pytest.mark.parametrize(("ink", "ground"), [((255, 0, 0), (0, 130, 0)), ((0, 160, 255), (230, 90, 15))])
def test_lettering_as_bright_as_its_ground(reader, text, ink, ground):
    crop = crop_of(text, ink=ink, ground=ground)
    assert np.ptp(np.asarray(crop.convert("L"))) <= 2
    assert reader(crop, crop=True).text == text
    assert reader(ImageOps.expand(crop, 150, ground)).text == text


def test_a_huge_crop_is_read_by_hue(reader):
    assert reader(crop_of("TEA", 1500, (255, 0, 0), (0, 130, 0)), crop=True).text == "TEA"


@pytest.mark.parametrize("mode", ["I;16", "CMYK", "P", "1"])
def test_pixel_formats(reader, mode):
    photo = photo_of(SIGN)
    image = (
        Image.fromarray(np.asarray(photo.convert("L"), np.uint16) * 200 + 999)
        if mode == "I;16"
        else photo.convert(mode, dither=0)
    )
    assert reader(encoded(image, "TIFF")).text == SIGN_TEXT


@pytest.mark.parametrize("character", "哥昌炎圭呂")
def test_a_narrow_character_is_not_read_as_its_two_halves(reader, character):
    assert reader(crop_of(character, 60).resize((48, 72)), crop=True).text == character


@pytest.mark.parametrize("text", ["東E", "區B", "樓5"])
def test_a_short_column_is_not_read_as_one_character(reader, text):
    assert reader(column_of(text).resize((54, 88)), crop=True).text == text


def test_a_crop_reads_the_same_among_wider_ones(reader):
    crops = [crop_of("The quick brown fox jumps"), crop_of("茶行"), crop_of("牛肉麵專賣店")]
    assert list(reader(crops, crop=True))[1].to_json() == reader(crops[1], crop=True).to_json()


LONG = "The quick brown fox jumps over the lazy dog while five boxing wizards jump quickly past the old mill"


@pytest.mark.parametrize(
    "text", ["茶", "7", "臺灣體育學會", "發財麵館", "24H服務", "በ1997", "HOTEL 100", "ሀገር", "02-2345-6789"]
)
def test_crops_come_back_as_printed(reader, text):
    assert reader(crop_of(text), crop=True).text == text


def test_a_line_of_100_characters_is_read_from_end_to_end(reader):
    assert len(LONG) == 100
    assert Levenshtein.distance(reader(crop_of(LONG), crop=True).text, LONG) <= 2


def test_a_tall_screenshot(reader):
    page = reader(
        photo_of({(30, y): crop_of(f"Chapter {y // 450 + 10}", 24) for y in range(100, 9000, 450)}, (360, 9000))
    )
    wrong = [n for n, line in zip(range(10, 30), page.lines, strict=True) if line.text != f"Chapter {n}"]
    assert wrong in ([], [11])  # the built-in model can take a 1 of 11 for an l


def test_tiny_and_huge_text(reader):
    assert reader(photo_of({(2000, 1500): crop_of("EXIT 25", 22)}, (4000, 3000))).text == "EXIT 25"
    assert reader(photo_of({(10, 100): crop_of("SALE", 420)}, (1300, 700))).text == "SALE"


def test_columns_read_from_the_right(reader):
    columns = ["歡迎光臨，請進", "手工水餃、麵食", "營業時間。"]
    page = reader(photo_of({(500 - 110 * i, 60): column_of(text) for i, text in enumerate(columns)}))
    assert page.text.split("\n") == columns


@pytest.mark.parametrize("angle", [25, -40, 90, 180, 270])
def test_turned_text(reader, angle):
    page = reader(photo_of({(200, 100): crop_of("MARKET", 56).rotate(angle, Image.BICUBIC, True, fillcolor="white")}))
    assert page.text == "MARKET"
    x, y = page.words[0].polygon[1] - page.words[0].polygon[0]
    assert np.cos(np.arctan2(-y, x) - np.radians(angle)) > 0.95


def test_curved_text(reader):
    photo, text = Image.new("RGB", (800, 800), "white"), "RESTAURANT"
    for i, letter in enumerate(text):
        layer = Image.new("L", photo.size)
        ImageDraw.Draw(layer).text((400, 190), letter, 255, font_for(text, 56), anchor="ms")
        photo.paste("black", mask=layer.rotate(11.5 * (4.5 - i), Image.BICUBIC))
    page = reader(photo)
    assert page.text == text and len(page.words[0].polygon) > 4


@pytest.mark.parametrize(
    "image", [clouds(), Image.new("RGB", (640, 480)), Image.new("RGB", (1, 1)), Image.new("L", (3000, 2))]
)
def test_no_text(reader, image):
    assert reader(image).lines == []


def test_a_blank_crop_is_empty(reader):
    assert reader(Image.new("L", (90, 30), 200), crop=True).lines == []


def test_narrowing():
    assert stc.Reader(allow="0123456789")(crop_of("No.2024"), crop=True).text.isdigit()
    assert stc.Reader(lang="en")(crop_of("24H服務"), crop=True).text.isascii()
    with pytest.raises(stc.StcError, match="zh,am,ti,en"):
        stc.Reader(lang="fr")


def test_threads_and_pickling(reader):
    photo = np.asarray(photo_of(SIGN))
    with ThreadPoolExecutor(4) as pool:
        pages = list(pool.map(pickle.loads(pickle.dumps(reader)), [photo] * 8))
    assert all(page.to_json() == reader(photo).to_json() for page in pages)


@pytest.mark.parametrize("degrees", [-35, 35])
@pytest.mark.parametrize("text", ["RESTAURANT", "ኢትዮጵያ"])
def test_a_loose_crop_of_a_tilted_word(reader, text, degrees):
    tilted = crop_of(text).rotate(degrees, Image.BICUBIC, expand=True, fillcolor="white")
    [line] = reader(tilted, crop=True).lines
    assert line.text == text and line.polygon.max(0).tolist() == list(tilted.size)
