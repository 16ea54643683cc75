import errno
import json
import os
import subprocess
import sys

import lmdb
import pytest
from making import clouds, files, photo_of, picture, write
from PIL import Image
from torch.utils.data import DataLoader

import stc
from stc.data.sets import open_set


@pytest.fixture
def synth(run, words):
    return lambda out, *options, count=30: run("synth", "--lexicon", words, "--out", out, "--count", count, *options)


@pytest.mark.parametrize(("recipe", "count"), [("nine-step", 1100), ("wild", 1100), ("street", 18)])
def test_workers_and_shards_give_the_same_bytes(synth, tmp_path, recipe, count):
    synth("one", "--recipe", recipe, "--workers", 1, count=count)
    synth("eight", "--recipe", recipe, "--workers", 8, count=count)
    for shard in ("2/3", "0/3", "1/3"):
        assert synth("shards", "--recipe", recipe, "--shard", shard, count=count).code == 0
    one = files(tmp_path / "one")
    assert one == files(tmp_path / "eight")
    assert one == {name: data for name, data in files(tmp_path / "shards").items() if not name.startswith("shards/")}
    samples = open_set(tmp_path / "one").samples
    assert [sample.name for sample in samples] == sorted(name for name in one if name.endswith(".jpg"))
    assert len(samples) == count


def test_spawned_workers_give_the_same_bytes(synth, tmp_path, words):
    script = (
        "import multiprocessing; from stc.core import parallel; from stc.cli.app import main; "
        "parallel.WORKERS = multiprocessing.get_context('spawn'); main()"
    )
    options = ["synth", "--lexicon", words, "--count", "600", "--workers", "2", "--out", "spawned"]
    subprocess.run([sys.executable, "-c", script, *options], check=True)
    synth("plain", "--workers", 1, count=600)
    assert files(tmp_path / "spawned") == files(tmp_path / "plain")


def test_the_seed_matters(synth, tmp_path):
    synth("a")
    synth("b", "--seed", 1)
    assert not {*files(tmp_path / "a/images").values()} & {*files(tmp_path / "b/images").values()}


def test_a_full_disk_leaves_every_label_its_image_and_resumes(run, synth, tmp_path, monkeypatch):
    synth("whole", "--workers", 1, count=900)
    room, real = iter(range(700)), os.write

    def limited(file, data):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(file, data)

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", limited)
        outcome = synth("cut", "--workers", 1, count=900)
    assert outcome.code == 1 and "No space left" in outcome.err
    assert len([crop.load() for crop in open_set(tmp_path / "cut").crops]) == 600
    with open(tmp_path / "cut/labels.tsv", "ab") as labels:
        labels.write(b"images/0000005")
    assert run("synth", "--out", "cut", "--resume").code == 0
    assert files(tmp_path / "cut") == files(tmp_path / "whole")


@pytest.mark.parametrize(
    "options", [[], ["--resume", "--seed", 5], ["--resume", "--format", "lmdb"], ["--shard", "0/2"], ["--preview"]]
)
def test_a_folder_in_use_is_left_alone(synth, tmp_path, options):
    synth("out")
    before = files(tmp_path / "out")
    assert synth("out", *options).code == 2
    assert files(tmp_path / "out") == before


def test_a_set_from_before_a_setting_existed_can_be_extended(synth, tmp_path):
    synth("out", "--recipe", "wild")
    recipe, before = tmp_path / "out/recipe.toml", (tmp_path / "out/labels.tsv").read_bytes()
    lines = recipe.read_text("utf-8").splitlines()
    write(recipe, "\n".join(line for line in lines if not line.startswith(("askew", "redesign", "relief"))))
    assert synth("out", "--recipe", "wild", "--resume", count=40).code == 0
    assert len(open_set(tmp_path / "out").crops) == 40 and (tmp_path / "out/labels.tsv").read_bytes().startswith(before)


