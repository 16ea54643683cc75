import gzip
import json
import subprocess
import sys

import openpyxl
import pytest
from making import make_font, write

from stc.text.lexicon import read_lexicon


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("list.txt", "\ufeff茶行\r\n\r\n 麵店 \r\n茶行\r\nNew York\r\n", ["茶行", "麵店", "New York"]),
        ("counts.tsv", "茶行\t12\n麵店\t3\n", ["茶行", "麵店"]),
        ("sheet.csv", "My words;\nid;Word\n1;茶行\n;\n2;麵店\n", ["茶行", "麵店"]),
        ("text.txt", "ሰላም፡ዓለም። It's a tea-house, 好喝的茶。\n", ["ሰላም", "ዓለም", "It's", "a", "tea-house", "好喝的茶"]),
        ("titles.gz", gzip.compress("page_title\n茶行_(電影)\nNew_York\n!!!\n".encode()), ["茶行", "New York"]),
        (
            "moe.json",
            json.dumps([{"title": "茶行"}, {"title": "{[a1b2]}子"}, {"title": "麵(ㄇㄧㄢˋ)"}]),
            ["茶行", "麵"],
        ),
    ],
)
def test_sources(run, tmp_path, name, content, words):
    outcome = run("lexicon", "build", write(tmp_path / name, content))
    assert (outcome.code, outcome.out.splitlines()) == (0, words)


def test_the_ministry_spreadsheet(run):
    book = openpyxl.Workbook()
    for row in (
        ["重編國語辭典"],
        ["字詞號", "屬性", "字詞名"],
        [1, 2, "茶行"],
        [2, 2, "茶行"],
        [3, 1, "&a1b2._104_0.gif;"],
        [4, 1, "大&a1b2_.png;"],
    ):
        book.active.append(row)
    book.save("moe.xlsx")
    outcome = run("lexicon", "build", "moe.xlsx")
    assert outcome.out == "茶行\n"
    assert "Dropped 2, placeholder" in outcome.err and "Dropped 1, duplicate" in outcome.err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "台灣 皇后 公里 茶 tea ሰላም"),
        (["--simplified", "convert", "--lang", "zh"], "台灣 皇后 公里 頭髮 茶"),
        (["--lang", "am,en"], "tea ሰላም"),
        (["--min-length", 2, "--max-length", 2], "台灣 皇后 公里"),
        (["--fonts", "font.ttf"], "茶"),
    ],
)
def test_filters(run, tmp_path, options, words):
    make_font(tmp_path / "font.ttf", {"茶": 500, "台": 300})
    source = write(tmp_path / "words.txt", "\n".join(["台灣", "皇后", "公里", "头发", "茶", "tea", "ሰላም", "чай"]))
    assert run("lexicon", "build", source, *options).out.split() == words.split()


def test_names_are_not_taken_for_simplified(run, tmp_path):
    assert run("lexicon", "build", write(tmp_path / "w.txt", "于右任\n南庄\n涂醒哲\n体育\n")).out.split() == [
        "于右任",
        "南庄",
        "涂醒哲",
    ]


def test_it_works_in_a_pipe_whatever_the_locale():
    command = [sys.executable, "-m", "stc", "lexicon", "build", "-", "--counts"]
    done = subprocess.run(command, input="茶\n茶\n".encode(), capture_output=True, env={"PYTHONIOENCODING": "ascii"})
    assert done.stdout.decode() == "茶\t2\n"


@pytest.mark.parametrize("encoding", ["big5", "utf-16", "utf-16-le"])
def test_another_encoding_is_named(run, tmp_path, encoding):
    outcome = run("lexicon", "build", write(tmp_path / "words.txt", "茶行\ntea\n".encode(encoding)))
    assert outcome.code == 1 and "words.txt: not UTF-8" in outcome.err


def test_an_existing_file_is_kept(run, tmp_path):
    source = write(tmp_path / "words.txt", "茶\n头\n")
    assert run("lexicon", "build", source, "--out", source).code == 2
    assert source.read_text("utf-8") == "茶\n头\n"


@pytest.mark.parametrize(
    "text", ["茶\t5\n行\t3\n", "茶;5\n行;3\n", 'Words\n"茶","5"\n"行","3E0"\n', "word\tcount\n茶\t5\n行\t3"]
)
def test_counts_as_people_save_them(run, tmp_path, text):
    path = write(tmp_path / "words.txt", text)
    assert read_lexicon(path) == {"茶": 5, "行": 3}
    assert run("lexicon", "build", path, "--counts").out == "茶\t5\n行\t3\n"
