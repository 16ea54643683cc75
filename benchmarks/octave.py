"""Compare the full-size spotter at alpha = 0.25 and alpha = 0: operations, memory and time, on one thread.

python benchmarks/octave.py [--side 1024] [--device cuda]
"""

import argparse
import time

import torch
from torch.utils.flop_counter import FlopCounterMode

from stc.core.recipes import load_recipe
from stc.nets.spotter.model import SpotterNet


def seconds(call, device):
    """The fastest of three, after one to warm up."""
    times = []
    for _ in range(4):
        began = time.perf_counter()
        call()
        if device == "cuda":
            torch.cuda.synchronize()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def kept_megabytes(call):
    """What a forward pass keeps for the backward one, weights included."""
    storages = {}

    def note(tensor):
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        call()
    return sum(storages.values()) / 2**20


def compare(alpha, side, device):
    network = load_recipe("octave-spotter", ["octave-spotter"], {"network.alpha": alpha})["network"]
    net = SpotterNet(500, **network).to(device, memory_format=torch.channels_last)
    photo = torch.randint(256, (1, side, side, 3), dtype=torch.uint8, device=device)
    image, rest = photo.permute(0, 3, 1, 2).float(), (torch.ones(500, device=device), torch.tensor(0))
    memory = kept_megabytes(lambda: net.backbone(image))
    net.eval()
    for name, call in {"backbone": lambda: net.backbone(image), "whole": lambda: net.infer(photo, *rest)}.items():
        with torch.no_grad():
            with FlopCounterMode(display=False) as counter:
                call()
            cost = f"{counter.get_total_flops() / 2e9:6.1f} G multiply-adds {seconds(call, device):6.2f} s"
        print(f"alpha {alpha:4} {name:8} {cost}" + f" {memory:6.0f} MB kept for training" * (name == "backbone"))


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--side", type=int, default=1024, help="a multiple of 64")
parser.add_argument("--device", default="cpu")
args = parser.parse_args()
torch.set_num_threads(1)
for alpha in (0, 0.25):
    compare(alpha, args.side, args.device)
