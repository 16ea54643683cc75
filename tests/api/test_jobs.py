from pathlib import Path

import pytest
from making import crop_set, write

import stc

STORED = Path(__file__).parent.parent / "train/stored/version-1"


def test_a_lexicon_is_the_command_line_s(run, tmp_path):
    source = write(tmp_path / "raw.txt", "茶行\n银行\n茶行\nCoffee\n")
    assert stc.build_lexicon(source, lang="zh", simplified="convert") == {"茶行": 2, "銀行": 1}
    assert run("lexicon", "build", source).out.split() == list(stc.build_lexicon([str(source)])) == ["茶行", "Coffee"]


@pytest.mark.parametrize("format", ["folder", "lmdb"])
def test_scores_are_the_command_line_s_on_any_number_of_cores(run, tmp_path, monkeypatch, format):
    monkeypatch.setattr("stc.read.batch._WORTH_A_PROCESS", 0)
    crop_set(tmp_path / "set", ["TEA", "COFFEE"] * 20)
    write(tmp_path / "set/labels.tsv", (tmp_path / "set/labels.tsv").read_text().replace("TEA", "SEA", 4))
    assert stc.convert_set("set", "copy", format=format) == 40
    scores = stc.evaluate("copy")
    assert scores["accuracy"] == 0.9
    assert run("eval", "copy", "--threads", 2, "--format", "json").records == [{"system": "built-in", **scores}]
    assert stc.evaluate("set", predictions="set/labels.tsv")["accuracy"] == 1


def test_fine_tuning_gives_a_model_and_its_scores(tmp_path):
    settings = {"init": STORED, "steps": 1, "strips": 1, "validation_size": 2}
    changes = stc.train_model("fine-tune", tmp_path / "run", settings, data=crop_set(tmp_path / "set", ["TEA"] * 10))
    assert {(a.measure, b.measure) for a, b in changes} >= {("cer", "cer")}
    assert stc.evaluate(tmp_path / "set", model=tmp_path / "run")["count"] == 10


@pytest.mark.parametrize(
    "call",
    [
        lambda: stc.convert_set("set", "out", format="coco"),
        lambda: stc.evaluate("set", protocol="coco"),
        lambda: stc.evaluate("set", model="built-in", predictions="set"),
        lambda: stc.evaluate("set", threads=0),
        lambda: stc.build_lexicon("set/labels.tsv", simplified="yes"),
    ],
)
def test_a_wrong_argument_is_refused(run, tmp_path, call):
    crop_set(tmp_path / "set", ["TEA"])
    with pytest.raises(stc.StcError) as caught:
        call()
    assert caught.value.exit_code == 2
