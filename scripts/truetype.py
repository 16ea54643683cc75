"""Write outlines as a plain TrueType font."""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.ttLib.tables._g_l_y_f import Glyph


def write_font(out: Path, glyphs: dict[str, tuple[Glyph, tuple[int, int]]], em: int) -> None:
    """Each character has an outline that knows its bounds, an advance and a left bearing."""
    named = {".notdef": (Glyph(), (0, 0))} | {f"u{ord(c):X}": glyph for c, glyph in glyphs.items()}
    builder = FontBuilder(em)
    builder.font.recalcBBoxes = False  # which would unpack every outline
    builder.setupGlyphOrder(list(named))
    builder.setupCharacterMap({ord(c): f"u{ord(c):X}" for c in glyphs})
    builder.setupGlyf(dict.fromkeys(named, Glyph()))  # likewise
    builder.font["glyf"].glyphs = {name: outline for name, (outline, _) in named.items()}
    builder.setupHorizontalMetrics({name: metrics for name, (_, metrics) in named.items()})
    builder.setupHorizontalHeader(ascent=round(0.88 * em), descent=-round(0.12 * em))
    builder.setupNameTable({"familyName": out.stem, "styleName": "Regular"})
    builder.setupPost(keepGlyphNames=False)
    builder.save(out)
