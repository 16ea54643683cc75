"""Build backgrounds/: procedural surfaces, and photos from scikit-image that are CC0 or in the public domain."""

from pathlib import Path

import cv2
import numpy as np
from skimage import data

from stc.core.images import encode_jpeg, resize

OUT = Path(__file__).parent.parent / "backgrounds"
SIDE = 384
PHOTOS = ("brick", "grass", "gravel", "coffee", "chelsea", "rocket", "hubble_deep_field", "camera")


def clouds(rng: np.random.Generator, across: int, down: int) -> np.ndarray:
    octaves = [rng.standard_normal((min(down << k, SIDE), min(across << k, SIDE))) / 1.6**k for k in range(6)]
    return sum(cv2.resize(octave, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) for octave in octaves) / 5


def surface(rng: np.random.Generator, kind: str) -> np.ndarray:
    y, x = np.mgrid[-0.5 : 0.5 : SIDE * 1j, -0.5 : 0.5 : SIDE * 1j]
    turn = rng.uniform(0, np.pi)
    along = x * np.cos(turn) + y * np.sin(turn)
    pattern = {
        "gradient": 1.6 * along,
        "plaster": clouds(rng, 4, 4),
        "paper": 0.4 * clouds(rng, 48, 48),
        "wood": 0.3 * np.sin(70 * y + 12 * clouds(rng, 2, 3)) + 0.4 * clouds(rng, 2, 40),
        "metal": clouds(rng, 2, 96) * 0.5 + along,
        "shutter": (y * rng.integers(12, 30)) % 1 * 0.6 + 0.3 * clouds(rng, 3, 3),
    }[kind]
    colour = rng.uniform(25, 235) + rng.normal(0, 25, 3)
    return (colour + 70 * pattern[..., None] * rng.uniform(0.7, 1.2, 3)).clip(0, 255).astype(np.uint8)


def facade(rng: np.random.Generator) -> np.ndarray:
    """Panels, rows of windows and wires: the clutter that a detector mistakes for text."""
    picture = surface(rng, "plaster")
    for _ in range(25):
        x, y, width, height = rng.integers((-40, -40, 6, 6), (SIDE, SIDE, 90, 120)).tolist()
        colour = (rng.uniform(0, 255) + rng.normal(0, 30, 3)).tolist()
        for k in range(rng.integers(1, 7)):
            corner = np.array([x + k * width * 3 // 2, y])
            cv2.rectangle(
                picture, corner.tolist(), (corner + (width, height)).tolist(), colour, int(rng.choice([-1, 2]))
            )
        cv2.line(picture, *rng.integers(-SIDE, 2 * SIDE, (2, 2)).tolist(), colour, 1, cv2.LINE_AA)
    return (
        (cv2.GaussianBlur(picture, (0, 0), 0.8) * (1 + 0.4 * clouds(rng, 3, 3))[..., None])
        .clip(0, 255)
        .astype(np.uint8)
    )


def save(name: str, picture: np.ndarray) -> None:
    (OUT / name).parent.mkdir(parents=True, exist_ok=True)
    scale = min(1, 512 / max(picture.shape))
    (OUT / name).write_bytes(
        encode_jpeg(resize(picture, int(picture.shape[1] * scale), int(picture.shape[0] * scale)), 75)
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for number in range(1, 5):
        for kind in ("gradient", "plaster", "paper", "wood", "metal", "shutter"):
            save(f"simple/{kind}-{number}.jpg", surface(rng, kind))
        save(f"wild/facade-{number}.jpg", facade(rng))
    for name in PHOTOS:
        save(f"wild/{name}.jpg", getattr(data, name)())
