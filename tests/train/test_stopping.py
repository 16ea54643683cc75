import signal
import subprocess
import sys
import time

import pytest
import torch
from making import crop_of, files, metrics, settings, torchrun
from safetensors.torch import load_file

import stc
from stc.core.models import Part
from stc.train.steps import Stepper

# Kills its own process once the second checkpoint has been written under its temporary name.
KILLED_AS_IT_SAVES = """
import os, pathlib, signal
from stc.cli.app import main
replace = pathlib.Path.replace
def replace_or_die(partial, path):
    if path.name == "checkpoint.safetensors" and path.exists():
        os.truncate(partial, 1000)
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return replace(partial, path)
pathlib.Path.replace = replace_or_die
main()
"""


def assert_same_weights(one, other, file="checkpoint.safetensors"):
    ours, theirs = (load_file(f"{run}/{file}") for run in (one, other))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=0)


def test_after_ctrl_c_a_run_ends_as_an_unbroken_one(run, tiny, tmp_path, monkeypatch):
    run(*tiny, "--out", "whole", "--set", "steps=8")
    step = Stepper.__call__

    def interrupted(self, number, progress):
        if number == 2:
            signal.raise_signal(signal.SIGINT)
        return step(self, number, progress)

    with monkeypatch.context() as patch:
        patch.setattr(Stepper, "__call__", interrupted)
        run(*tiny, "--out", "cut", "--set", "steps=8")
    assert Part(tmp_path / "cut", "recognizer").describe().training["step"] == 3
    assert run(*tiny, "--out", "cut").code == 2
    assert run("train", "--out", "cut", "--resume", "--device", "cpu", "--workers", 1).code == 0
    assert_same_weights("whole", "cut")


def test_after_a_kill_as_it_saves_a_run_ends_as_an_unbroken_one(run, tiny, tmp_path):
    options = *tiny, *settings(steps=4, checkpoint_minutes=0, validate_every=2, validation_size=4, keep="best")
    run(*options, "--out", "whole")
    assert subprocess.run([sys.executable, "-c", KILLED_AS_IT_SAVES, *options, "--out", "cut"]).returncode
    assert any(name.endswith(".partial") for name in files(tmp_path / "cut"))
    assert run("train", "--out", "cut", "--resume", "--device", "cpu").code == 0
    assert_same_weights("whole", "cut")
    assert_same_weights("whole", "cut", "recognizer.safetensors")
    assert files(tmp_path / "cut").keys() == files(tmp_path / "whole").keys()
    assert [record["step"] for record in metrics(tmp_path / "cut")] == [2, 4]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_leaves_a_model(tiny, tmp_path):
    options = [*tiny, "--out", "run", "--set", "checkpoint_minutes=0"]
    process = subprocess.Popen([sys.executable, "-m", "stc", *options], cwd=tmp_path)
    while process.poll() is None and not (tmp_path / "run/checkpoint.safetensors").exists():
        time.sleep(0.1)
    process.terminate()
    assert process.wait() == 0
    assert stc.Reader(tmp_path / "run")(crop_of("TEA"), crop=True).width == crop_of("TEA").width
    assert 0 < metrics(tmp_path / "run")[-1]["step"] < 1000


def test_two_processes_train_as_one_that_accumulates_two_batches(run, tiny, tmp_path):
    options = *tiny, *settings(steps=6, validation_size=2)
    run(*options, "--out", "one", "--set", "accumulate=2")
    assert torchrun(*options, "--out", "two").count("the weights of step 6") == 1
    # BatchNorm's running figures are the first process's own.
    for name, tensor in load_file("one/checkpoint.safetensors").items():
        if name.startswith("net/") and "running" not in name and "tracked" not in name:
            torch.testing.assert_close(load_file("two/checkpoint.safetensors")[name], tensor, rtol=0, atol=1e-3)
    assert files(tmp_path / "two").keys() == files(tmp_path / "one").keys()
