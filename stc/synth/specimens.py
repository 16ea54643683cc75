"""What a font offers for each script, in numbers and as a picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from stc.core.fonts import Face
from stc.core.sheets import contact_sheet
from stc.text.charset import ETHIOPIC_LETTERS, big5

ALPHABETS = {
    "big5_common": big5(common=True),
    "big5": big5(),
    "ethiopic": ETHIOPIC_LETTERS,
    "ascii": "".join(map(chr, range(0x21, 0x7F))),
}
# Letters that fonts often lack, or draw in another region's form or as their neighbour.
_SPECIMEN = "永說內吳骨麵臺灣「茶」 ሰላም ቭቮቯሏፘፙ፲፱ Hamburg 0123"


def describe(face: Face) -> dict[str, Any]:
    return {
        "path": str(face.path),
        "index": face.index,
        "family": face.family,
        "style": face.style,
        "coverage": {name: len(face.characters.intersection(alphabet)) for name, alphabet in ALPHABETS.items()},
        "faults": face.faults,
    }


def specimen_sheet(faces: Sequence[Face]) -> Image.Image:
    rows = []
    for face in faces:
        row = Image.new("L", (1180, 52), 255)
        text = " ".join("".join(filter(face.characters.__contains__, _SPECIMEN)).split())
        ImageDraw.Draw(row).text((6, 38), text, 0, face.pillow(32), anchor="ls")
        rows.append((f"{face.path.name}: {face.family} {face.style}", np.asarray(row)))
    return contact_sheet(rows)
