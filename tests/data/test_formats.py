import json
import shutil
import zipfile

import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st
from making import picture, write

from stc.core.errors import StcError
from stc.data import crop_list
from stc.data.samples import clean_text
from stc.data.sets import open_set

CROPS = [("im/a 1.jpg", "茶行"), ("im/b.PNG", 'say "hi", 1,000'), ("im/c.jpg", "007")]
TSV = 'im/a 1.jpg\t茶行\nim/b.PNG\tsay "hi", 1,000\nim/c.jpg\t007\n'
CSV = 'im/a 1.jpg,茶行\nim/b.PNG,"say ""hi"", 1,000"\nim/c.jpg,007\n'
SQUARE = [[1, 2], [9, 2], [9, 8], [1, 8]]


def photos(path, split=None):
    return [[(w.text, w.ignore, w.polygon.tolist()) for w in photo.words] for photo in open_set(path, split).photos]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("labels.tsv", TSV),
        ("labels.tsv", "\ufeff" + TSV.replace("\n", "\r\n\r\n\t\r\n").replace("/", "\\")),
        ("LABELS.TSV", "My signs\nPath\tText\n" + TSV),
        ("labels.tsv", TSV.replace('say "hi", 1,000', '"say ""hi"", 1,000"')),
        ("rec.txt", TSV.replace("\n", "\t100\t32\n")),
        ("test_labels.txt", TSV.replace("\t", "    ")),
        ("sheet.csv", "file,label\n" + CSV + ",\n"),
        ("sheet.csv", TSV.replace("\t", ",")),
        ("sheet.csv", 'sep=;\nim/a 1.jpg;茶行\nim/b.PNG;"say ""hi"", 1,000"\nim/c.jpg;007\n'),
        ("sheet.csv", 'n,Text,Image\n1,茶行,im/a 1.jpg\n2,"say ""hi"", 1,000",im/b.PNG\n3,007,im/c.jpg\n'),
        ("gt.txt", 'im/a 1.jpg, "茶行"\nim/b.PNG, "say \\"hi\\", 1,000"\nim/c.jpg, "007"\n'),
    ],
)
def test_crop_lists_as_people_save_them(tmp_path, name, text):
    write(tmp_path / name, text)
    assert [(crop.name, crop.text) for crop in open_set(tmp_path).crops] == CROPS


@given(st.lists(st.text('ab茶 ",;\\#0|', max_size=8).map(clean_text), min_size=1, max_size=4))
def test_any_text_survives_our_list_and_icdars(tmp_path_factory, texts):
    for row in (crop_list.row, crop_list.icdar_row):
        labels = write(
            tmp_path_factory.mktemp("set") / "gt.txt", "".join(row(f"{i}.jpg", t) for i, t in enumerate(texts))
        )
        assert [crop.text for crop in open_set(labels).crops] == texts


@given(
    st.text('1,. \t"x:[]{}#\n', max_size=40),
    st.sampled_from(["gt_1.txt", "a.csv", "a.jsonl", "a.json", "a.mat", "a.zip"]),
)
def test_junk_gives_labels_or_a_message(tmp_path_factory, text, name):
    try:
        assert open_set(write(tmp_path_factory.mktemp("set") / name, text)).samples
    except StcError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("labels.tsv", TSV.encode("utf-16"), "labels.tsv: not UTF-8"),
        ("labels.tsv", TSV.encode("big5"), "labels.tsv: not UTF-8"),
        ("labels.tsv", TSV + "\nd.jpg\n", "labels.tsv:5: a row is"),
        ("labels.tsv", TSV + "d.jpg\tone\ttwo\n", "labels.tsv:4: too many columns"),
        ("a.csv", 'a.jpg,tea\nb.jpg,"open\n', "a.csv:2: a quote is not closed"),
        ("a.csv", "a.jpg,tea,Ann\nb.jpg,milk,Bo\n", "which column"),
        ("gt_1.txt", "1,2,9,2,9,8,1,8,a\n1,2,9,2,9,8,1,b\n", "gt_1.txt:2: 7 numbers"),
        (
            "labels.jsonl",
            '{"image": "a.jpg", "words": []}\n{"image": "b.jpg", "words": [{"polygon": [[1, 2]]}]}',
            "jsonl:2",
        ),
    ],
)
def test_a_bad_file_is_named_with_its_line(tmp_path, name, content, message):
    with pytest.raises(StcError, match=message):
        open_set(write(tmp_path / name, content))


def test_tc_str_gives_the_part_that_is_wanted(tmp_path):
    for split in ("train", "test"):
        write(tmp_path / f"{split}_labels.txt", f"images/{split}.png\t{split}\n")
    assert [open_set(tmp_path, split).crops[0].text for split in ("train", "test")] == ["train", "test"]
    with pytest.raises(StcError, match="both a train and a test"):
        open_set(tmp_path)


def test_paddles_list_of_paths(tmp_path):
    crops = open_set(write(tmp_path / "rec.txt", '["a.jpg", "b.jpg"]\t茶\nc.jpg\t行\n')).crops
    assert [(crop.name, crop.text) for crop in crops] == [("a.jpg", "茶"), ("b.jpg", "茶"), ("c.jpg", "行")]


