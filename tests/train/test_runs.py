import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from making import crop_of, crop_set, files, metrics, photo_of, settings, write
from safetensors.torch import load_file, save_file

import stc
from stc.core.models import BUILT_IN, Part
from stc.nets import store
from stc.train import sets
from stc.train.real_crops import RealCrops
from stc.train.recognizer import RecognizerTask
from stc.train.task import Task


def test_it_learns_real_crops_and_carries_their_characters(run, tiny, tmp_path):
    texts = ["茶行", "ሰላም", "TEA", "Жа"]
    crop_set(tmp_path / "set", texts)
    outcome = run(*tiny, "--data", "set", "--out", "run", *settings(steps=300, real_share=0.9, augment=0))
    assert outcome.code == 0 and "grows by 2: Ж, а" in outcome.err
    (tmp_path / "run").rename(tmp_path / "moved")
    assert [stc.Reader("moved")(f"set/{i}.png", crop=True).text for i in range(4)] == texts


def test_a_grown_classifier_keeps_its_rows_and_its_skill(run, words, tmp_path):
    crop_set(tmp_path / "set", ["Жа"])
    options = "--init", "built-in", "--data", "set", "--lexicon", words, "--max-minutes", 0
    assert run("train", *options, "--out", "run", "--set", "validation_size=1").code == 0
    old, new = (Part(folder, "recognizer") for folder in (BUILT_IN, tmp_path / "run"))
    assert new.describe().charset == old.describe().charset + "Жа"
    for name in ("classifier.weight", "classifier.bias"):
        assert torch.equal(load_file(new.weights)[name][:-2], load_file(old.weights)[name])
    assert stc.Reader("run")(photo_of({(50, 50): "臺灣銀行"})).text == "臺灣銀行"


def test_labels_that_are_too_long_are_counted(run, tiny, tmp_path):
    crop_set(tmp_path / "set", ["a" * 80, "ab" * 80, "ab" * 79])
    outcome = run(*tiny, "--data", "set", "--out", "run", *settings(steps=2, real_share=1))
    assert "left out 2 crops whose labels need over 158 frames" in outcome.err
    assert metrics(tmp_path / "run")[0]["loss"] > 1