def test_lmdb_has_clovaais_keys_and_a_map_that_grows(synth, tmp_path):
    synth("folder", count=1500)
    synth("db", "--format", "lmdb", count=700)
    synth("db", "--format", "lmdb", "--resume", count=1500)
    expected = {b"num-samples": b"1500"}
    for number, crop in enumerate(open_set(tmp_path / "folder").crops, 1):
        expected |= {b"image-%09d" % number: crop.read(), b"label-%09d" % number: crop.text.encode()}
    with lmdb.open(str(tmp_path / "db"), readonly=True, map_size=0) as environment, environment.begin() as transaction:
        assert dict(transaction.cursor()) == expected
        assert 2**20 < environment.info()["map_size"] < 4 * sum(map(len, expected.values()))


def test_side_files(synth, tmp_path):
    synth("out", "--recipe", "wild", "--set", "masks=true", "--set", "boxes=true")
    crops = open_set(tmp_path / "out").crops
    assert (tmp_path / "out/dict.txt").read_text("utf-8").split("\n")[:-1] == sorted(
        {*"".join(c.text for c in crops)} - {" "}
    )
    assert Image.open(tmp_path / "out/masks/000000003.png").size == crops[3].load().shape[1::-1]
    assert [box["text"] for box in json.loads((tmp_path / "out/boxes/000000003.json").read_bytes())] == [
        *crops[3].text.replace(" ", "")
    ]


def test_a_large_set_has_subfolders(synth, tmp_path):
    synth("out", "--shard", "999/1000", count=20_000)
    assert open_set(tmp_path / "out").crops[-1].name == "images/00001/000019999.jpg"


def test_a_broken_background_is_named(synth, tmp_path):
    picture(tmp_path / "walls/good.png")
    write(tmp_path / "walls/bad.jpg", "not a picture")
    outcome = synth("out", "--backgrounds", "walls", "--workers", 2, count=600)
    assert outcome.code == 1 and outcome.err.count("bad.jpg: not a JPEG") == 1
    assert len(open_set(tmp_path / "out").crops) == 600
    assert "None of the backgrounds" in synth("none", "--backgrounds", "walls/bad.jpg").err


def test_the_last_stage_of_a_preview_is_the_sample(synth, words):
    assert synth("look", "--preview").out.split() == [os.path.join("look", n) for n in ("preview.png", "steps.png")]
    synthesizer = stc.Synthesizer(lexicon=words)
    stages = synthesizer.engine.stages(4)
    assert len(stages) == 9 and (stages[-1][1] == synthesizer[4].image).all()


def test_as_a_torch_dataset(words):
    synthesizer = stc.Synthesizer("wild", lexicon=words, count=10)
    loaded = [crop for batch in DataLoader(synthesizer, 4, num_workers=2, collate_fn=list) for crop in batch]
    assert [(c.text, c.image.tobytes()) for c in loaded] == [(c.text, c.image.tobytes()) for c in synthesizer]


def test_backgrounds_by_the_detector(run, tmp_path):
    clouds().save(picture(tmp_path / "in/sky.jpg"))
    photo_of({(200, 200): "OPEN"}).save(tmp_path / "in/sign.jpg")
    assert "1 added" in run("backgrounds", "add", "in").err
    assert "1 already there" in run("backgrounds", "add", "in").err
    assert list(files(tmp_path / "backgrounds")) == ["sky.jpg"]


def test_backgrounds_by_coco_text(run, tmp_path):
    for number in (7, 8, 9):
        picture(tmp_path / f"in/COCO_train2014_{number:012d}.jpg", colour=(20 * number, 0, 0))
    coco = {"imgs": {"7": {"id": 7}, "8": {"id": 8}}, "anns": {"1": {"image_id": 7, "legibility": "illegible"}}}
    outcome = run("backgrounds", "add", "in", "--coco-text", write(tmp_path / "coco.json", json.dumps(coco)))
    assert list(files(tmp_path / "backgrounds")) == ["COCO_train2014_000000000008.jpg"]
    assert "1 with text" in outcome.err and "1 not in the annotations" in outcome.err