def shape(label, group=None):
    return {"label": label, "points": SQUARE, "group_id": group}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("gt_img_1.txt", "\ufeff1,2,9,2,9,8,1,8,1,000\r\n\r\n1,2,9,2,9,8,1,8,###\r\n"),
        ("gt_img_1.txt", '1, 2, 9, 8, "1,000"\n1, 2, 9, 8, "###"\n'),
        ("gt_img_1.txt", 'Words\nx1,y1,x2,y2,x3,y3,x4,y4,text\n1,2,9,2,9,8,1,8,"1,000",\n1,2,9,2,9,8,1,8,###,\n'),
        ("gt_img_1.txt", '"1","2","9","2","9","8","1","8E+00","1,000"\n"1","2","9","2","9","8","1","8","###"\n'),
        ("gt_img_1.txt", '1 2 9 8 "1,000"\n1 2 9 8 "###"\n'),
        ("poly_gt_img_1.txt", "1,2,9,2,9,8,1,8,1,000\n1,2,9,2,9,8,1,8,###\n"),
        (
            "poly_gt_img_1.txt",
            "x: [[1 9\n 9 1]], y: [[2 2 8 8]], ornt: [u'h'], transcriptions: [u'1,000']\n"
            "x: [[1 9 9 1]], y: [[2 2 8 8]], ornt: [u'#'],\ntranscriptions: [u'#']\n",
        ),
        ("Label.txt", "set/img_1.jpg\t" + json.dumps([{"transcription": t, "points": SQUARE} for t in ("1,000", "*")])),
        ("img_1.json", json.dumps({"shapes": [shape("1,000", 1), shape("###")]}, indent=2)),
        ("json/img_1.json", json.dumps({"shapes": [shape("1,000", 0), shape("1", 1), shape("x", 255)]})),
    ],
)
@pytest.mark.parametrize("zipped", [False, True])
def test_photo_formats(tmp_path, name, text, zipped):
    folder = tmp_path / "set"
    write(folder / name, text)
    picture(folder / "img_1.jpg")
    path = tmp_path / shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set") if zipped else folder
    [(word, ignored)] = photos(path)
    assert word == ("1,000", False, SQUARE) and ignored[1]
    assert open_set(path).photos[0].load().shape == (30, 60, 3)


@pytest.mark.parametrize(("name", "other"), [("gt_1.txt", "25"), ("poly_gt_1.txt", "tea")])
def test_a_number_with_a_comma_is_text(tmp_path, name, other):
    write(tmp_path / name, f"1,2,9,2,9,8,1,8,1,500\n1,2,9,2,9,8,1,8,{other}\n")
    assert photos(tmp_path) == [[("1,500", False, SQUARE), (other, False, SQUARE)]]


def test_icdars_images_lie_beside_its_labels(tmp_path):
    write(tmp_path / "ch4_training_gt/gt_img_1.txt", "1,2,9,2,9,8,1,8,a\n")
    picture(tmp_path / "ch4_training_images/img_1.jpg", (11, 11))
    picture(tmp_path / "ch4_test_images/img_1.jpg", (22, 22))
    assert open_set(tmp_path / "ch4_training_gt").photos[0].load().shape == (11, 11, 3)


def test_total_text_as_matlab_files(tmp_path):
    for split in ("Train", "Test"):
        row = np.empty((1, 6), object)
        row[0] = ["x:", np.array([[1, 9, 9, 1]]), "y:", np.array([[2, 2, 8, 8]]), split, "h"]
        scipy.io.savemat(write(tmp_path / f"Groundtruth/{split}/poly_gt_img1.mat", ""), {"polygt": row})
        picture(tmp_path / f"Images/{split}/img1.jpg", (len(split), 9))
    assert photos(tmp_path, "test") == [[("Test", False, SQUARE)]]
    assert open_set(tmp_path, "train").photos[0].load().shape == (9, 5, 3)


def test_synth_text(tmp_path):
    one, columns = np.array(SQUARE, float).T, {key: np.empty((1, 2), object) for key in ("imnames", "wordBB", "txt")}
    for i, row in enumerate(
        [("8/a.jpg", one, ["Tea"]), ("8/b.jpg", np.dstack([one, one + 1, one]), ["the\nold ", "shop    "])]
    ):
        for key, value in zip(columns, row, strict=True):
            columns[key][0, i] = np.array(value)
    scipy.io.savemat(tmp_path / "gt.mat", columns)
    first, second = photos(tmp_path)
    assert first == [("Tea", False, SQUARE)]
    assert [text for text, _, _ in second] == ["the", "old", "shop"] and second[1][2][0] == [2, 3]


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("gt_1.txt", b"1" * 50_000_000)
    with pytest.raises(StcError, match="too much"):
        open_set(tmp_path / "bomb.zip")


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("Label.txt", 'a.jpg\t[{"transcription": "TEA", "points": [[5, 5], [60, 5], [60, 30], [5, 30]]}]'),
        ("poly_gt_a.txt", "X: [[5 60 60 5]], Y: [[5 5 30 30]], Ornt: [u'h'], Transcriptions: [u'TEA'],"),
    ],
)
def test_a_title_above_photo_labels_is_passed_over(tmp_path, name, row):
    [photo] = open_set(write(tmp_path / name, f"Shop signs\n\n{row}\n")).photos
    assert [(word.text, word.polygon[2].tolist()) for word in photo.words] == [("TEA", [60, 30])]


def test_a_damaged_first_row_is_not_taken_for_a_title(tmp_path):
    with pytest.raises(StcError, match="Label.txt:1"):
        open_set(write(tmp_path / "Label.txt", "a.jpg\tTEA\nb.jpg\t[]\n"))
