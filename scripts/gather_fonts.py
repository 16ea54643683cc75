"""Gather the large font set that the built-in models are trained on.

    python scripts/gather_fonts.py OUT_DIR

Each row of training-fonts.tsv names a package and the files to take from it. They land in OUT_DIR/<group>/, so that a
recipe can draw more often from a group. The fonts keep their own licences (some are GPL): train on them, but check
before passing them on.
"""

import argparse
import csv
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packages import unpack
from web_fonts import join_slices


def gather(row: dict[str, str], out: Path) -> bool:
    try:
        folder = unpack(row["registry"], row["package"])
    except subprocess.CalledProcessError:
        print(f"{row['package']}: could not be downloaded", file=sys.stderr)
        return False
    files = [path for pattern in row["files"].split() for path in folder.rglob(pattern) if not path.is_symlink()]
    (out / row["group"]).mkdir(parents=True, exist_ok=True)
    if row["files"].endswith(".woff2") and files:
        join_slices(sorted(files), out / row["group"] / f"{Path(row['package']).name}.ttf")
    else:
        for path in files:
            shutil.copy(path, out / row["group"])
    if not files:
        print(f"{row['package']}: no file matches {row['files']}", file=sys.stderr)
    return bool(files)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    with open(Path(__file__).with_name("training-fonts.tsv"), encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda row: gather(row, args.out), rows))
    print(f"{sum(done)} of {len(rows)} packages gathered in {args.out}")
    return 0 if all(done) else 1


if __name__ == "__main__":
    sys.exit(main())
