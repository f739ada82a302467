"""Frames and series of Polars. _frames.Frames says what each function is for.

They move as Arrow tables. A column that Arrow cannot hold takes row numbers instead.
"""

import importlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _chunks, _native, _rows, _tables
from ._native import Batch
from ._types import is_number

pl: Any = importlib.import_module("polars")


def column(data: Any, source: Any, function: str, is_aligned: bool) -> Any:
    if isinstance(source, str):
        frame = data.to_frame() if isinstance(data, pl.Series) else data
        if source not in frame.columns:
            raise KeyError(
                f'gpuemit.{function}: the table has no column named "{source}"'
            )
        source = frame.get_column(source)
    if (
        function == "take"
        and isinstance(source, pl.Series)
        and source.dtype.is_signed_integer()
    ):
        return source.cast(pl.Int64) + (source < 0).cast(pl.Int64) * len(data)
    return source


def operand(series: Any, function: str) -> Any:
    return _tables.batch_of(series.rechunk(), function)


def must_test(test: str, sources: tuple[Any, ...], argument: Any) -> bool:
    if test in ("nonzero", "isfinite") or not all(
        isinstance(each, pl.Series) for each in sources
    ):
        return False
    dtype = sources[0].dtype
    is_integer = dtype.is_integer() or dtype == pl.Boolean
    if test == "isin":
        # Polars' sets never find a null.
        has_null = isinstance(argument, list) and any(each is None for each in argument)
        return has_null or not (is_integer or dtype.is_float())
    # To Polars, NaN equals itself and is above every number.
    return not (is_integer and is_number(argument) and argument == argument)  # noqa: PLR0124


def mask(test: str, sources: tuple[Any, ...], argument: Any, is_negated: bool) -> Any:
    if test == "isin":
        passes = sources[0].is_in(argument)
    else:
        passes = getattr(operator, test)(
            sources[0], sources[1] if sources[1:] else argument
        )
    return operand(~passes if is_negated else passes, "Condition")


def _moved(data: Any, function: str, move: Callable[[list[Batch]], list[Batch]]) -> Any:
    frame = data.to_frame() if isinstance(data, pl.Series) else data
    columns = frame.get_columns()
    # Only a filter keeps each row in its own chunk.
    is_direct = [
        each.dtype != pl.Object and (function == "compact" or each.n_chunks() == 1)
        for each in columns
    ]
    if not all(is_direct):
        direct = [each for each, flag in zip(columns, is_direct, strict=True) if flag]
        direct.append(pl.int_range(len(frame), dtype=pl.get_index_type(), eager=True))
        frame = pl.DataFrame([each.alias(str(k)) for k, each in enumerate(direct)])
    moved = pl.DataFrame(_tables.table_of(move(_tables.chunks_of(frame, function))))
    if not all(is_direct):
        *direct, rows = moved.get_columns()
        results = iter(direct)
        moved = pl.DataFrame(
            [
                next(results).alias(each.name) if flag else each.gather(rows)
                for each, flag in zip(columns, is_direct, strict=True)
            ]
        )
    # Polars names a column that has none.
    if columns and not all(each.name for each in columns):
        moved.columns = [each.name for each in columns]
    return moved.to_series() if isinstance(data, pl.Series) else moved


def compact(data: Any, keep: object) -> Any:
    return _moved(data, "compact", lambda chunks: _native.filter_table(chunks, keep))


def take(data: Any, indices: Any, function: str) -> Any:
    if isinstance(indices, np.ndarray):
        indices = _rows.taken(len(data), indices, from_end=True)
    return _moved(
        data, function, lambda chunks: _chunks.take(chunks, indices, function)
    )


def split(data: Any, keys: Any, parts: int) -> tuple[Any, Any]:
    offsets = np.empty(parts + 1, np.int64)
    return _moved(
        data, "split", lambda chunks: _chunks.split(chunks, keys, offsets)
    ), offsets


def repeat(data: Any, counts: Any) -> Any:
    return _moved(data, "repeat", lambda chunks: _chunks.repeat(chunks, counts))