@pytest.mark.parametrize("fault", [lambda w: w.sum() * torch.nan, lambda w: (w - w.detach()).abs().sqrt().sum()])
def test_a_loss_or_gradient_that_is_not_finite_stops_the_run(run, tiny, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(RecognizerTask, "loss", lambda task, _: fault(task.net.classifier.weight))
    outcome = run(*tiny, "--out", "run", "--set", "checkpoint_minutes=0")
    assert outcome.code == 1 and "diverged" in outcome.err and not (tmp_path / "run/checkpoint.safetensors").exists()


@pytest.mark.parametrize("image", [None, "not a picture"])
def test_bad_data_stops_a_run_before_it_writes(run, tiny, tmp_path, image):
    if image:
        write(tmp_path / "a.png", image)
    outcome = run(*tiny, "--out", "run", "--data", write(tmp_path / "labels.tsv", "a.png\tx\n"))
    assert outcome.code == 1 and "labels.tsv:1" in outcome.err and not (tmp_path / "run").exists()


def test_a_broken_image_that_the_check_missed_is_reported_and_passed(run, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(sets, "_DECODED_CROPS", 1)
    write(crop_set(tmp_path / "set", ["TEA", "茶"]) / "1.png", "not a picture")
    outcome = run(*tiny, "--out", "run", "--data", "set", *settings(steps=2, real_share=1))
    assert outcome.code == 1 and outcome.err.count("labels.tsv:2") == 1 and (tmp_path / "run/recognizer.onnx").exists()


@pytest.mark.parametrize(("weights", "share"), [("[]", 0.25), ("[3, 1]", 0.75)])
def test_sets_are_mixed_by_weight(run, tiny, tmp_path, monkeypatch, weights, share):
    drawn, draw = [], RealCrops.draw
    monkeypatch.setattr(RealCrops, "draw", lambda *arguments: drawn.append(draw(*arguments)) or drawn[-1])
    data = "--data", crop_set(tmp_path / "a", ["a"]), "--data", crop_set(tmp_path / "b", ["b"] * 9)
    run(*tiny, *data, "--out", "run", *settings(steps=1, real_share=1, weights=weights))
    assert np.mean([crop.text == "a" for crop in drawn]) == pytest.approx(share, abs=0.08)
    assert run(*tiny, *data, "--out", "other", "--set", "weights=[1]").code == 2


def test_the_best_weights_are_kept_through_a_resume(run, tiny, tmp_path, monkeypatch):
    scores = iter([0.2, 0.9, 0.5, 0.6])
    figures = ("accuracy", "one_minus_ned", "folded_accuracy")
    monkeypatch.setattr(Task, "validate", lambda *_: {"<$招牌$>": dict.fromkeys(figures, next(scores))})
    run(*tiny, "--out", "run", *settings(steps=3, validate_every=1, keep="best"))
    best = files(tmp_path / "run")["recognizer.safetensors"]
    run("train", "--out", "run", "--resume", "--set", "steps=4")
    assert Part(tmp_path / "run", "recognizer").describe().training["step"] == 2
    assert files(tmp_path / "run")["recognizer.safetensors"] == best
    assert [record["step"] for record in metrics(tmp_path / "run")] == [1, 2, 3, 4]
    assert "folded_accuracy: <$招牌$>" in ElementTree.parse("run/curves.svg").getroot().itertext()


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
def test_each_precision_learns(run, tiny, tmp_path, precision):
    options = settings(steps=40, strips=1, real_share=1, precision=precision, validation_size=1)
    assert run(*tiny, "--data", crop_set(tmp_path / "set", ["TEA"]), "--out", "run", *options).code == 0
    curve = [loss for _, loss in metrics(tmp_path / "run")[0]["loss_curve"]]
    assert curve[-1] < 0.5 * curve[0]


@pytest.mark.parametrize("folder", ["version-1", "version-2"])
def test_a_run_of_each_format_version_is_read_and_goes_on(run, tmp_path, folder):
    shutil.copytree(Path(__file__).parent / "stored", tmp_path, dirs_exist_ok=True)
    assert stc.Reader(folder)(crop_of("TEA"), crop=True).width == crop_of("TEA").width
    stored, opened = load_file(f"{folder}/recognizer.safetensors"), store.load(Part(Path(folder), "recognizer"))
    assert all((opened.state_dict()[name] == tensor).all() for name, tensor in stored.items())
    assert opened(torch.randn(1, 1, 32, 64), 0)[2].any() == (folder != "version-1")  # which has no band
    crop_set(tmp_path / "set", ["Ж", "TEA"])
    outcome = run("train", "--out", folder, "--resume", "--data", "set", "--set", "steps=3")
    assert outcome.code == 0 and "left out 1 crops with characters that the run lacks" in outcome.err
    assert [record["step"] for record in metrics(tmp_path / folder)] == [2, 3]
    assert load_file(f"{folder}/checkpoint.safetensors")["optimiser/adam.0.step"] == 3


def test_only_format_version_1_may_lack_the_band(tmp_path):
    stored, part = Part(Path(__file__).parent / "stored/version-2", "recognizer"), Part(tmp_path, "recognizer")
    weights = {name: tensor for name, tensor in load_file(stored.weights).items() if not name.startswith("band.")}
    save_file(weights, part.weights, stored.describe().to_metadata())
    with pytest.raises(stc.StcError, match="do not fit"):
        store.load(part)


def test_the_detector_learns(run, words, tmp_path):
    small = settings(synth__width=160, synth__height=160, synth__signs=[1, 3], batch=4, steps=60, validate_every=20)
    run("synth", "--recipe", "bilingual", "--lexicon", words, "--count", 4, "--out", "photos")
    options = "--data", "photos", *settings(optimiser__warmup=5, validation_size=2), "--device", "cpu"
    assert run("train", "--recipe", "detector", "--lexicon", words, "--out", "run", *small, *options).code == 0
    first, _, last = metrics(tmp_path / "run")
    assert last["loss"] < 0.9 * first["loss"]
    assert {"detector.onnx", "detector.safetensors"} <= set(files(tmp_path / "run"))
    assert run("read", "photos", "--model", "run").code == 0
