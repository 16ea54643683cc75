"""Time `stc read` on one thread, start-up included.

    python benchmarks/read.py --crops FOLDER --photos FOLDER [--rapidocr PYTHON]

Both options can be repeated. PYTHON is an interpreter with: pip install "rapidocr==3.10.*" onnxruntime
"""

import argparse
import tempfile
from pathlib import Path

from measure import STC, measure, report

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
API = """
import cv2, stc, sys; cv2.setNumThreads(0)
names = open(sys.argv[1], encoding="utf-8").read().splitlines()
sum(1 for _ in stc.Reader(threads=1)(names, crop=sys.argv[2] == "--crop"))
"""


def compare(name: str, images: list[Path], crop: bool, rapidocr: str | None, listing: Path) -> None:
    listing.write_text("".join(f"{image}\n" for image in images), encoding="utf-8")
    command, count = [*STC, "read", "--files-from", listing, "--device", "cpu", *["--crop"] * crop], len(images)
    ours = report(name, count, measure([*command, "--threads", 1]))
    mode = "--crop" if crop else "--photo"
    if count > 1:
        report("  two cores", count, measure([*command, "--threads", 2]))
        report("  Python", count, measure([STC[0], "-c", API, listing, mode]))
    if rapidocr:
        theirs = report("  RapidOCR", count, measure([rapidocr, "-c", RAPIDOCR, listing, mode]))
        print(f"  stc is {ours / theirs:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--crops", type=Path, action="append", default=[])
    parser.add_argument("--photos", type=Path, action="append", default=[])
    parser.add_argument("--rapidocr", metavar="PYTHON")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "images.txt")
        for folder in args.crops + args.photos:
            compare(str(folder)[-44:], find_files(folder, SUFFIXES), folder in args.crops, args.rapidocr, listing)
        if args.photos:
            compare(
                "one photo, from a cold start", find_files(args.photos[0], SUFFIXES)[:1], False, args.rapidocr, listing
            )


if __name__ == "__main__":
    main()
