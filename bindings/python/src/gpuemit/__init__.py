"""Keeps, groups, repeats and moves the rows of arrays and tables, on a GPU or the CPU."""

import operator

from . import _native
from ._conditions import Column, Condition, column
from ._functions import compact, indices, repeat, roll, split, take, where
from ._kernels import Kernel, Output
from ._tables import Table

__all__ = [
    "Column",
    "Condition",
    "Kernel",
    "Output",
    "Table",
    "build_info",
    "column",
    "compact",
    "indices",
    "repeat",
    "roll",
    "set_cached_bytes",
    "set_threads",
    "split",
    "take",
    "trim",
    "where",
]

__version__ = ".".join(
    str(_native.version() // 100**place % 100) for place in (2, 1, 0)
)


def build_info() -> str:
    """The library's version, its CUDA version and GPU targets, and the CPU target in use."""
    return _native.build_info()


def set_threads(threads: int) -> None:
    """Limits the threads that each call uses on the CPU. 0, the default, is one a core."""
    if not 0 <= operator.index(threads) <= 1024:
        raise ValueError(f"gpuemit.set_threads: threads: is {threads}, not 0 to 1024")
    _native.set_threads(threads)


def set_cached_bytes(limit: int | None) -> None:
    """Limits the memory that is kept between calls, for each stream. None is the default."""
    if limit is not None and not 0 <= operator.index(limit) < 2**63:
        raise ValueError(
            f"gpuemit.set_cached_bytes: limit: is {limit}, not 0 to 2**63 - 1 or None"
        )
    _native.set_cached_bytes(-1 if limit is None else limit)


def trim() -> None:
    """Waits, and gives back the memory and the streams that are kept between calls.

    Then it raises the error of a call that did not wait, if nothing has raised it yet.
    """
    _native.trim()
