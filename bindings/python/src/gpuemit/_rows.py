"""The numbers of the rows that a call chooses, for columns that gpuemit cannot move itself."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

Rows = NDArray[np.int64]


def _flat(rows: Rows, argument: str, function: str) -> Rows:
    if rows.ndim != 1:
        raise ValueError(f"gpuemit.{function}: {argument}: must have one dimension")
    return rows


def taken(length: int, indices: Any, from_end: bool) -> Rows:
    """A new array, which a result's index may keep."""
    if type(indices) is not np.ndarray or indices.dtype.kind not in "iu":
        return _flat(_native.take((np.arange(length),), indices)[0], "indices", "take")
    rows = _flat(indices.astype(np.int64), "indices", "take")
    if not rows.size:
        return rows
    least, most = int(indices.min()), int(indices.max())
    if least < (-length if from_end else 0) or most >= length:
        raise IndexError(
            f"gpuemit.take: indices: run from {least} to {most}, and data has {length} rows"
        )
    return rows if least >= 0 else np.where(rows < 0, rows + length, rows)


def grouped(length: int, keys: Any, parts: int) -> tuple[Rows, Rows]:
    rows, offsets = _native.split((np.arange(length),), keys, parts)
    return _flat(rows, "keys", "split"), offsets


def repeated(length: int, counts: Any) -> Rows:
    rows = _native.repeat((np.arange(length),), counts, None)[0]
    return _flat(rows, "counts", "repeat")
