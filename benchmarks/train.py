"""`stc train`: a short fine-tuning, with its loading, validation and export."""

from argparse import Namespace
from pathlib import Path

from inputs import rendered
from measure import both_ways, python, sizes

STEPS = 20
API = f"stc.train_model('fine-tune', a[1], {{'steps': {STEPS}}}, data=a[0], threads=1, device='cpu')"


def train(scratch: Path, _: Namespace) -> None:
    out = scratch / "out"
    for count in sizes(1000):
        crops = rendered(scratch, "wild", count)
        options = "--data", crops, "--set", f"steps={STEPS}", "--threads", 1, "--device", "cpu", "--out", out
        command = ["train", "--recipe", "fine-tune", *options]
        both_ways(f"train, {STEPS} steps on crops", count, command, python(API, crops, out), out)
