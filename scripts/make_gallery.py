"""Draw the pictures in docs/images."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import stc
from stc.core.files import starter
from stc.core.images import encode_jpeg, load_image, resize
from stc.read.drawing import draw_page
from stc.synth.preview import write_preview

OUT = Path(__file__).parent.parent / "docs/images"
LINES = [
    ("衣索比亞咖啡", "ChironGoRoundTC_600SemiBold.ttf", 84, 85, "#ffd75e"),
    ("የኢትዮጵያ ቡና", "NotoSansEthiopic_800ExtraBold.ttf", 62, 205, "white"),
    ("COFFEE HOUSE", "Montserrat_700Bold.ttf", 52, 315, "white"),
]


def sign() -> np.ndarray:
    board = Image.new("RGBA", (620, 380), "#1d4d3a")
    for text, font, size, y, colour in LINES:
        ImageDraw.Draw(board).text((310, y), text, colour, ImageFont.truetype(starter("fonts") / font, size), "mm")
    corners = np.float32([[0, 0], [620, 0], [620, 380], [0, 380]])
    matrix = cv2.getPerspectiveTransform(corners, np.float32([[150, 50], [770, 80], [760, 410], [140, 435]]))
    wall = Image.fromarray(resize(load_image(starter("backgrounds") / "wild/brick.jpg"), 900, 480)).convert("RGBA")
    hung = Image.fromarray(cv2.warpPerspective(np.asarray(board), matrix, wall.size))
    return np.asarray(Image.alpha_composite(wall, hung).convert("RGB"))


if __name__ == "__main__":
    (OUT / "sign.jpg").write_bytes(encode_jpeg(sign(), 80))
    (OUT / "sign-read.jpg").write_bytes(draw_page(load_image(OUT / "sign.jpg"), stc.Reader()(OUT / "sign.jpg")))
    for recipe, count in {"nine-step": 40, "wild": 48, "bilingual": 2, "street": 2}.items():
        with tempfile.TemporaryDirectory() as scratch:
            for path in write_preview(stc.Synthesizer(recipe, count=count, seed=3), Path(scratch)):
                name = recipe if path.stem == "preview" else f"{recipe}-{path.stem}"
                (OUT / f"{name}.jpg").write_bytes(encode_jpeg(load_image(path), 80))
