"""Damaged and hostile input ends in a message or a safe result."""

import contextlib
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import LATIN, crop_of, crop_set, encoded, files, settings, write
from safetensors.numpy import load_file, save

import stc
from stc.core.models import read_header
from stc.core.parallel import map_processes
from stc.core.recipes import load_recipe, validate
from stc.synth.synthesizer import RECIPES as RENDERING
from stc.train.run import RECIPES as TRAINING

STORED = Path(__file__).parent.parent / "train/stored/version-1"
CROP = crop_of("TEA")
JUNK = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=5,
)


def keys(table, prefix=""):
    for key, value in table.items():
        yield prefix + key
        if isinstance(value, dict):
            yield from keys(value, f"{prefix}{key}.")


@pytest.mark.parametrize(
    "name", ["wild", "nine-step", "street", "fine-tune", "tps-resnet-bilstm-ctc", "octave-spotter"]
)
@given(st.data(), JUNK)
def test_any_setting_gives_a_recipe_or_a_message(name, data, value):
    recipes = RENDERING | TRAINING
    key = data.draw(st.sampled_from(list(keys(load_recipe(name, recipes)))))
    try:
        assert validate(recipes[name][1], load_recipe(name, recipes, {key: value})).base
    except stc.StcError as error:
        assert error.exit_code == 2


@pytest.mark.parametrize("text", ["a = " + "[" * 5000, "a = " + "9" * 5000, "\0", 'base = ["wild"]'])
def test_a_hostile_recipe_is_a_wrong_call(run, tmp_path, text):
    assert run("synth", "--recipe", write(tmp_path / "a.toml", text)).code == 2


@pytest.mark.parametrize("kind", [["synth"], ["train"]])
@pytest.mark.parametrize("value", ["3", "[]", "detector"])
def test_the_base_cannot_be_set(run, kind, value):
    assert run(*kind, "--out", "out", "--set", f"base={value}").code == 2


@pytest.mark.parametrize("onnx", [False, True])
@given(data=st.data(), value=JUNK | st.sampled_from([4096, [4096] * 3, [64] * 3, "detector", "octave-spotter"]))
def test_any_header_gives_a_reading_or_a_message(tmp_path_factory, onnx, data, value):
    folder, weights = tmp_path_factory.mktemp("model"), STORED / "recognizer.safetensors"
    place = header = read_header(weights)
    *path, key = data.draw(st.sampled_from(list(keys(header)))).split(".")
    for step in path:
        place = place[step]
    place[key] = value
    write(folder / weights.name, save(load_file(weights), {"stc": json.dumps(header)}))
    if onnx:
        shutil.copy(STORED / "recognizer.onnx", folder)
    try:
        assert stc.Reader(folder, threads=1)(CROP, crop=True).width == CROP.width
    except stc.StcError as error:
        assert str(folder) in str(error) or "none of the characters" in str(error)


@given(st.lists(st.tuples(st.integers(-9, 200), st.integers(0, 255), st.integers(-1, 3)), max_size=5))
def test_any_prior_gives_a_reading_or_a_message(tmp_path_factory, nodes):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("model"), dirs_exist_ok=True)
    symbols, levels, children = np.array(nodes, np.int32).reshape(-1, 3).T
    np.savez(folder / "prior.npz", symbols=symbols, levels=levels.astype(np.uint8), children=children)
    try:
        assert stc.Reader(folder, threads=1)(CROP, crop=True).width == CROP.width
    except stc.StcError as error:
        assert "prior.npz" in str(error)


class Bomb:
    def __reduce__(self):
        return os.mkdir, ("exploded",)


@pytest.mark.parametrize("name", ["recognizer.safetensors", "recognizer.onnx", "prior.npz", "checkpoint.safetensors"])
def test_a_pickle_in_a_model_folder_is_never_run(run, tmp_path, name):
    shutil.copytree(STORED.parent, tmp_path, dirs_exist_ok=True)
    write(tmp_path / "version-1" / name, pickle.dumps(Bomb()))
    CROP.save("a.png")
    reading, training = ("read", "a.png", "--crop", "--model"), ("train", "--resume", "--out")
    outcome = run(*(training if name.startswith("checkpoint") else reading), "version-1")
    assert outcome.code == 1 and name in outcome.err and not Path("exploded").exists()


