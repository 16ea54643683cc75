"""The fonts of a run: which face draws a text, and a bounded cache of their glyphs."""

from collections import Counter, OrderedDict
from collections.abc import Sequence
from pathlib import Path

from stc.core.files import locate, starter
from stc.core.fonts import Face, Glyph, open_faces
from stc.effects.chance import Dice, Weighted
from stc.text.scripts import LANGUAGES, Language, language_of

_KERNED = frozenset("AFLPTVWYfrvwy")  # nearly every kerning pair has one of these
_GLYPH_OVERHEAD = 400  # bytes of Python objects around a cached bitmap
_PROBES: dict[Language, str] = {"zh": "中", "am": "መ", "en": "E"}


class Typefaces:
    """Each path has an equal share of the draws, and within a path each family, however many weights it has."""

    def __init__(self, paths: Sequence[str | Path], cache_mb: float) -> None:
        opened = {path: open_faces(locate(path)) for path in dict.fromkeys(paths or [starter("fonts")])}
        groups = [opened[path] for path in paths or opened]
        self.faces = [face for group in opened.values() for face in group]
        self.characters = frozenset().union(*(face.characters for face in self.faces))
        self._pools = {language: self._pool(groups, language) for language in LANGUAGES}
        self._glyphs: OrderedDict[tuple[Face, str], Glyph | None] = OrderedDict()
        self._room = cache_mb * 2**20

    @staticmethod
    def _pool(groups: list[list[Face]], language: Language) -> Weighted[Face]:
        pairs = []
        for group in groups:
            able = [face for face in group if _PROBES[language] in face.characters]
            files = Counter(face.family for face in able)
            for face in able:
                # The Latin letters of Chinese and Ethiopic fonts are much alike.
                made_for = next(other for other in LANGUAGES if _PROBES[other] in face.characters)
                pairs.append((face, (1 if made_for == language else 0.04) / files[face.family] / len(files)))
        return Weighted(pairs)

    def __getstate__(self) -> dict[str, object]:
        """A worker starts with an empty cache."""
        return self.__dict__ | {"_glyphs": OrderedDict(), "_room": self._room + sum(map(_size, self._glyphs.values()))}

    def choose(self, dice: Dice, text: str) -> list[Face]:
        """A face for each character: one for them all, unless none has them all. They must be in `characters`."""
        pool = self._pools[language_of(text)]
        capitals = text[1:].isupper()
        for _ in range(8 if pool.items else 0):
            face = pool.draw(dice)
            if face.characters.issuperset(text) and not (capitals and face.cursive):
                return [face] * len(text)
        if able := [face for face in self.faces if face.characters.issuperset(text)]:
            return [dice.pick(able)] * len(text)
        order = dice.sample(self.faces, len(self.faces))
        return [next(face for face in order if character in face.characters) for character in text]

    def glyph(self, face: Face, character: str) -> Glyph | None:
        key = face, character
        if glyph := self._glyphs.get(key):
            return glyph
        if key in self._glyphs:
            return None
        glyph = self._glyphs[key] = face.glyph(character)
        self._room -= _size(glyph)
        while self._room < 0 and self._glyphs:
            self._room += _size(self._glyphs.popitem(last=False)[1])
        return glyph

    def kerning(self, face: Face, pair: str) -> float:
        return face.kerning(pair) if pair.isascii() and not _KERNED.isdisjoint(pair) else 0


def _size(glyph: Glyph | None) -> int:
    return _GLYPH_OVERHEAD + (glyph.bitmap.size if glyph else 0)
