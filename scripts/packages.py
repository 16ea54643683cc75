"""Download and unpack Debian and npm packages, without installing them."""

import subprocess
import tarfile
import tempfile
from pathlib import Path

CACHE = Path.home() / ".cache/stc/packages"


def unpack(registry: str, package: str) -> Path:
    """The folder that holds the package's files. Needs `apt-get` and `dpkg-deb`, or `npm`."""
    folder = CACHE / registry / package.replace("/", "+")
    if folder.exists():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as name:
        scratch = Path(name)
        download = ["apt-get", "download"] if registry == "debian" else ["npm", "pack", "--silent"]
        subprocess.run([*download, package], cwd=scratch, check=True, capture_output=True)
        [archive] = scratch.iterdir()
        if registry == "debian":
            subprocess.run(["dpkg-deb", "-x", archive, scratch / "files"], check=True)
        else:
            with tarfile.open(archive) as tar:
                tar.extractall(scratch / "files", filter="data")
        (scratch / "files").rename(folder)
    return folder
