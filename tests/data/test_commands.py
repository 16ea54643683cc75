import json
from collections import Counter
from random import Random

import pytest
from making import box, crop_of, files, photo_of, picture, write

from stc.data import photo_set
from stc.data.sets import open_set

TEXTS = ["茶行", 'say "hi", 1,000', "=1+1"]


@pytest.fixture
def crops(tmp_path):
    """Images that share a name, one of them outside the set's folder."""
    names = ["a/x.png", "b/x.png", "../x.png"]
    for i, name in enumerate(names):
        picture(tmp_path / "crops" / name, (10 + i, 10))
    return write(
        tmp_path / "crops/labels.tsv", "".join(f"{n}\t{t}\n" for n, t in zip(names, TEXTS, strict=True))
    ).parent


@pytest.fixture
def photos(tmp_path):
    picture(tmp_path / "photos/招牌 1.jpg", (100, 80))
    words = [box(5, 5 + 15 * i, 45, 15 + 15 * i, text) for i, text in enumerate([*TEXTS, None])]
    return write(
        tmp_path / "photos/labels.jsonl", photo_set.row("招牌 1.jpg", [*words, box(50, 5, 90, 25, "###", True)])
    ).parent


@pytest.mark.parametrize("format", ["folder", "lmdb", "paddle", "icdar"])
def test_crops_survive_every_format(run, crops, tmp_path, format):
    assert run("data", "convert", crops, "--format", format, "--out", "new").code == 0
    before, after = ([(crop.text, crop.read()) for crop in open_set(path).crops] for path in (crops, tmp_path / "new"))
    assert after == before


@pytest.mark.parametrize("format", ["folder", "paddle", "icdar", "labelme"])
def test_photos_survive_every_format(run, photos, tmp_path, format):
    assert run("data", "convert", photos, "--format", format, "--out", "new").code == 0
    [before], [after] = open_set(photos).photos, open_set(tmp_path / "new").photos
    assert [word.to_label() for word in after.words] == [word.to_label() for word in before.words]
    assert after.read() == before.read()


def test_cutting_crops(run, photos, tmp_path):
    run("data", "convert", photos, "--crops", "--out", "new")
    assert [(crop.text, crop.load().shape) for crop in open_set(tmp_path / "new").crops] == [
        (t, (11, 41, 3)) for t in TEXTS
    ]


def test_readings_become_labels(run, tmp_path):
    photo_of({(100, 100): "COFFEE"}).save("photo.png")
    crop_of("HOTEL").save("crop.png")
    write(tmp_path / "elsewhere/photos.jsonl", run("read", "photo.png", "--format", "json").out)
    write(tmp_path / "elsewhere/crops.jsonl", run("read", "crop.png", "--crop", "--format", "json").out)
    run("data", "convert", "elsewhere/photos.jsonl", "--format", "labelme", "--out", "photos")
    run("data", "convert", "elsewhere/crops.jsonl", "--out", "crops")
    assert json.loads((tmp_path / "photos/photo.json").read_bytes())["shapes"][0]["label"] == "COFFEE"
    assert [crop.text for crop in open_set(tmp_path / "crops").crops] == ["HOTEL"]


def test_a_failed_conversion_leaves_nothing(run, crops, tmp_path):
    (crops / "b/x.png").unlink()
    before = files(tmp_path)
    outcome = run("data", "convert", crops, "--out", "new")
    assert outcome.code == 1 and "labels.tsv:2: no image 'b/x.png'" in outcome.err
    assert run("data", "convert", crops, "--out", crops).code == 2
    assert files(tmp_path) == before and not (tmp_path / "new").exists()


def test_a_truncated_lmdb_is_named(run, crops, tmp_path):
    run("data", "convert", crops, "--format", "lmdb", "--out", "new")
    write(tmp_path / "cut/data.mdb", (tmp_path / "new/data.mdb").read_bytes()[:-4096])
    assert "cut short" in run("data", "stats", "cut").err


@pytest.mark.parametrize("share", [0.2, 0.5])
def test_the_split_is_balanced_and_keeps_photos_whole(run, tmp_path, share):
    random, rows = Random(0), []
    for photo in range(150):
        for number in range(random.randint(1, 3)):
            text = "".join(chr(0x4E00 + int(random.paretovariate(0.8))) for _ in range(3))
            rows.append(f"{picture(tmp_path / f'set/sign_{photo:05d}_{number:03d}_{text}.png').name}\t{text}\n")
    write(tmp_path / "set/labels.tsv", "".join(rows))
    assert run("data", "split", "set", "--test-share", share, "--out", "parts").code == 0
    train, test = (open_set(tmp_path / "parts" / name).crops for name in ("train", "test"))
    assert len(train) + len(test) == len(rows) and len(test) == pytest.approx(share * len(rows), abs=3)
    trained, tested = (Counter("".join(crop.text for crop in part)) for part in (train, test))
    assert tested.keys() <= trained.keys()
    for character, count in (trained + tested).most_common(5):
        assert tested[character] / count == pytest.approx(share, abs=0.07)
    assert not {crop.name[:17] for crop in train} & {crop.name[:17] for crop in test}


def test_stats_count_faults(run, crops):
    write(crops / "bad.png", "text")
    write(crops / "labels.tsv", "a/x.png\t茶茶\nbroken\ngone.png\tЖ\nbad.png\tሰ\na/x.png\t\n")
    outcome = run("data", "stats", crops, "--format", "json")
    [stats] = outcome.records
    assert (outcome.code, stats["samples"], stats["characters"], stats["distinct_characters"]) == (1, 4, 4, 3)
    assert stats["outside_built_in_charset"] == "Ж"
    assert {fault["kind"]: fault["where"].partition("labels.tsv:")[2][0] for fault in stats["faults"]} == {
        "bad label": "2", "missing image": "3", "unreadable image": "4", "empty label": "5", "repeated image": "5",
    }  # fmt: skip
