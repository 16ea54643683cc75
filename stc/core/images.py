"""The one image loader: files, bytes, Pillow images and arrays, as upright 8-bit pixels."""

import io
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from stc.core.arrays import Array, Pixels
from stc.core.errors import StcError

type ImageSource = str | os.PathLike[str] | bytes | Image.Image | Pixels

MAX_PIXELS = 256_000_000
SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".bmp", ".gif", ".tif", ".tiff"})
# Only these decoders see users' files: some of Pillow's others, such as EPS, start outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "BMP", "GIF", "TIFF")

pi_heif.register_heif_opener()
if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit is lower than a 200-megapixel phone photo
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


class ImageError(StcError):
    """An image that cannot be read."""

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(name, reason)
        self.name, self.reason = name, reason

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


def name_of(source: ImageSource) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "-"


def load_image(source: ImageSource, grey: bool = False) -> Pixels:
    """(H, W, 3) RGB, or (H, W) if `grey`, turned as EXIF says. Arrays are taken as grey, RGB or RGBA."""
    with _opened(source) as image:
        return _pixels(image, grey)


def load_pages(source: ImageSource) -> Iterator[tuple[int | None, Pixels]]:
    """Each page of a TIFF that has several, numbered from 1. Any other image is one page with no number."""
    with _opened(source) as image:
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if count > 1:
            for number in range(count):
                image.seek(number)
                yield number + 1, _pixels(image)
            return
        pixels = _pixels(image)
        if image is not source:
            image.close()  # frees Pillow's copy while the page is read
    yield None, pixels


@contextmanager
def _opened(source: ImageSource) -> Iterator[Image.Image]:
    try:
        if isinstance(source, np.ndarray):
            yield Image.fromarray(source[..., 0] if source.shape[2:] == (1,) else source)
        elif isinstance(source, Image.Image):
            yield source
        else:
            with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=FORMATS) as image:
                yield image
    except UnidentifiedImageError:
        raise ImageError(name_of(source), "not a JPEG, PNG, WebP, HEIC, BMP, GIF or TIFF image") from None
    except Image.DecompressionBombError:
        raise ImageError(name_of(source), _TOO_LARGE) from None
    except MemoryError:
        raise ImageError(name_of(source), "too large for the memory that is free. Scale it down.") from None
    except (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, KeyError, struct.error) as error:
        raise ImageError(name_of(source), getattr(error, "strerror", None) or str(error).strip()) from None


_TOO_LARGE = f"over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down, or cut it into parts."


def _pixels(image: Image.Image, grey: bool = False) -> Pixels:
    if not 0 < image.width * image.height <= MAX_PIXELS:
        raise ValueError(_TOO_LARGE if image.width and image.height else "the image has no pixels")
    image.load()
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion clips these at 255
        deep = np.asarray(image, np.float32)
        image = Image.fromarray((deep.clip(0) * (255 / max(float(deep.max()), 1e-6))).round().astype(np.uint8))
    elif image.has_transparency_data:
        image = _flatten(image.convert("RGBA"))
    mode = "L" if grey else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _flatten(image: Image.Image) -> Image.Image:
    """Put dark content on white and light content on black, so that neither vanishes."""
    brightness = cv2.mean(np.asarray(image.convert("L")), np.asarray(image.getchannel("A")))[0]
    return Image.alpha_composite(Image.new("RGBA", image.size, "black" if brightness > 127 else "white"), image)


def to_grey(image: Pixels) -> Pixels:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def resize(image: Pixels, width: int, height: int) -> Pixels:
    """Averages when it shrinks, so that thin strokes survive."""
    shrinks = width * height < 0.7 * image.shape[0] * image.shape[1]
    return cv2.resize(
        image, (max(1, width), max(1, height)), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )


def remap(image: Pixels, grid: Array, border: int) -> Pixels:
    """Sample the image at a float32 grid (H, W, 2) of x and y."""
    return cv2.remap(image, grid, None, cv2.INTER_LINEAR, borderMode=border)


def encode_jpeg(image: Pixels, quality: int) -> bytes:
    pixels = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()