def test_a_zip_whose_paths_leave_its_folder_writes_nothing_outside(run, tmp_path):
    with zipfile.ZipFile(write(tmp_path / "in/set.zip", ""), "w") as archive:
        archive.writestr("labels.tsv", f"../../up.png\tA\n{tmp_path}/root.png\tB\n")
        for name in ("../../up.png", f"{tmp_path}/root.png"):
            archive.writestr(zipfile.ZipInfo(name), encoded(CROP))
    assert run("data", "convert", "in/set.zip", "--out", "a/b/out").code == 0
    assert {name for name in files(tmp_path) if not name.startswith("a/b/out/")} == {"in/set.zip"}


@pytest.mark.parametrize("share", [0.01, 0.3, 0.9])
def test_a_truncated_zip_or_font_is_named(run, tmp_path, share):
    whole = Path(shutil.make_archive("whole", "zip", crop_set(tmp_path / "set", ["TEA"] * 3)))
    for source, command in {whole: ("eval",), LATIN: ("synth", "--count", 2, "--lang", "en", "--fonts")}.items():
        cut = write(tmp_path / f"cut{source.suffix}", source.read_bytes()[: int(share * source.stat().st_size)])
        outcome = run(*command, cut)
        assert outcome.code and cut.name in outcome.err


def test_hostile_labels_stay_text_in_training(run, tmp_path):
    shutil.copytree(STORED.parent, tmp_path, dirs_exist_ok=True)
    data = crop_set(tmp_path / "=set<b>", ["TEA"] * 10)
    write(data / "labels.tsv", "".join(f"{i}.png\t\x1b[2J<script>=1+1{'x' * 99 * (i % 2)}\n" for i in range(10)))
    options = "--recipe", "fine-tune", "--init", "version-1", *settings(steps=1, strips=1, validation_size=2)
    outcome = run("train", *options, "--data", data, "--out", "run")
    assert outcome.code == 0 and "\\x1b" in outcome.err and "\x1b" not in outcome.err + outcome.out
    assert b"<b>" not in files(tmp_path / "run")["curves.svg"]


def test_a_full_disk_keeps_the_last_checkpoint(run, tmp_path, monkeypatch):
    shutil.copytree(STORED.parent, tmp_path, dirs_exist_ok=True)
    before, fsync = files(tmp_path / "version-1"), os.fsync

    def fill(descriptor):
        if os.fstat(descriptor).st_size > 100_000:
            raise OSError(28, "No space left on device")
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", fill)
    outcome, after = run("train", "--resume", "--out", "version-1", "--set", "steps=3"), files(tmp_path / "version-1")
    assert outcome.code == 1 and "No space left" in outcome.err
    assert all(after[name] == before[name] for name in before if name.endswith((".safetensors", ".onnx")))


def test_a_killed_worker_ends_the_job():
    with pytest.raises(stc.StcError, match="worker was killed"):
        list(map_processes(os._exit, [9] * 4, 2))


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker in /proc")
def test_a_killed_training_worker_ends_the_run(tmp_path):
    shutil.copytree(STORED.parent, tmp_path, dirs_exist_ok=True)
    options = "--resume", "--out", "version-1", "--workers", "1", *settings(steps=10**6, validate_every=3)
    process = subprocess.Popen([sys.executable, "-m", "stc", "train", *options], cwd=tmp_path, stderr=subprocess.PIPE)
    try:
        next(line for line in process.stderr if b"step 3," in line)
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        messages = process.communicate(timeout=120)[1]
    finally:
        process.kill()
    assert process.returncode == 1 and b"worker was killed" in messages and b"Traceback" not in messages
