import json
import signal
import subprocess
import sys
import time

import pytest
import torch
from making import crop_of, files, photo_of, write
from safetensors.torch import load_file

import stc
from stc.core.models import Part
from stc.train.loop import Loop
from stc.train.recognizer import RecognizerTask

TINY = """
base = "recognizer"
strips = 2
validation_size = 40
holdout = 0
[optimiser]
warmup = 5
muon_rate = 0.02
adam_rate = 0.02
[network]
channels = [8, 16, 32]
depths = [0, 0, 1]
width = 48
embedding = 16
"""


@pytest.fixture
def tiny(tmp_path, words):
    return (
        "train",
        "--recipe",
        write(tmp_path / "tiny.toml", TINY),
        "--lexicon",
        words,
        "--device",
        "cpu",
        "--threads",
        1,
    )


def metrics(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def test_it_learns_real_crops_and_exports_them(run, tiny, tmp_path):
    texts = ["茶行", "ሰላም", "TEA", "Ж"]
    for i, text in enumerate(texts):
        crop_of(text).save(write(tmp_path / f"set/{i}.png", ""))
    write(tmp_path / "set/labels.tsv", "".join(f"{i}.png\t{text}\n" for i, text in enumerate(texts)))
    outcome = run(*tiny, "--data", "set", "--out", "run", "--set", "steps=300", "--set", "real_share=0.9")
    assert outcome.code == 0 and "left out 1 crops with characters that the model lacks: Ж" in outcome.err
    (tmp_path / "run").rename(tmp_path / "moved")
    assert [stc.Reader("moved")(crop_of(text), crop=True).text for text in texts[:3]] == texts[:3]


def test_a_resumed_run_ends_as_an_unbroken_one(run, tiny, tmp_path, monkeypatch):
    run(*tiny, "--out", "whole", "--set", "steps=8")
    step = Loop._step

    def interrupted(self, *arguments):
        step(self, *arguments)
        if self.position.step == 3:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch:
        patch.setattr(Loop, "_step", interrupted)
        run(*tiny, "--out", "cut", "--set", "steps=8")
    assert Part(tmp_path / "cut", "recognizer").describe().training["step"] == 3
    assert run(*tiny, "--out", "cut").code == 2
    assert run("train", "--out", "cut", "--resume", "--device", "cpu", "--workers", 1).code == 0
    torch.testing.assert_close(
        *(load_file(f"{name}/checkpoint.safetensors") for name in ("whole", "cut")), rtol=0, atol=0
    )


def test_sigterm_leaves_a_model(tiny, tmp_path):
    options = [*map(str, tiny), "--out", "run", "--set", "checkpoint_minutes=0"]
    process = subprocess.Popen([sys.executable, "-m", "stc", *options], cwd=tmp_path)
    while process.poll() is None and not (tmp_path / "run/checkpoint.safetensors").exists():
        time.sleep(0.1)
    process.terminate()
    assert process.wait() == 0
    assert stc.Reader(tmp_path / "run")(crop_of("TEA"), crop=True).width == crop_of("TEA").width
    assert 0 < metrics(tmp_path / "run")[-1]["step"] < 1000


def test_a_start_from_the_built_in_model_keeps_its_skill(run, words, tmp_path):
    assert run("train", "--init", "built-in", "--lexicon", words, "--max-minutes", 0, "--out", "run").code == 0
    assert stc.Reader("run")(photo_of({(50, 50): "臺灣銀行"})).text == "臺灣銀行"


def test_a_loss_that_is_not_finite_stops_the_run(run, tiny, monkeypatch):
    monkeypatch.setattr(RecognizerTask, "loss", lambda *_: torch.tensor(torch.nan))
    outcome = run(*tiny, "--out", "run")
    assert outcome.code == 1 and "diverged" in outcome.err


def test_bad_data_stops_a_run_before_it_writes(run, tiny, tmp_path):
    outcome = run(*tiny, "--out", "run", "--data", write(tmp_path / "labels.tsv", "gone.png\tx\n"))
    assert outcome.code == 1 and "labels.tsv:1" in outcome.err and not (tmp_path / "run").exists()


def test_the_detector_learns(run, words, tmp_path):
    small = {
        "synth.width": 160,
        "synth.height": 160,
        "synth.signs": [1, 3],
        "batch": 4,
        "steps": 60,
        "validate_every": 20,
    }
    settings = [part for key, value in small.items() for part in ("--set", f"{key}={value}")]
    run("synth", "--recipe", "bilingual", "--lexicon", words, "--count", 4, "--out", "photos")
    options = "--data", "photos", "--set", "optimiser.warmup=5", "--set", "validation_size=2", "--device", "cpu"
    assert run("train", "--recipe", "detector", "--lexicon", words, "--out", "run", *settings, *options).code == 0
    first, _, last = metrics(tmp_path / "run")
    assert last["loss"] < 0.85 * first["loss"]
    assert {"detector.onnx", "detector.safetensors"} <= set(files(tmp_path / "run"))
    assert run("read", "photos", "--model", "run").code == 0
