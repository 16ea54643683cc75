from queue import Queue

import pytest
import torch
from making import metrics, settings

from stc.core.errors import StcError
from stc.train.replay import Replay


def megabyte(number):
    return number, {"pixels": torch.zeros(2**20, dtype=torch.uint8)}


def until_new(replay, number):
    while replay()[0] != number:
        pass


def test_the_latest_batches_come_again_until_there_is_a_new_one():
    rendered = Queue()
    replay = Replay(rendered.get, megabytes=3)
    try:
        for number in range(5):
            rendered.put(megabyte(number))
            until_new(replay, number)
        assert {replay()[0] for _ in range(100)} == {2, 3, 4}
    finally:
        rendered.put(None)  # ends the thread that waits


def test_a_workers_error_is_not_hidden_by_old_batches():
    rendered = [megabyte(0)]

    def fetch():
        if not rendered:
            raise StcError("gone")
        return rendered.pop()

    with pytest.raises(StcError, match="gone"):
        until_new(Replay(fetch, megabytes=3), 1)


@pytest.mark.parametrize("megabytes", [0.01, 50])
def test_a_run_with_replay_takes_all_its_steps(run, tiny, tmp_path, megabytes):
    outcome = run(*tiny, "--workers", 1, "--out", "run", *settings(steps=6, replay_mb=megabytes))
    assert outcome.code == 0 and metrics(tmp_path / "run")[-1]["step"] == 6
