"""Oversized and damaged files end in a message, under a cap on memory and time."""

import os
import struct
import subprocess
import sys
import zipfile
import zlib
from random import Random

import pytest
from making import crop_of, encoded, font_builder, write

from stc.data import lmdb_set

resource = pytest.importorskip("resource")

PNG = encoded(crop_of("TEA"))


def capped(folder, *arguments):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [sys.executable, "-m", "stc", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, preexec_fn=cap, timeout=300)
    assert done.returncode in (0, 1, 2) and "Traceback" not in done.stderr and len(done.stderr) < 10_000
    return done


def png_of_size(side):
    header = b"IHDR" + struct.pack(">II", side, side) + PNG[24:29]
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


def test_bad_images_leave_the_rest_to_be_read(tmp_path):
    # The second is within the limit on pixels, but not within the cap.
    bad = {"huge.png": png_of_size(60_000), "large.png": png_of_size(15_990), "cut.png": PNG[: len(PNG) // 2]}
    for name, data in (bad | {"z.png": PNG}).items():
        write(tmp_path / name, data)
    done = capped(tmp_path, "read", ".", "--crop", "--threads", "1")
    assert done.returncode == 1 and "TEA" in done.stdout and all(name in done.stderr for name in bad)


@pytest.mark.parametrize("em", [16, 200])
def test_a_font_of_giant_glyphs_is_named(tmp_path, em):
    builder = font_builder({"T": 16_000, "E": 15_000, "A": 14_000})
    builder.font["head"].unitsPerEm = em
    builder.save(tmp_path / "giant.ttf")
    write(tmp_path / "words.txt", "TEA")
    options = "--lexicon", "words.txt", "--count", "50", "--workers", "1"
    done = capped(tmp_path, "synth", "--fonts", "giant.ttf", *options)
    assert done.returncode and "giant.ttf" in done.stderr


@pytest.mark.parametrize("name", ["labels.tsv", "a.png"])
def test_a_zip_bomb_is_named(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for member, data in ({"labels.tsv": "a.png\tTEA\n", "a.png": PNG} | {name: b"a" * 50_000_000}).items():
            archive.writestr(member, data)
    done = capped(tmp_path, "eval", "set.zip")
    assert done.returncode == 1 and name in done.stderr and "too much" in done.stderr


def test_a_line_with_no_end_is_named(tmp_path):
    os.truncate(write(tmp_path / "set/labels.tsv", "a.png\tTEA"), 3 << 30)
    for command in (("eval", "set"), ("lexicon", "build", "set/labels.tsv")):
        done = capped(tmp_path, *command)
        assert done.returncode == 1 and "labels.tsv" in done.stderr


def test_a_giant_label_in_an_lmdb_is_named(tmp_path):
    lmdb_set.append(tmp_path / "set", [{"image": PNG, "label": b"TEA " * 20_000_000}])
    done = capped(tmp_path, "eval", "set")
    assert done.returncode == 1 and "label-000000001" in done.stderr


@pytest.mark.parametrize("damage", ["cut", "zeroed", "scrambled"])
def test_a_damaged_lmdb_is_named(tmp_path, damage):
    lmdb_set.append(tmp_path / "set", [{"image": PNG, "label": b"TEA"}] * 300)
    whole = (tmp_path / "set/data.mdb").read_bytes()
    rest = len(whole) - 8192
    tail = {"cut": whole[8192:20_000], "zeroed": bytes(rest), "scrambled": Random(0).randbytes(rest)}[damage]
    write(tmp_path / "set/data.mdb", whole[:8192] + tail)
    done = capped(tmp_path, "data", "convert", "set", "--out", "out")
    assert done.returncode == 1 and "set" in done.stderr and not (tmp_path / "out").exists()
