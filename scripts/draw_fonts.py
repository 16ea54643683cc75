"""Draw brush and poster fonts for training, from the strokes of Han characters.

    python scripts/draw_fonts.py OUT_DIR [--count N]

Few free brush or poster fonts have Traditional characters. Each of these has a pen and a hand of its own, and no stroke
lies in the same place twice. The strokes are Make Me a Hanzi's, from npm, under the Arphic Public License.
"""

import argparse
import json
import re
from array import array
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphCoordinates
from fontTools.ttLib.tables.ttProgram import Program
from packages import unpack
from truetype import write_font

from stc.core.arrays import Array, Pixels
from stc.effects.chance import Dice
from stc.text.charset import default_charset

SIDE = 128  # pixels of the square that a character is drawn in
EM = 112  # of them
POINTS = 14  # on a stroke's centre line
RISE = 0.11  # slope of a level stroke in the source, which is a Kai face


@dataclass
class Strokes:
    """Points are x + iy, in ems from the centre, with y downwards."""

    lines: Array  # (strokes, POINTS)
    edges: Array  # the outlines of all the strokes, end to end
    owners: Array  # the stroke of each point of `edges`

    @classmethod
    def read(cls, path: Path) -> Strokes:
        def place(numbers: object) -> Array:
            x, y = np.array(numbers, float).reshape(-1, 2).T
            return (x - 512 + 1j * (388 - y)) / 1024

        data = json.loads(path.read_bytes())
        edges = [place(re.findall(r"-?[\d.]+", outline)) for outline in data["strokes"]]
        lines = np.array([_evenly(place(line)) for line in data["medians"]])
        return cls(lines, np.concatenate(edges), np.repeat(range(len(edges)), list(map(len, edges))))


def _evenly(line: Array) -> Array:
    travelled = np.abs(np.diff(line, prepend=line[0])).cumsum()
    return np.interp(np.linspace(0, travelled[-1], POINTS), travelled, line)


