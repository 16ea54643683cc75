import ast
import subprocess
import sys
from pathlib import Path

import pytest
from making import crop_of, make_font
from PIL import Image

import stc

LAYERS = [["core", "text"], ["data", "nets", "effects"], ["read", "score", "synth"], ["train"], ["api"], ["cli"]]


def test_imports_run_one_way():
    level = {name: i for i, names in enumerate(LAYERS) for name in names}
    for path in Path(stc.__file__).parent.glob("*/**/*.py"):
        own = path.relative_to(Path(stc.__file__).parent).parts[0]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("stc."):
                other = node.module.split(".")[1]
                assert other == own or level[other] < level[own] or (own, other) == ("text", "core"), path


@pytest.mark.parametrize("arguments", [["--help"], ["synth", "--count", "2"], ["read", "a.png"]])
def test_torch_is_not_loaded(tmp_path, arguments):
    crop_of("TEA").save(tmp_path / "a.png")
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "stc", *arguments], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0 and b"| stc.cli.app" in done.stderr and b" torch\n" not in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "read",
        "synth",
        "train",
        "eval",
        "lexicon build",
        "fonts list",
        "fonts check",
        "backgrounds add",
        "data convert",
        "data split",
        "data augment",
        "data stats",
    ],
)
def test_help_has_an_example(run, command):
    assert "Example:" in run(*command.split(), "--help").out


@pytest.mark.parametrize(
    "arguments",
    [
        "read",
        "read a --shard 2/2",
        "read a --model .",
        "synth --count 0",
        "synth --set x",
        "synth --recipe wild --units 1",
    ],
)
def test_a_wrong_call_exits_2(run, arguments):
    assert run(*arguments.split()).code == 2


def test_fonts(run, tmp_path):
    make_font(tmp_path / "fonts/a.ttf", {"中": 900, "文": 0, "ሀ": 100, "A": 200})
    [face] = run("fonts", "list", "fonts", "--format", "json").records
    assert face["coverage"] == {"big5_common": 1, "big5": 1, "ethiopic": 1, "ascii": 1}
    assert run("fonts", "check", "fonts", "--sheet", "sheet.png").out.split()[-3:] == ["blank", "1", "文"]
    assert Image.open("sheet.png").width == 1200
