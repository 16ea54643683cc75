"""A page drawn over its picture."""

import numpy as np
from PIL import Image, ImageDraw

from stc.core.arrays import Pixels
from stc.core.images import encode_jpeg, resize
from stc.core.page import Page
from stc.core.sheets import draw_text, text_width

_SIDES = (900, 2000)  # the longer side is scaled into this range, so that the captions can be read
_COLOUR = (0, 230, 118)


def draw_page(pixels: Pixels, page: Page) -> bytes:
    """A JPEG with each word outlined and each line captioned."""
    longest = max(page.width, page.height)
    scale = max(min(max(longest, _SIDES[0]), _SIDES[1]) / longest, min(1, 400 / min(page.width, page.height)))
    scale = min(scale, 60_000 / longest)  # JPEG's limit
    picture = Image.fromarray(resize(pixels, round(page.width * scale), round(page.height * scale))).convert("RGB")
    draw, size = ImageDraw.Draw(picture, "RGBA"), max(16, min(picture.size) // 45)
    for word in page.words:
        draw.polygon((word.polygon * scale).ravel().tolist(), outline=_COLOUR, width=2)
    for line in page.lines:
        width, (x, y) = text_width(line.text, size), line.polygon.min(0) * scale
        x, y = max(0, min(x, picture.width - width - 6)), max(0, y - 1.35 * size)
        draw.rectangle((x, y, x + width + 6, y + 1.35 * size), (0, 0, 0, 190))
        draw_text(draw, (x + 3, y + 1.03 * size), line.text, size, (255, 255, 255))
    return encode_jpeg(np.asarray(picture), 88)
