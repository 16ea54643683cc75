import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from making import crop_set, settings

from stc.cli.app import main

SCRIPT = Path(__file__).parents[2] / "experiments/traditional_chinese.py"


def test_tables_share_their_runs(words, tmp_path, monkeypatch, capsys):
    started = []

    def in_this_process(command, check):
        started.append(Path(command[command.index("--out") + 1]).name)
        with pytest.raises(SystemExit, match="0"):
            main(command[3:])

    monkeypatch.setattr(subprocess, "run", in_this_process)
    real = crop_set(tmp_path / "real", ["茶行", "銀行"] * 10)
    options = "--train", real, "--test", real, "--out", tmp_path / "runs", "--lexicon", words, "--fraction", 5e-6
    small = settings(network__channels=16, network__hidden=8, batch=2, validation_size=1)
    for table in ("table-2", "table-3"):
        monkeypatch.setattr(sys, "argv", list(map(str, [SCRIPT, table, *options, *small])))
        runpy.run_path(SCRIPT, run_name="__main__")
    assert len(started) == len(set(started)) == 7
    printed = capsys.readouterr().out
    assert printed.count(" of 20") == 8 and "89.64" in printed and "-22.66" in printed
    recipes = {name: tomllib.loads((tmp_path / "runs" / name / "recipe.toml").read_text("utf-8")) for name in started}
    assert recipes["black-on-white"]["synth"]["white"] and not recipes["one-font"]["synth"]["white"]
    assert recipes["tuned-augmented"]["augment"] == 1 and recipes["tuned"]["init"].endswith("simple-15-wild-5")
    assert (tmp_path / "runs/real-crops/check/labels.tsv").read_text("utf-8").count("\n") == 3
