"""`stc read`."""

from argparse import Namespace
from pathlib import Path

from inputs import rendered
from measure import STC, both_ways, measure, python, report, sizes

from stc.core.files import find_files
from stc.core.images import SUFFIXES

RAPIDOCR = """
import sys
from rapidocr import RapidOCR
threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
import cv2; cv2.setNumThreads(0)
engine, whole = RapidOCR(params=threads), sys.argv[2] != "--crop"
for name in open(sys.argv[1], encoding="utf-8").read().splitlines():
    print(engine(name, use_det=whole, use_cls=whole).txts)
"""
API = """import cv2; cv2.setNumThreads(0)
names = open(a[0], encoding="utf-8").read().splitlines()
sum(1 for _ in stc.Reader(device="cpu", threads=1)(names, crop=a[1] == "--crop"))
"""
TESSERACT = {True: 300, False: 10}  # most crops and photos that it is given


def read(scratch: Path, args: Namespace) -> None:
    crops = args.crops or [rendered(scratch, "wild", count) for count in sizes(300)]
    photos = args.photos or [rendered(scratch, "street", count) for count in sizes(10)]
    for folder in crops + photos:
        _compare(f"read {'/'.join(folder.parts[-2:])}", find_files(folder, SUFFIXES), folder in crops, scratch, args)
    _compare("read one photo, from a cold start", find_files(photos[0], SUFFIXES)[:1], False, scratch, args)


def _compare(name: str, images: list[Path], crop: bool, scratch: Path, args: Namespace) -> None:
    def listed(paths: list[Path]) -> Path:
        (scratch / "images.txt").write_text("".join(f"{path}\n" for path in paths), encoding="utf-8")
        return scratch / "images.txt"

    listing, count, mode = listed(images), len(images), "--crop" if crop else "--photo"
    command = ["read", "--files-from", listing, "--device", "cpu", *["--crop"] * crop]
    ours = both_ways(name[:44], count, [*command, "--threads", 1], python(API, listing, mode))
    if count > 1:
        report("  two cores", count, measure([*STC, *command, "--threads", 2]))
    peers = {}
    if args.rapidocr:
        peers["RapidOCR"] = report("  RapidOCR", count, measure([args.rapidocr, "-c", RAPIDOCR, listing, mode]))
    if args.tesseract:
        some = images[:: -(-count // TESSERACT[crop])]
        tesseract = ["tesseract", listed(some), "-", "-l", "chi_tra+amh+eng", "--psm", 7 if crop else 11]
        peers["Tesseract"] = report("  Tesseract", len(some), measure(tesseract))
    for peer, theirs in peers.items():
        print(f"  stc is {ours / theirs:.1f} times as fast as {peer}")
