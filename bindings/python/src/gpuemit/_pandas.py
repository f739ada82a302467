"""Frames and series of pandas. _frames.Frames says what each function is for.

NumPy's columns move directly, and every other column and the index take row numbers.
Only pandas' block manager gives a frame's columns in less time than a short call takes.
"""

import importlib
import math
import operator
from typing import Any

import numpy as np

from . import _native, _rows, _tables
from ._types import BY_NAME, is_number

pd: Any = importlib.import_module("pandas")

_NUMPY = np.empty(0)
_MAX_ROW_BYTES = 2**30

# A first column, the number of columns, and the bytes from one to the next.
_Block = tuple[Any, int, int]


def column(data: Any, source: Any, function: str, is_aligned: bool) -> Any:
    if isinstance(source, str):
        if data.ndim == 1:
            data = data.to_frame()
        if source not in data.columns:
            raise KeyError(
                f'gpuemit.{function}: the table has no column named "{source}"'
            )
        found = data[source]
        if found.ndim != 1:
            raise ValueError(
                f'gpuemit.{function}: the table has several columns named "{source}"'
            )
        return found
    if not (is_aligned and isinstance(source, pd.Series)) or source.index.equals(
        data.index
    ):
        return source
    places = (
        source.index.get_indexer_for(data.index) if source.index.is_unique else None
    )
    if places is None or (places < 0).any():
        raise ValueError(
            f"gpuemit.{function}: a Series' index cannot be aligned with data's;"
            " to go by position, pass its to_numpy()"
        )
    return source.take(places).set_axis(data.index)


def _is_plain(source: Any) -> bool:
    dtype = source.dtype
    return isinstance(dtype, np.dtype) and (dtype.kind == "b" or dtype.name in BY_NAME)


def operand(series: Any, function: str) -> Any:
    if series.ndim != 1:
        raise TypeError(f"gpuemit.{function}: a frame is no single column")
    if _is_plain(series):
        return series._values
    if function == "split" and isinstance(series.dtype, pd.CategoricalDtype):
        if series.hasnans:
            raise ValueError("gpuemit.split: keys: has nulls, and must have none")
        return series.array.codes
    return _tables.batch_of(series, function)


def must_test(test: str, sources: tuple[Any, ...], argument: Any) -> bool:
    if not all(isinstance(each, pd.Series | np.ndarray) for each in sources):
        return False
    if not all(map(_is_plain, sources)) or test == "isin" or len(sources) == 2:
        return True
    return not (argument is None or is_number(argument))


def mask(test: str, sources: tuple[Any, ...], argument: Any, is_negated: bool) -> Any:
    series = sources[0]
    if test == "isin":
        passes = series.isin(argument)
    elif test == "isfinite":
        passes = series.abs() < math.inf
    elif test != "nonzero":
        passes = getattr(operator, test)(
            series, sources[1] if sources[1:] else argument
        )
    elif pd.api.types.is_numeric_dtype(series) and not pd.api.types.is_bool_dtype(
        series
    ):
        passes = series != 0
    else:
        passes = series.astype("boolean")
    return (~passes if is_negated else passes).to_numpy(bool, na_value=False)


def _as_block(values: Any) -> _Block | None:
    """None unless the values can be read where they lie."""
    if type(values) is not np.ndarray or values.dtype.hasobject or not values.size:
        return None
    if not (values.dtype.isnative and values.flags.aligned):
        return None
    if values.ndim == 1:
        return values, 1, 0
    if values.strides[1] == values.itemsize:
        return values[0], len(values), values.strides[0]
    # A frame that was made from a matrix may keep each row's values together.
    is_narrow = len(values) * values.itemsize <= _MAX_ROW_BYTES
    return (values.T, 1, 0) if values.flags.f_contiguous and is_narrow else None


def _blocks(data: Any) -> tuple[list[bool], list[_Block]]:
    """Which of data's blocks gpuemit moves, and those blocks."""
    blocks = [_as_block(block.values) for block in data._mgr.blocks]
    return [block is not None for block in blocks], [block for block in blocks if block]


def _index_of(index: Any, rows: _rows.Rows) -> Any:
    """As index.take(rows), which would check and copy the numbers of a range again."""
    if type(index) is not pd.RangeIndex or not rows.size:
        return index.take(rows)
    is_default = (index.start, index.step) == (0, 1)
    return index._shallow_copy(rows if is_default else rows * index.step + index.start)


def _rebuilt(data: Any, plain: list[bool], moved: list[Any], rows: _rows.Rows) -> Any:
    manager = data._mgr
    if data.ndim == 1 and not moved:
        return data.take(rows)
    index = _index_of(data.index, rows)
    if data.ndim == 1:
        manager = type(manager).from_array(moved[0][0], index)
    else:
        blocks, results = [], iter(moved)
        for block, is_plain in zip(manager.blocks, plain, strict=True):
            if is_plain:
                values = next(results)
                values = values[0].T if values.ndim == 3 else values
                blocks.append(block.make_block_same_class(values))
            else:
                blocks.append(block.take_nd(rows, axis=1))
        manager = type(manager).from_blocks(blocks, [data.columns.view(), index])
    result = data._constructor_from_mgr(manager, axes=manager.axes)
    return result.__finalize__(data, method="take")


def _taken(data: Any, rows: _rows.Rows, function: str) -> Any:
    plain, blocks = _blocks(data)
    return _rebuilt(data, plain, _native.take_blocks(function, blocks, rows), rows)


def compact(data: Any, keep: object) -> Any:
    plain, blocks = _blocks(data)
    *moved, rows = _native.compact_blocks(blocks, len(data), keep, _NUMPY)
    return _rebuilt(data, plain, moved, rows)


def take(data: Any, indices: Any, function: str) -> Any:
    return _taken(data, _rows.taken(len(data), indices, from_end=True), function)


def split(data: Any, keys: Any, parts: int) -> tuple[Any, Any]:
    plain, blocks = _blocks(data)
    *moved, rows, offsets = _native.split_blocks(blocks, len(data), keys, parts, _NUMPY)
    return _rebuilt(data, plain, moved, rows), offsets


def repeat(data: Any, counts: Any) -> Any:
    return _taken(data, _rows.repeated(len(data), counts), "repeat")