@dataclass
class Hand:
    brush: bool  # keeps the source's pointed and pressed stroke ends
    weight: float  # share of the square that the pen inks
    contrast: float  # width of level strokes, against upright ones
    pressure: Array  # along a stroke
    unrest: float  # how far strokes stray
    rise: float
    fill: float  # how far the character is pushed out to its square
    rounding: int  # times that corners are smoothed
    joining: float  # a gap shorter than this, from one stroke to the next, may be inked
    bleed: float  # pixels

    @classmethod
    def sample(cls, dice: Dice, brush: bool) -> Hand:
        running = dice.chance(0.6 if brush else 0.25)
        return cls(
            brush,
            weight=dice.uniform(0.2 if brush else 0.3, 0.42),
            contrast=dice.pick((1, 1, dice.uniform(0.45, 0.9), dice.uniform(0.6, 1.4))),
            pressure=np.interp(range(POINTS), (0, 6, 13), [dice.uniform(0.9, 1.35), 0.95, dice.uniform(0.55, 1.35)]),
            unrest=dice.uniform(0.6, 1.3),
            rise=dice.uniform(0.05, 0.24) if brush else dice.uniform(-0.02, 0.1),
            fill=dice.uniform(0, 0.4) if brush else dice.uniform(0.3, 1),
            rounding=dice.between(0, 2),
            joining=dice.uniform(0.2, 0.4) if running else 0,
            bleed=dice.uniform(0.8, 1.8),
        )

    def draw(self, strokes: Strokes, rng: np.random.Generator) -> Pixels:
        lines, edges = self._move(strokes, rng)
        for _ in range(0 if self.brush else self.rounding):
            lines[:, 1:-1] = (lines[:, :-2] + 2 * lines[:, 1:-1] + lines[:, 2:]) / 4
        steps = np.diff(lines)
        width = min(self.weight / np.abs(steps).sum(), 0.4 * self.weight) * EM
        widths = width * (1 + (self.contrast - 1) * np.cos(np.angle(steps)) ** 2) * self.pressure[1:]
        widths *= np.exp(rng.normal(0, 0.13 * self.unrest, (len(lines), 1)))
        image, points = np.zeros((SIDE, SIDE), np.uint8), _pixels(lines).tolist()
        if self.brush:
            for outline in np.split(_pixels(edges), np.flatnonzero(np.diff(strokes.owners)) + 1):
                cv2.fillPoly(image, [outline], 255)
            widths[:, -2:] *= (0.8, 0.5)
        for line, sizes in zip(points, widths.round().clip(3).astype(int).tolist(), strict=True):
            for start, end, size in zip(line, line[1:], sizes, strict=False):
                cv2.line(image, start, end, 255, size - 1)
        gaps = np.abs(lines[1:, 0] - lines[:-1, -1])
        for i in np.flatnonzero(gaps < self.joining * rng.uniform(0.3, 1.2, len(gaps))):
            cv2.line(image, points[i][-1], points[i + 1][0], 255, max(2, round(width * rng.uniform(0.25, 0.6))))
        return (cv2.GaussianBlur(image, (0, 0), self.bleed) > 135).astype(np.uint8)

    def _move(self, strokes: Strokes, rng: np.random.Generator) -> tuple[Array, Array]:
        """Each stroke strays, and then the whole character is tilted, bent and fitted to its square."""
        count = len(strokes.lines)
        owners = np.concatenate([np.repeat(range(count), POINTS), strokes.owners])
        z, centres = np.concatenate([strokes.lines.ravel(), strokes.edges]), strokes.lines.mean(1)[owners]
        shifts, turns = rng.normal(0, self.unrest, (2, count, 2)) @ (1, 1j)
        z = centres + (z - centres) * (1 + 0.045 * turns[owners]) + 0.025 / count**0.5 * shifts[owners]
        z += 1j * z.real * (RISE - self.rise)
        waves = rng.normal(0, 3.5, (3, 2)) @ (z.real, z.imag) + rng.uniform(0, 6.3, (3, 1))
        z += rng.normal(0, 0.013 * self.unrest, (3, 2)) @ (1, 1j) @ np.sin(waves)
        axes = []
        for values in z.real, z.imag:
            marks = np.quantile(values[: count * POINTS], (0, 0.12, 0.5, 0.88, 1))
            if count > 3 and marks[-1] - marks[0] > 0.45:
                values = values + self.fill * np.interp(values, marks, (-0.42, -0.33, 0, 0.33, 0.42) - marks)
            axes.append(values)
        z = axes[0] + 1j * axes[1]
        return z[: count * POINTS].reshape(count, POINTS), z[count * POINTS :]


def _pixels(points: Array) -> Array:
    return (np.stack([points.real, points.imag], -1) * EM + SIDE / 2).round().astype(np.int32)


def trace(image: Pixels) -> tuple[Glyph, tuple[int, int]]:
    found = cv2.findContours(image, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    contours = [cv2.approxPolyDP(contour, 0.9, True)[::-1, 0] for contour in found]
    points = np.concatenate(contours) * (1, -1) + ((EM - SIDE) // 2, SIDE // 2 + round(0.38 * EM))
    glyph = Glyph()
    glyph.numberOfContours, glyph.endPtsOfContours = len(contours), (np.cumsum(list(map(len, contours))) - 1).tolist()
    glyph.coordinates, glyph.flags = GlyphCoordinates(points.tolist()), array("B", [1] * len(points))
    glyph.program = Program()
    glyph.program.fromBytecode(b"")
    glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax = *points.min(0).tolist(), *points.max(0).tolist()
    return glyph, (EM, glyph.xMin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=40)
    args = parser.parse_args()
    cv2.setNumThreads(0)  # the pictures are too small to share out
    args.out.mkdir(parents=True, exist_ok=True)
    known = set(default_charset())
    files = sorted((unpack("npm", "hanzi-writer-data") / "package").glob("?.json"))
    characters = {path.stem: Strokes.read(path) for path in files if path.stem in known}
    for number in range(args.count):
        hand, rng = Hand.sample(Dice.of(0, number), brush=number % 2 == 0), np.random.default_rng(number)
        glyphs = {character: trace(hand.draw(strokes, rng)) for character, strokes in characters.items()}
        write_font(args.out / f"Hand{number}.ttf", glyphs, EM)


if __name__ == "__main__":
    main()
