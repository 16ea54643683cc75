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
def _font(ethiopic: bool) -> ImageFont.FreeTypeFont:
    name = "NotoSansEthiopic_400Regular.ttf" if ethiopic else "NotoSansTC_500Medium.ttf"
    return ImageFont.truetype(starter("fonts") / name, _CAPTION)


def _runs(text: str) -> list[tuple[str, ImageFont.FreeTypeFont]]:
    return [("".join(run), _font(ethiopic)) for ethiopic, run in groupby(text, lambda c: "\u1200" <= c <= "\u139f")]


def contact_sheet(pictures: Iterable[tuple[str, Pixels]], width: int = 1200) -> Image.Image:
    """Captioned pictures, flowed into rows."""
    placed = []
    x = y = bottom = _GAP
    for caption, pixels in pictures:
        picture = Image.fromarray(pixels)
        picture.thumbnail((width - 2 * _GAP, width))
        span = max(picture.width, round(sum(font.getlength(run) for run, font in _runs(caption))))
        if x + span > width - _GAP and x > _GAP:
            x, y = _GAP, bottom
        placed.append((x, y, caption, picture))
        x, bottom = x + span + _GAP, max(bottom, y + picture.height + _CAPTION + 6 + _GAP)
    sheet = Image.new("RGB", (width, bottom), (236, 238, 242))
    draw = ImageDraw.Draw(sheet)
    for x, y, caption, picture in placed:
        sheet.paste(picture, (x, y))
        pen: float = x
        for run, font in _runs(caption):
            draw.text((pen, y + picture.height + _CAPTION + 1), run, (30, 30, 60), font, anchor="ls")
            pen += font.getlength(run)
    return sheet


def png(sheet: Image.Image) -> bytes:
    buffer = io.BytesIO()
    sheet.save(buffer, "PNG")
    return buffer.getvalue()
