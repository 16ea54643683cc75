import json
import logging
from typing import NamedTuple

import pytest
import torch
from hypothesis import settings

import stc
from stc.cli.app import main

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
torch.set_num_threads(1)  # the networks here are tiny, and spinning threads crawl on a busy machine


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Calls the command line, in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        with pytest.raises(SystemExit) as exit:
            main([str(argument) for argument in arguments])
        return Outcome(exit.value.code, *capsys.readouterr())

    return call


@pytest.fixture(autouse=True)
def _restore_log():
    """The command line takes the package's log over, which would hide it from `caplog`."""
    yield
    logging.getLogger("stc").handlers, logging.getLogger("stc").propagate = [], True


@pytest.fixture(scope="session")
def reader():
    return stc.Reader(device="cpu", threads=1)


@pytest.fixture(scope="session")
def words(tmp_path_factory):
    """A small lexicon in all three scripts."""
    path = tmp_path_factory.mktemp("lexicon") / "words.txt"
    path.write_text("茶行\n牛肉麵\n臺灣銀行\nሰላም\nኢትዮጵያ\nCoffee\nÉgypt\njumping\n", encoding="utf-8")
    return path
