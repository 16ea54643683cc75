import csv
import zipfile

import pytest
from making import box, crop_of, photo_of, picture, write

from stc.data import photo_set


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def test_zips_pair_by_stem_and_a_missing_prediction_is_wrong(run, tmp_path):
    quad = "0,0,50,0,50,10,0,10"
    truth = zipped(tmp_path / "gt.zip", {f"gt_img_{i}.txt": f"{quad},Tea!" for i in (1, 2, 10)})
    found = zipped(tmp_path / "res.zip", {"res_img_1.txt": f"{quad},TEA", "res_img_10.txt": f"{quad},Sea"})
    outcome = run("eval", truth, "--predictions", found, "--format", "json")
    [score] = outcome.records
    assert (score["detection"]["f1"], score["end_to_end"]["f1"], score["missing"]) == pytest.approx((0.8, 0.4, 1))
    assert "1 images have no prediction" in outcome.err
    assert run("eval", truth, "--predictions", found, "--format", "json", "--exact").records[0]["end_to_end"]["f1"] == 0


def test_several_systems_in_one_table(run, tmp_path):
    write(tmp_path / "labels.tsv", "a/1.jpg\t茶\nb/1.jpg\ttea\n")
    write(tmp_path / "=one.txt", "/data/b/1.png\ttea\t0.93\n/data/a/1.png\t茶\t0.99\n")
    write(tmp_path / "two.csv", "a/1.jpg,茶\nb/1.jpg,sea\n")
    options = "eval", "labels.tsv", "--predictions", "=one.txt", "--predictions", "two.csv"
    rows = csv.DictReader(run(*options, "--format", "csv").out.splitlines())
    assert [(row["system"], row["accuracy"], row["scripts_Han_count"]) for row in rows] == [
        ("'=one.txt", "1.0", "1"),
        ("two.csv", "0.5", "1"),
    ]
    assert "50.0 (9.5–90.5)" in run(*options).out


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ("1.jpg\t茶\n", "could be"),
        ("a/1.jpg\t茶\na/1.jpg\t荼\n", "found.tsv:2: a second"),
        ("2.jpg\t茶\n", "no prediction pairs"),
    ],
)
def test_doubtful_pairs_are_refused(run, tmp_path, predictions, message):
    write(tmp_path / "labels.tsv", "a/1.jpg\t茶\nb/1.jpg\ttea\n")
    outcome = run("eval", "labels.tsv", "--predictions", write(tmp_path / "found.tsv", predictions))
    assert (outcome.code, outcome.out) == (1, "") and message in outcome.err


def test_a_missing_image_gives_no_score(run, tmp_path):
    picture(tmp_path / "a.png")
    outcome = run("eval", write(tmp_path / "labels.tsv", "a.png\tx\n\nb.png\ty\n"))
    assert (outcome.code, outcome.out) == (1, "") and "labels.tsv:3: no image 'b.png'" in outcome.err


def test_a_model_scores_as_its_own_output_does(run, tmp_path):
    photo_of({(100, 100): "COFFEE", (100, 300): "牛肉麵"}).save(picture(tmp_path / "set/a.png"))
    write(
        tmp_path / "set/labels.jsonl",
        photo_set.row("a.png", [box(106, 106, 320, 148, "COFFEE"), box(106, 306, 264, 358, "牛肉湯")]),
    )
    run("read", "set", "--format", "json", "--out", "read.jsonl")
    model, stored = run(
        "eval", "set", "--model", "built-in", "--predictions", "read.jsonl", "--format", "json", "--report", "r.html"
    ).records
    assert model | {"system": ""} == stored | {"system": ""}
    assert [model[key]["f1"] for key in ("detection", "end_to_end", "tokens")] == [1, 0.5, 0.75]
    assert "牛肉湯 → 牛肉麵" in (tmp_path / "r.html").read_text("utf-8")


def test_the_report_is_whole_and_inert(run, tmp_path):
    crop_of("HOTEL").save("a.png")
    write(tmp_path / "labels.tsv", "a.png\t<script>HOTEL\n")
    for _ in range(2):  # a report may replace a report
        assert run("eval", "labels.tsv", "--report", "report.html").code == 0
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;script&gt;HOTEL" in page and "<script" not in page
    assert 'src="data:image/jpeg' in page and "http" not in page.replace("http-equiv", "").split("base64")[0]
    assert run("eval", "labels.tsv", "--report", "labels.tsv").code == 2
