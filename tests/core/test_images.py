import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from making import clouds, encoded

from stc.core.images import ImageError, load_image


def png_header(width, height):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)) + chunk(b"IDAT")
    )


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(("side", "reason"), [(16_000, "truncated"), (16_001, "256 megapixels"), (90_000, "256 mega")])
def test_the_size_limit_is_checked_from_the_header(side, reason):
    with pytest.raises(ImageError, match=reason):
        load_image(png_header(side, side))


@pytest.mark.parametrize("data", [b"", b"%!PS-Adobe-3.0 EPSF-3.0\n", encoded(clouds(), "JPEG")[:3000]])
def test_a_broken_image_is_an_error(data):
    with pytest.raises(ImageError):
        load_image(data)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF"])
def test_formats(format):
    assert np.abs(load_image(encoded(clouds(), format)).astype(int) - clouds()).mean() < 12


def test_heic(tmp_path):
    pillow_heif.from_pillow(clouds()).save(tmp_path / "photo.heic")
    assert np.abs(load_image(tmp_path / "photo.heic").astype(int) - clouds()).mean() < 5
