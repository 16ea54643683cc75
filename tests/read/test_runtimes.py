import shutil
from concurrent.futures import Future

import numpy as np
import pytest
import torch
from making import crop_of, photo_of, write

import stc
from stc.core.models import BUILT_IN, Part
from stc.read.inputs import scale_crop, standardise
from stc.read.recognizer import network_inputs
from stc.read.torch_runtime import _Request, open_torch

PHOTO = photo_of({(80, 60): "臺灣銀行", (80, 220): "COFFEE HOUSE", (80, 380): "ኢትዮጵያ"})


def assert_agree(one, other):
    crops = stc.Synthesizer("wild", count=150)
    same = [one(crop.image, crop=True).text == other(crop.image, crop=True).text for crop in crops]
    assert np.mean(same) > 0.9
    ours, theirs = one(PHOTO), other(PHOTO)
    assert ours.text == theirs.text != ""
    assert all(np.abs(a.polygon - b.polygon).max() < 4 for a, b in zip(ours.words, theirs.words, strict=True))


def test_int8_agrees_with_its_source(reader, tmp_path):
    shutil.copytree(BUILT_IN, tmp_path / "model", ignore=shutil.ignore_patterns("*.onnx"))
    assert_agree(reader, stc.Reader(tmp_path / "model", device="cpu", threads=1))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
def test_cuda_agrees_with_the_cpu(reader):
    assert_agree(reader, stc.Reader(device="cuda"))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no CUDA card")
def test_an_absent_device_is_a_wrong_call(run):
    outcome = run("read", "a.png", "--device", "cuda")
    assert outcome.code == 2 and "No cuda device" in outcome.err


def test_a_batch_shrinks_when_memory_runs_out(monkeypatch):
    part = Part(BUILT_IN, "recognizer")
    runtime, allowed = open_torch(part, "cpu", 1), np.ones(len(part.describe().charset), np.float32)
    crops = [np.asarray(crop_of(text, mode="L").resize((96, 32))) for text in ("TEA", "茶行", "ሰላም", "123", "OPEN")]
    requests = [_Request(network_inputs(standardise(scale_crop(c)), False, allowed), Future()) for c in crops]
    alone, sizes, run_batch = [runtime(request.inputs) for request in requests], [], runtime.run_batch

    def small_card(inputs):
        sizes.append(len(inputs))
        if len(inputs) > 2:
            raise torch.OutOfMemoryError
        return run_batch(inputs)

    monkeypatch.setattr(runtime, "run_batch", small_card)
    runtime._run_all(requests)
    assert sizes == [5, 2, 2, 1]
    for request, expected in zip(requests, alone, strict=True):
        frames, _, classes, chances, bands = request.answer.result()
        assert (frames == expected[0]).all() and (classes[:, 0] == expected[2][:, 0]).all()
        assert chances == pytest.approx(expected[3], abs=1e-4) and bands == pytest.approx(expected[4], abs=1e-4)


@pytest.mark.parametrize("name", ["recognizer.safetensors", "recognizer.onnx", "prior.npz"])
def test_a_damaged_model_is_named(run, tmp_path, name):
    shutil.copytree(BUILT_IN, tmp_path / "model")
    write(tmp_path / "model" / name, (BUILT_IN / name).read_bytes()[:999])
    crop_of("TEA").save("a.png")
    outcome = run("read", "a.png", "--crop", "--model", "model")
    assert outcome.code == 1 and name in outcome.err
