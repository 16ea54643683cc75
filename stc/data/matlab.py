"""MATLAB files."""

import io

from stc.core.arrays import Array
from stc.core.errors import StcError


def read_matlab(data: bytes, shown: str, *names: str) -> list[Array]:
    from scipy.io import loadmat

    try:
        variables = loadmat(io.BytesIO(data), variable_names=names)
        return [variables[name] for name in names]
    except Exception as error:  # SciPy raises whatever a damaged file happens to cause
        raise StcError(f"{shown}: not a MATLAB file with {', '.join(names)} ({error!r})") from None
