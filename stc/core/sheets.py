"""Contact sheets, with captions legible in all three scripts."""

import io
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from PIL import Image, ImageDraw, ImageFont

from stc.core.arrays import Pixels
from stc.core.files import starter

_GAP = 10
_CAPTION = 14


@cache
def _font(ethiopic: bool, size: int) -> ImageFont.FreeTypeFont:
    name = "NotoSansEthiopic_400Regular.ttf" if ethiopic else "NotoSansTC_500Medium.ttf"
    return ImageFont.truetype(starter("fonts") / name, size)


def _runs(text: str, size: int) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    return [
        ("".join(run), _font(ethiopic, size)) for ethiopic, run in groupby(text, lambda c: "\u1200" <= c <= "\u139f")
    ]


def text_width(text: str, size: int) -> float:
    return sum(font.getlength(run) for run, font in _runs(text, size))


def draw_text(
    draw: ImageDraw.ImageDraw, pen: tuple[float, float], text: str, size: int, colour: tuple[int, ...]
) -> None:
    """`pen` is on the baseline."""
    x, y = pen
    for run, font in _runs(text, size):
        draw.text((x, y), run, colour, font, anchor="ls")
        x += font.getlength(run)


def contact_sheet(pictures: Iterable[tuple[str, Pixels]], width: int = 1200) -> Image.Image:
    """Captioned pictures, flowed into rows."""
    placed = []
    x = y = bottom = _GAP
    for caption, pixels in pictures:
        picture = Image.fromarray(pixels)
        picture.thumbnail((width - 2 * _GAP, width))
        span = max(picture.width, round(text_width(caption, _CAPTION)))
        if x + span > width - _GAP and x > _GAP:
            x, y = _GAP, bottom
        placed.append((x, y, caption, picture))
        x, bottom = x + span + _GAP, max(bottom, y + picture.height + _CAPTION + 6 + _GAP)
    sheet = Image.new("RGB", (width, bottom), (236, 238, 242))
    draw = ImageDraw.Draw(sheet)
    for x, y, caption, picture in placed:
        sheet.paste(picture, (x, y))
        draw_text(draw, (x, y + picture.height + _CAPTION + 1), caption, _CAPTION, (30, 30, 60))
    return sheet


def png(sheet: Image.Image) -> bytes:
    buffer = io.BytesIO()
    sheet.save(buffer, "PNG")
    return buffer.getvalue()
