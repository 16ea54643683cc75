from pathlib import Path

from making import files, torchrun


def test_two_processes_render_and_read_as_one(run, words, tmp_path):
    synth = "synth", "--recipe", "wild", "--lexicon", words, "--count", 9, "--workers", 1
    run(*synth, "--out", "one")
    torchrun(*synth, "--out", "two")
    ours, theirs = files(tmp_path / "one"), files(tmp_path / "two")
    assert len(ours) > 9 and ours.items() <= theirs.items()

    read = "read", "one", "--crop", "--format", "json", "--threads", 1
    torchrun(*read, "--out", "read.jsonl")
    assert "".join(Path(f"read-{i}-of-2.jsonl").read_text("utf-8") for i in (0, 1)) == run(*read).out
