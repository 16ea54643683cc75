"""Inputs that the tests make for themselves."""

import io
import json
import subprocess
import sys

import numpy as np
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from PIL import Image, ImageDraw, ImageFont

from stc.core.files import starter
from stc.core.geometry import rectangle
from stc.core.page import Word

GOTHIC = starter("fonts") / "NotoSansTC_500Medium.ttf"
ETHIOPIC = starter("fonts") / "NotoSansEthiopic_400Regular.ttf"
LATIN = starter("fonts") / "Arimo_700Bold.ttf"


def font_builder(widths, family="Test", cff=False):
    """Each character is a bar of its own width, in thousandths of an em. A width of 0 is a blank glyph."""
    widths = {".notdef": 55} | {f"u{ord(character):X}": width for character, width in widths.items()}
    builder = FontBuilder(1000, isTTF=not cff)
    builder.setupGlyphOrder(list(widths))
    builder.setupCharacterMap({int(name[1:], 16): name for name in list(widths)[1:]})
    glyphs = {}
    for name, width in widths.items():
        pen = T2CharStringPen(1000, None) if cff else TTGlyphPen(None)
        if width:
            pen.moveTo((0, 0))
            for point in ((0, 700), (width, 700), (width, 0)):
                pen.lineTo(point)
            pen.closePath()
        glyphs[name] = pen.getCharString() if cff else pen.glyph()
    if cff:
        builder.setupCFF("Test", {}, glyphs, {})
    else:
        builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(widths, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    return builder


def make_font(path, widths, **options):
    path.parent.mkdir(exist_ok=True)
    font_builder(widths, **options).save(path)
    return path


def font_for(text, size):
    path = LATIN if text.isascii() else ETHIOPIC if any("ሀ" <= c <= "፼" for c in text) else GOTHIC
    return ImageFont.truetype(path, size)


def crop_of(text, size=40, ink="black", ground="white", mode="RGB"):
    left, top, right, bottom = font_for(text, size).getbbox(text)
    pad = size // 6
    image = Image.new(mode, (right - left + 2 * pad, bottom - top + 2 * pad), ground)
    ImageDraw.Draw(image).text((pad - left, pad - top), text, ink, font_for(text, size))
    return image


def column_of(text, size=44):
    image = Image.new("RGB", (size + 10, int(1.08 * size * len(text)) + 10), "white")
    for i, character in enumerate(text):
        centre = image.width / 2, 5 + 1.08 * size * (i + 0.5)
        ImageDraw.Draw(image).text(centre, character, "black", ImageFont.truetype(GOTHIC, size), anchor="mm")
    return image


def photo_of(placed, size=(800, 600)):
    """`placed` maps a top left corner to a picture, or to a text."""
    photo = Image.new("RGB", size, "white")
    for corner, part in placed.items():
        photo.paste(crop_of(part, 52) if isinstance(part, str) else part, corner)
    return photo


def encoded(image, format="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def picture(path, size=(60, 30), colour="grey"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path)
    return path


def box(left, top, right, bottom, text="x", ignore=False):
    return Word(text, rectangle((left, top, right, bottom)), ignore=ignore)


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def clouds(size=(640, 480), seed=0):
    coarse = np.random.default_rng(seed).integers(0, 255, (9, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.BICUBIC)


def crop_set(folder, texts):
    """The starter fonts have no Cyrillic, so Ж and а look like Han characters here."""
    for i, text in enumerate(texts):
        crop_of(text.replace("Ж", "店").replace("а", "名"), 28 + i % 20).save(write(folder / f"{i}.png", ""))
    write(folder / "labels.tsv", "".join(f"{i}.png\t{text}\n" for i, text in enumerate(texts)))
    return folder


def settings(**values):
    """`--set` options. A double underscore stands for a dot."""
    return [part for key, value in values.items() for part in ("--set", f"{key.replace('__', '.')}={value}")]


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def torchrun(*arguments):
    """Run stc in two processes, and return their messages."""
    launcher = "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"
    done = subprocess.run([sys.executable, *launcher, "-m", "stc", *map(str, arguments)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stderr.decode()
