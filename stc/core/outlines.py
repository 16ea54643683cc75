"""Faults that a font's tables reveal: characters with no outline, and letters that share one."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from string import ascii_letters, digits

from fontTools.ttLib import TTFont

_SHORT = 16  # bytes; an outline no longer than this may draw nothing
_LATIN = frozenset(ascii_letters + digits)
_TWINS = (set("Il1"), set("Oo0"))  # many sound fonts draw these alike


def read_outlines(font: TTFont) -> tuple[dict[str, bytes], bytes]:
    """The stored outline of each mapped character that is drawn on its own, and that of the "missing" glyph."""
    # Numbers for glyph names save parsing the real ones, which is most of the cost in a CJK font.
    font.setGlyphOrder([str(i) for i in range(font["maxp"].numGlyphs)])
    outline = _true_type(font) if "glyf" in font else _post_script(font)
    glyphs = ((chr(code), name) for code, name in (font.getBestCmap() or {}).items() if name.isdigit())
    # Marks and format characters need shaping, which a line of separate glyphs cannot give them.
    return {c: outline(int(name)) for c, name in glyphs if unicodedata.category(c)[0] not in "MCZ"}, outline(0)


def _true_type(font: TTFont) -> Callable[[int], bytes]:
    data, offsets = font.reader["glyf"], font["loca"].locations

    def outline(glyph: int) -> bytes:
        stored: bytes = data[offsets[glyph] : offsets[glyph + 1]]
        # A composite of one other glyph, neither moved nor scaled, is that glyph.
        if stored[:2] == b"\xff\xff" and not stored[11] & 0xE8 and not any(stored[14:16]) and len(stored) <= 20:
            other = int.from_bytes(stored[12:14])
            return data[offsets[other] : offsets[other + 1]]
        return stored

    return outline


def _post_script(font: TTFont) -> Callable[[int], bytes]:
    if "CFF " not in font and "CFF2" not in font:
        raise ValueError("it has no outlines")
    top = font["CFF " if "CFF " in font else "CFF2"].cff.topDictIndex[0]
    programs = top.CharStrings.charStringsIndex
    programs.file.seek(programs.offsetBase)
    data, offsets = programs.file.read(programs.offsets[-1]), programs.offsets
    return lambda glyph: data[offsets[glyph] : offsets[glyph + 1]]


def find_blank(outlines: dict[str, bytes], missing: bytes, draws: Callable[[str], bool]) -> set[str]:
    """Characters that come out empty, or as the "missing" glyph. Only the doubtful ones are drawn to see."""
    ink = {outline: character for character, outline in outlines.items() if len(outline) <= _SHORT}
    empty = {missing, *(outline for outline, character in ink.items() if not draws(character))}
    return {character for character, outline in outlines.items() if outline in empty}


def find_shared(outlines: dict[str, bytes]) -> set[str]:
    """Letters with another letter's outline. Nothing tells which of the two is right, so both are returned."""
    groups = defaultdict(set)
    for character, outline in outlines.items():
        if "\u4e00" <= character <= "\u9fff" or "\u1200" <= character <= "\u135a" or character in _LATIN:
            groups[outline].add(character)
    shared = set()
    for group in groups.values():
        if len(group) == 1 or any(group <= twins for twins in _TWINS):
            continue
        if len({character.lower() for character in group}) == 1:  # a capital that stands in for its small letter
            shared.add(max(group))
        elif not (len(group) == 2 and min(group) in _LATIN and "\u1200" <= max(group) <= "\u135a"):  # as U and ሀ may
            shared |= group
    return shared
