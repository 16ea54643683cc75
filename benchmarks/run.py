"""Time every command, through the command line and through Python, with start-up and peak memory.

    python benchmarks/run.py [JOB...] [--crops FOLDER] [--photos FOLDER] [--trdg PY] [--rapidocr PY] [--tesseract]

Each job runs on one thread, at a tenth of its usual size and at ten times it. Its inputs are rendered, unless `read` is
given folders of real images. The peers need interpreters of their own:

    TRDG      pip install "pillow<10" "numpy<2" "opencv-python-headless<4.11" tqdm wikipedia
              pip install --no-deps trdg==1.8.0
    RapidOCR  pip install "rapidocr==3.10.*" onnxruntime
"""

import argparse
import tempfile
from pathlib import Path

import data
import read
import render
import train

JOBS = {
    "synth": render.synth,
    "lexicon": render.lexicon,
    "convert": data.convert,
    "train": train.train,
    "eval": data.evaluate,
    "read": read.read,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}; by default all")
    parser.add_argument("--crops", type=Path, action="append", default=[])
    parser.add_argument("--photos", type=Path, action="append", default=[])
    parser.add_argument("--trdg", metavar="PY")
    parser.add_argument("--rapidocr", metavar="PY")
    parser.add_argument("--tesseract", action="store_true", help="needs its chi_tra, amh and eng data")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for job in args.jobs or JOBS:
            JOBS[job](Path(scratch), args)


if __name__ == "__main__":
    main()
