import re
import shutil

from making import crop_of, crop_set, files, make_font, metrics, settings, write
from safetensors.numpy import load_file

import stc
from stc.core.models import BUILT_IN, Part
from stc.text.ngrams import Ngrams

FINE_TUNE = "train", "--recipe", "fine-tune", "--device", "cpu"


def table(outcome):
    """Count, before and after, by set and measure."""
    rows = [re.split(r"\s{2,}", line.strip()) for line in outcome.out.splitlines()[1:]]
    return {(row[0].split("/")[-1], row[1]): [float(cell.rstrip("%")) for cell in row[2:]] for row in rows}


def test_other_scripts_survive_5000_crops_of_digits(run, tmp_path):
    digits = "--recipe", "wild", "--charset", write(tmp_path / "digits.txt", "0123456789")
    run("synth", *digits, "--count", 5000, "--format", "lmdb", "--out", "digits", "--workers", 1)
    options = settings(steps=40, strips=8, validation_size=200, keep="last", optimiser__warmup=1)
    scores = table(run(*FINE_TUNE, "--data", "digits", "--out", "run", *options))
    assert scores["digits (held out)", "accuracy"][0] == 200
    for script in ("Han", "Ethiopic", "Latin"):
        _, before, after = scores[f"rendered: {script}", "folded accuracy"]
        assert before > 60 and after > before - 8
    texts = ["臺灣銀行", "ኢትዮጵያ", "Coffee"]
    assert [stc.Reader("run")(crop_of(text), crop=True).text for text in texts] == texts
    old, new = (load_file(Part(folder, "recognizer").weights) for folder in (BUILT_IN, tmp_path / "run"))
    assert [(old[name] == new[name]).all() for name in ("trunk.4.conv.weight", "trunk.5.conv.weight")] == [True, False]


def test_it_learns_a_new_character_from_a_lexicon_and_a_font_alone(run, tmp_path):
    font = make_font(tmp_path / "fonts/bars.ttf", {"Ж": 800, "E": 100})
    words = write(tmp_path / "words.txt", "ЖЖ\nЖ\nЮ\n")
    options = settings(steps=60, strips=4, validation_size=30, own_share=0.8, synth__text__kinds__random=0)
    outcome = run(*FINE_TUNE, "--lexicon", words, "--fonts", font, "--out", "run", *options)
    assert "grows by 1: Ж\n" in outcome.err
    _, before, after = table(outcome)["rendered from your material: Latin", "folded accuracy"]
    assert before < 10 and after > 40
    old, new = (Ngrams.read(folder / "prior.npz").to_counts() for folder in (BUILT_IN, tmp_path / "run"))
    assert "жж" in new and "жж" not in old and new["臺灣"] == old["臺灣"]


def test_photos_tune_both_networks(run, words, tmp_path):
    small = settings(width=256, height=256, signs=[2, 2])
    run("synth", "--recipe", "bilingual", "--lexicon", words, "--count", 10, "--out", "photos", *small)
    options = settings(
        steps=2, strips=2, validation_size=2, keep="last", detector__batch=2, detector__validation_size=1
    )
    outcome = run(*FINE_TUNE, "--data", "photos", "--out", "run", *options)
    assert table(outcome)["photos (held out)", "detection F1"][2] > 50
    assert [record["network"] for record in metrics(tmp_path / "run")] == ["recognizer", "detector"]
    assert run("train", "--out", "run", "--resume", "--set", "steps=3").code == 0
    for name in ("recognizer", "detector"):
        part = Part(tmp_path / "run", name)
        assert part.describe().training["step"] == 3 and part.onnx.exists()


def test_the_detector_of_init_comes_along(run, tmp_path):
    shutil.copytree(BUILT_IN, "mine", ignore=shutil.ignore_patterns("recognizer.*", "prior.npz"))
    data = "--data", crop_set(tmp_path / "set", ["TEA"]), "--set", "validation_size=2"
    assert run(*FINE_TUNE, *data, "--init", "mine", "--out", "run", "--max-minutes", 0).code == 0
    assert files(tmp_path / "mine").items() <= files(tmp_path / "run").items()


def test_it_needs_something_to_adapt_to(run):
    outcome = run(*FINE_TUNE, "--out", "run")
    assert outcome.code == 2 and "--data" in outcome.err
