import os
import subprocess
import sys

import numpy as np
import pytest
from making import crop_of, encoded, files, photo_of, write
from PIL import Image

NAMES = {"2.png": "TWO", "10.png": "TEN", "sub/ምልክት.png": "ሰላም", "招牌 1.JPG": "茶行"}
STC = [sys.executable, "-m", "stc"]


@pytest.fixture
def folder(tmp_path):
    for name, text in NAMES.items():
        write(tmp_path / "in" / name, encoded(crop_of(text)))
    write(tmp_path / "in/notes.txt", "not an image")
    return "in"


def test_a_folder_in_natural_order(run, folder):
    outcome = run("read", folder, "--crop")
    assert outcome.out.splitlines() == [
        f"{os.path.join('in', *name.split('/'))}\t{text}" for name, text in NAMES.items()
    ]
    assert (outcome.code, outcome.err) == (0, "")
    assert run("read", "in/2.png", "--crop").out == "TWO\n"


def test_a_broken_file_gets_its_own_record(run, folder, tmp_path):
    write(tmp_path / "in/3.jpg", "junk")
    outcome = run("read", folder, "gone.png", "--crop", "--format", "json")
    assert outcome.code == 1
    assert [sorted(record) == ["error", "image"] for record in outcome.records] == [0, 1, 0, 0, 0, 1]
    [line] = outcome.records[0]["lines"]
    assert list(line) == ["text", "confidence", "polygon", "words"] and list(line["words"][0]) == list(line)[:3]


@pytest.mark.parametrize(
    "text", ["in\nin/10.png\nin/2.png\n", "in/10.png\0in/2.png\0", '\ufeff"in/10.png"\r\n\r\nin/2.png ']
)
def test_files_from(run, folder, tmp_path, text):
    assert (
        run("read", "--crop", "--files-from", write(tmp_path / "list", text)).out == "in/10.png\tTEN\nin/2.png\tTWO\n"
    )


def test_every_page_of_a_tiff(run):
    crop_of("ONE").save("two.tif", save_all=True, append_images=[crop_of("茶行")])
    records = run("read", "two.tif", "--crop", "--format", "json").records
    assert [(record["page"], record["lines"][0]["text"]) for record in records] == [(1, "ONE"), (2, "茶行")]


@pytest.mark.parametrize("format", ["text", "json", "tsv"])
def test_resuming_from_any_byte(run, folder, tmp_path, format):
    options = "read", folder, "--crop", "--format", format, "--out", "out"
    run(*options)
    whole = (tmp_path / "out").read_bytes()
    assert run(*options).code == 2
    for size in (0, 5, len(whole) // 2, len(whole) - 4, len(whole)):
        write(tmp_path / "out", whole[:size])
        assert run(*options, "--resume").code == 0
        assert (tmp_path / "out").read_bytes() == whole
    write(tmp_path / "in/2.png", "it is not read again")
    assert run(*options, "--resume").code == 0


@pytest.mark.parametrize("content", ["my notes", "my notes\n", "other.png\tTEA\n"])
def test_resuming_spares_another_file(run, folder, tmp_path, content):
    assert run("read", folder, "--out", write(tmp_path / "out", content), "--resume").code == 2
    assert (tmp_path / "out").read_text() == content


def test_names_stay_text(run, tmp_path):
    write(tmp_path / "=1\x1b[2J.png", encoded(crop_of("TEA")))
    assert (
        run("read", "=1\x1b[2J.png", "--crop", "--format", "tsv")
        .out.split("\n")[1]
        .startswith("'=1\\x1b[2J.png\t1\t1\tTEA")
    )


def test_processes_and_shards_agree_with_one_thread(run, tmp_path):
    for number in range(14):
        write(tmp_path / f"in/{number}.png", encoded(photo_of({(20, 20): f"ROOM {number}"}, (320, 120))))
    one = run("read", "in", "--format", "json", "--threads", 1).out
    assert run("read", "in", "--format", "json", "--threads", 2).out == one
    assert "".join(run("read", "in", "--format", "json", "--shard", f"{i}/3").out for i in range(3)) == one


def test_drawing(run, tmp_path):
    for name in ("a/x.png", "b/x.png"):
        write(tmp_path / name, encoded(photo_of({(200, 200): "茶行"})))
    run("read", "a", "b", "--draw", "drawn")
    assert sorted(files(tmp_path / "drawn")) == ["x-2.jpg", "x.jpg"]
    red, green, _ = np.asarray(Image.open(tmp_path / "drawn/x.jpg"), int).T
    assert (green - red > 100).sum() > 300
    assert run("read", "a", "--draw", "b").code == 2


def test_standard_input_is_read_upright():
    exif = Image.Exif()
    exif[274] = 8
    data = encoded(photo_of({(100, 100): "茶行"}).rotate(-90, expand=True), "JPEG", exif=exif)
    assert subprocess.run([*STC, "read", "-"], input=data, capture_output=True).stdout.decode() == "茶行\n"


def test_a_closed_pipe_is_quiet(folder, tmp_path):
    process = subprocess.Popen(
        [*STC, "read", tmp_path / "in", "--crop"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_stays_flat():
    script = """
import numpy as np, stc
random, reader = np.random.default_rng(0), stc.Reader(threads=1, device="cpu")
def resident(count, crop, low, high):
    pictures = (np.full(random.integers(low, high), 200, np.uint8) for _ in range(count))
    assert sum(1 for _ in reader(pictures, crop=crop)) == count
    return int(open("/proc/self/statm").read().split()[1]) * 4096 / 2**20
print(*(resident(n, True, (16, 30), (40, 200)) for n in (1000, 9000)))
print(*(resident(n, False, (200, 200), (1200, 1200)) for n in (30, 90)))
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.splitlines()
    assert [float(late) - float(early) < 40 for early, late in map(bytes.split, lines)] == [True, True]
