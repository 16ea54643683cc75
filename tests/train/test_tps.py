import tomllib
from collections import Counter

from making import crop_set, metrics, settings, write

import stc
from stc.core.models import Part
from stc.train.nine_step import PaperCrops

TPS = "train", "--recipe", "tps-resnet-bilstm-ctc", "--device", "cpu"
SMALL = settings(network__channels=32, network__hidden=32, batch=4, validation_size=4)


def test_it_learns_stored_crops_and_the_reader_takes_it(run, tmp_path):
    texts = ["茶行", "ሰላም", "TEA", "Ж"]
    data = "--data", crop_set(tmp_path / "set", texts), "--val", "set"
    adam = settings(optimiser__method="adam", optimiser__adam_rate=0.006, optimiser__decay=0.5, steps=300, batch=8)
    assert run(*TPS, *data, "--out", "run", *SMALL, *adam).code == 0
    assert Part(tmp_path / "run", "recognizer").describe().charset == "".join(sorted(set("".join(texts))))
    assert run("eval", "set", "--model", "run", "--format", "json").records[0]["accuracy"] == 1
    assert "E" not in stc.Reader("run", allow="T茶")("set/2.png", crop=True).text

    outcome = run(
        *TPS,
        "--init",
        "run",
        "--data",
        crop_set(tmp_path / "new", ["店"]),
        "--val",
        "set",
        "--out",
        "tuned",
        *SMALL,
        "--set",
        "steps=1",
    )
    assert (
        "grows by 1: 店" in outcome.err and metrics(tmp_path / "tuned")[0]["validation"].popitem()[1]["accuracy"] == 1
    )
    assert run("train", "--init", "run", "--out", "other").code == 2


def test_it_renders_as_it_goes_with_the_papers_settings(run, tmp_path):
    words = write(tmp_path / "words.txt", "茶行\n" + "一" * 14)
    outcome = run(*TPS, "--lexicon", words, "--out", "run", *SMALL, *settings(steps=30, validate_every=15))
    assert "Skipped 1 words that need over 26 frames" in outcome.err
    first, last = metrics(tmp_path / "run")
    assert last["loss"] < 0.7 * first["loss"] and last["validation"]["rendered"]["count"] == 4
    optimiser = tomllib.loads((tmp_path / "run/recipe.toml").read_text("utf-8"))["optimiser"]
    assert optimiser.items() >= {"method": "adadelta", "adadelta_rate": 1, "rho": 0.95, "clip": 5, "decay": 0}.items()


def test_augmenting_and_units_decide_how_many_pictures_there_are(run, tmp_path, monkeypatch):
    seen, crop = Counter(), PaperCrops.__call__

    def counted(*arguments):
        seen[(drawn := crop(*arguments)).image.tobytes()] += 1
        return drawn

    def pictures(*options):
        seen.clear()
        run(*TPS, *SMALL, *settings(steps=1, batch=60), *options, "--out", f"run{len(list(tmp_path.iterdir()))}")
        return len(seen)

    monkeypatch.setattr(PaperCrops, "__call__", counted)
    data, words = ("--data", crop_set(tmp_path / "set", ["茶行"])), ("--lexicon", write(tmp_path / "w.txt", "茶\n行"))
    assert pictures(*data) == 1 and pictures(*data, "--set", "augment=1") > 55
    assert pictures(*words, *settings(synth__simple_units=2, synth__wild_units=1)) == 6 and pictures(*words) == 60


def test_workers_read_an_lmdb(run, tmp_path):
    stc.convert_set(crop_set(tmp_path / "set", ["茶行"] * 3), "lmdb", format="lmdb")
    assert run(*TPS, *SMALL, "--set", "steps=2", "--data", "lmdb", "--workers", 1, "--out", "run").code == 0


def test_the_built_in_network_learns_the_papers_crops(run, tmp_path):
    words = "--lexicon", write(tmp_path / "words.txt", "茶行\n牛肉麵\n銀行")
    small = settings(steps=250, strips=2, validation_size=20, network__channels=[8, 16, 32], network__width=32)
    assert run("train", "--recipe", "recognizer-nine-step", *words, *small, "--out", "run").code == 0
    assert run("synth", *words, "--count", 30, "--seed", 7, "--out", "unseen").code == 0
    assert stc.evaluate("unseen", model="run")["accuracy"] > 0.6
