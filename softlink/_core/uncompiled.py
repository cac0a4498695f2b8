"""Run a kernel as plain Python, with the arithmetic that numba gives it.

numba widens narrow numbers to 64 bits as it reads them, and lets them overflow in silence. NumPy does neither.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np


def run_uncompiled(loop: Callable[..., Any], inputs: tuple[Any, ...], outputs: dict[str, Any]) -> Any:
    """Run a loop on widened copies of its arrays, and copy back what it writes. No other thread may write to those."""
    with np.errstate(all="ignore"):
        copies = {name: _widened(array) for name, array in outputs.items()}
        result = loop(*map(_widened, inputs), **copies)
        for name, array in outputs.items():
            for column in array.dtype.names or ():
                array[column] = [getattr(record, column) for record in copies[name]]
            if array.dtype.names is None:
                np.copyto(array, np.asarray(copies[name]), casting="unsafe")
    return result


def _widened(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    if names := value.dtype.names:
        records = zip(*(_widened(value[name]) for name in names), strict=True)
        return [SimpleNamespace(**dict(zip(names, record, strict=True))) for record in records]
    if value.dtype in (bool, np.uint64, np.float64):
        return value
    if value.dtype.kind == "f":
        return value.astype(np.float64)
    return value.tolist() if value.ndim == 1 else value.astype(np.int64)  # Python's own integers are much faster.
