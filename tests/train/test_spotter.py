import json
import pickle

import numpy as np
import pytest
import torch
from making import box, clouds, metrics, settings, write

import stc
from stc.core.geometry import shapes
from stc.core.models import Part
from stc.core.recipes import load_recipe, validate
from stc.nets.spotter import boxes
from stc.read.spotter import Spotter
from stc.synth.samples import Scene
from stc.train.checkpoint import Checkpoint
from stc.train.run import RECIPES
from stc.train.sets import Sets
from stc.train.spotter import SpotterSettings, SpotterTask
from stc.train.spotter_scenes import _place

SMALL = {"network.width": 4, "network.depths": [1, 1, 1, 1], "network.pyramid": 8, "network.hidden": 16, "batch": 2}


def task_of(words, **changes):
    table = load_recipe("octave-spotter-narrow", RECIPES, SMALL | {"synth.lexicon": [str(words)]} | changes)
    recipe = validate(SpotterSettings, table)
    return SpotterTask(recipe, Sets(recipe), Checkpoint(words.with_name("none")))


def photo_set(folder, words, size=(211, 97)):
    clouds(size).save(write(folder / "a.png", ""))
    write(folder / "labels.jsonl", json.dumps({"image": "a.png", "words": [word.to_label() for word in words]}))
    return str(folder)


def test_one_loss_reaches_every_parameter(words):
    task = task_of(words, **{"synth.size": [18, 300], "synth.signs": [1, 3], "sides": [640], "batch": 4})
    terms = task.net(task.batches[0])
    assert len(terms) == 6 and all(term > 0 for term in terms.values())
    for number in range(3):
        task.loss(task.batches[number]).backward()
    assert [name for name, parameter in task.net.named_parameters() if not parameter.grad.any()] == []


def test_the_reading_loss_alone_reaches_the_backbone(words):
    task = task_of(words)
    task.net(task.batches[0])["reading"].backward()
    assert task.net.backbone.conv1.weight.grad.any()


@pytest.mark.parametrize(
    "labels", [[], [box(0, 0, 211, 97, ignore=True)], [box(9, 9, 90, 40, None)], [box(9, 9, 90, 40, "aa" * 20)]]
)
def test_odd_photos_with_nothing_to_read_give_a_finite_loss(words, tmp_path, labels):
    task = task_of(words, data=[photo_set(tmp_path / "set", labels)], real_share=1, sides=[75], rotation=30, hue=0.1)
    loss = task.loss(task.batches[0])
    loss.backward()
    assert loss.isfinite() and all(p.grad is None or p.grad.isfinite().all() for p in task.net.parameters())


def test_turning_a_scene_moves_its_polygons_with_its_pixels():
    image = np.zeros((100, 180, 3), np.uint8)
    image[20:40, 110:170, 2] = 255
    placed = _place(Scene(image, [box(110, 20, 170, 40)]), 30, 300)
    inked, polygon = np.argwhere(placed.image[..., 2] > 127)[:, ::-1] + 0.5, placed.words[0].polygon
    assert min(placed.image.shape[:2]) == 300 and inked.mean(0) == pytest.approx(polygon.mean(0), abs=0.7)
    assert len(inked) == pytest.approx(shapes([polygon])[0].area, rel=0.03)


def test_perfect_outputs_give_the_scenes_words(words):
    """The targets of a batch, handed to the reader as the network's outputs."""
    task = task_of(words, batch=1, **{"synth.curved": 0.5})
    scores = []
    for number in range(12):
        batch = task.batches[number]
        paths = np.full((len(batch["labels"]), 32), -1)
        for path, label, length in zip(paths, batch["labels"], batch["lengths"], strict=True):
            path[: 2 * length : 2] = label[:length]
        outputs = [batch["regions"][:, 1:].numpy(), paths[:, 0], batch["masks"].numpy(), paths, np.ones(paths.shape)]
        runs = Spotter(lambda _, outputs=outputs: outputs, task.description)(batch["images"][0].numpy())
        assert {run.text for run in runs} <= set(words.read_text("utf-8").split()) and len(runs) == len(paths)
        found = np.array([[*run.outline.min(0), *run.outline.max(0)] for run in runs])
        scores += boxes.box_iou(torch.tensor(found), batch["boxes"][:, 1:]).diag().tolist()
    assert min(scores) > 0.65 and np.mean(scores) > 0.85


def test_a_run_leaves_a_model_that_reads_and_is_fine_tuned(run, words, tmp_path, monkeypatch):
    small = settings(**SMALL, validation_size=1, optimiser__warmup=1, optimiser__adam_rate=0.02)
    options = "--lexicon", words, *small, *settings(steps=24, validate_every=12)
    assert run("train", "--recipe", "octave-spotter-narrow", "--out", "run", *options).code == 0
    first, last = metrics(tmp_path / "run")
    assert last["loss"] < 0.6 * first["loss"]

    data = photo_set(tmp_path / "set", [box(9, 9, 90, 40, "茶")])
    tuning = "--recipe", "octave-spotter-fine-tune", "--init", "run", "--data", data, "--lexicon", words
    assert run("train", *tuning, "--out", "tuned", *small, *settings(steps=1, sides=[97], reading_side=128)).code == 0
    assert Part(tmp_path / "tuned", "spotter").describe().charset.endswith("፼茶")
    assert run("eval", data, "--model", "tuned", "--format", "json").records[0]["detection"]["truth"] == 1

    monkeypatch.setattr(boxes, "LEAST_SCORE", 0.0)  # so that there are words to segment and read
    reader = pickle.loads(pickle.dumps(stc.Reader("run")))
    for size, crop in [((211, 97), False), ((1, 1), False), ((3000, 7), False), ((50, 20), True), ((1, 900), True)]:
        page = reader(clouds(size), crop=crop)
        assert (page.width, page.height) == size
        assert all((word.polygon >= 0).all() and (word.polygon <= size).all() for word in page.words)
    monkeypatch.setattr(boxes, "LEAST_SCORE", 1.0)
    assert run("read", f"{data}/a.png", "--model", "run", "--format", "json").records[0]["lines"] == []
