"""Join the WOFF2 slices of a web font into one TrueType file. Needs `woff2_decompress`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph
from truetype import write_font


def join_slices(slices: list[Path], out: Path) -> None:
    glyphs = {}
    for font in _opened(slices):
        for code, name in (font.getBestCmap() or {}).items():
            glyphs[chr(code)] = _outline(font, name), font["hmtx"][name]
    write_font(out, glyphs, font["head"].unitsPerEm)


def _opened(slices: list[Path]) -> Iterator[TTFont]:
    with tempfile.TemporaryDirectory() as scratch:
        for path in slices:
            copy = Path(shutil.copy(path, scratch))
            subprocess.run(["woff2_decompress", copy], check=True, capture_output=True)
            yield TTFont(copy.with_suffix(".ttf"))


def _outline(font: TTFont, name: str) -> Glyph:
    """Without hints or components, which refer to tables of the slice."""
    packed = getattr(font["glyf"].glyphs[name], "data", b"") if "glyf" in font else b""
    if int.from_bytes(packed[:2], signed=True) > 0:  # its contours; left packed, since unpacking is slow
        glyph = Glyph(packed)
        glyph.removeHinting()
        return glyph
    outlines, pen = font.getGlyphSet(), TTGlyphPen(None)
    outlines[name].draw(strokes := DecomposingRecordingPen(outlines))
    strokes.replay(Cu2QuPen(pen, max_err=2))
    glyph = pen.glyph()
    glyph.recalcBounds(None)
    return glyph
