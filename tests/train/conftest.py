import pytest
from making import write

TINY = """
base = "recognizer"
strips = 2
validation_size = 40
holdout = 0
[optimiser]
warmup = 5
muon_rate = 0.02
adam_rate = 0.02
[network]
channels = [8, 16, 32]
depths = [0, 0, 1]
width = 48
embedding = 16
"""


@pytest.fixture
def tiny(tmp_path, words):
    """The start of a command that trains a very small recogniser."""
    recipe = write(tmp_path / "tiny.toml", TINY)
    return "train", "--recipe", str(recipe), "--lexicon", str(words), "--device", "cpu", "--threads", "1"
