"""The functions on arrays and tables.

`data` is an array; a tuple, list or dict of arrays; or a table or its column. Its
rows lie along the first axis, and a result is of the same kind, on the same device.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast, overload

import numpy as np

from . import _chunks, _native, _numbers, _tables
from ._conditions import as_condition, lowered, operand
from ._frames import frames_of
from ._libraries import adopted, is_arrow, library_of
from ._types import NAMES

Data = TypeVar("Data")

_NUMPY = np.empty(0)


def _unpacked(data: Any, function: str) -> Iterable[object]:
    if not isinstance(data, tuple | list | dict):
        return (adopted(data),)
    if not 1 <= len(data) <= 1024:
        raise ValueError(
            f"gpuemit.{function}: data: has {len(data)} arrays, and must have 1 to 1024"
        )
    return map(adopted, data.values() if isinstance(data, dict) else data)


def _packed(data: Data, results: list[Any]) -> Data:
    packed: Any = results
    if isinstance(data, dict):
        packed = dict(zip(data, results, strict=True))
    elif isinstance(data, tuple):
        packed = getattr(data, "_make", tuple)(results)
    elif not isinstance(data, list):
        packed = results[0]
    return cast(Data, packed)


def _is_table(data: object) -> bool:
    return is_arrow(type(data)) or frames_of(type(data)) is not None


def _as_table(data: Data, chunks: list[_native.Batch]) -> Data:
    return cast(Data, _tables.like(data, chunks))


def _sized(
    size: int, fill_value: Any, data: object, function: str
) -> tuple[int, Callable[[Any, int, int], bytes]]:
    """The size, and a function that gives one item of a result's padding."""
    if _is_table(data):
        raise TypeError(f"gpuemit.{function}: size: is for arrays, and data is a table")
    if not 0 <= operator.index(size) <= 2**48:
        raise ValueError(f"gpuemit.{function}: size: is {size}, and must be 0 to 2^48")

    def padding(like: Any, kind: int, item_bytes: int) -> bytes:
        if fill_value is None:
            return bytes(item_bytes)
        if kind:
            item = _numbers.as_bytes(fill_value, NAMES[kind])
        else:
            dtype = like.dtype
            dtype = (
                dtype
                if isinstance(dtype, np.dtype)
                else np.dtype(str(dtype).removeprefix("torch."))
            )
            item = (
                b""
                if dtype.hasobject
                else np.array(fill_value, dtype.newbyteorder("=")).tobytes()
            )
        if len(item) != item_bytes:
            raise TypeError(
                f"gpuemit.{function}: fill_value: {fill_value!r} is not one item of the result"
            )
        return item

    return operator.index(size), padding


@overload
def compact(data: Data, keep: object) -> Data: ...
@overload
def compact(
    data: Data, keep: object, *, size: int, fill_value: Any = None
) -> tuple[Data, Any]: ...
def compact(
    data: Any, keep: object, *, size: int | None = None, fill_value: Any = None
) -> Any:
    """The rows that a mask or a condition keeps, in order: `data[keep]`.

    With a `size`, the call does not wait. It returns that many rows, padded with zeros
    or `fill_value`, and an array that holds the count of all that are kept.
    """
    keep = lowered(keep, "compact", data)
    if size is not None:
        sized = _sized(size, fill_value, data, "compact")
        *results, count = _native.compact(_unpacked(data, "compact"), keep, sized)
        return _packed(data, results), count
    if library_of(type(data)):
        return _native.compact((data,), keep, None)[0]
    if frames := frames_of(type(data)):
        return frames.compact(data, keep)
    if is_arrow(type(data)):
        chunks = _tables.chunks_of(data, "compact")
        return _as_table(data, _native.filter_table(chunks, keep))
    return _packed(data, _native.compact(_unpacked(data, "compact"), keep, None))


def indices(keep: object, *, size: int | None = None, fill_value: int = -1) -> Any:
    """The positions that a mask or a condition keeps: `numpy.flatnonzero(keep)`.

    With a `size`, it returns padded positions and their count, as compact() does.
    """
    keep = lowered(keep, "indices")
    if size is None:
        return _native.indices(keep, _NUMPY, None)[0]
    return tuple(
        _native.indices(keep, _NUMPY, _sized(size, fill_value, None, "indices"))
    )


def split(data: Data, keys: object, parts: int) -> tuple[Data, Any]:
    """Groups rows by their keys, from 0 to `parts - 1`, and keeps each part in order.

    Returns the rows and `parts + 1` offsets: part k is `offsets[k]:offsets[k + 1]`.
    """
    parts = operator.index(parts)
    if not 1 <= parts <= 2**31:
        raise ValueError(f"gpuemit.split: parts: is {parts}, and must be 1 to 2^31")
    keys = operand(keys, "split", data)
    if frames := frames_of(type(data)):
        return frames.split(data, keys, parts)
    if is_arrow(type(data)):
        offsets = np.empty(parts + 1, np.int64)
        chunks = _chunks.split(_tables.chunks_of(data, "split"), keys, offsets)
        return _as_table(data, chunks), offsets
    results = _native.split(_unpacked(data, "split"), keys, parts)
    return _packed(data, results[:-1]), results[-1]


@overload
def repeat(data: Data, counts: object) -> Data: ...
@overload
def repeat(
    data: Data, counts: object, *, size: int, fill_value: Any = None
) -> tuple[Data, Any]: ...
def repeat(
    data: Any, counts: object, *, size: int | None = None, fill_value: Any = None
) -> Any:
    """Each row as many times as its count, or one count for all, says.

    With a `size`, it returns padded rows and their count, as compact() does.
    """
    if isinstance(counts, int | np.integer):
        counts = int(counts)
    else:
        counts = operand(counts, "repeat", data)
    if size is not None:
        sized = _sized(size, fill_value, data, "repeat")
        *results, count = _native.repeat(_unpacked(data, "repeat"), counts, sized)
        return _packed(data, results), count
    if frames := frames_of(type(data)):
        return frames.repeat(data, counts)
    if is_arrow(type(data)):
        return _as_table(
            data, _chunks.repeat(_tables.chunks_of(data, "repeat"), counts)
        )
    return _packed(data, _native.repeat(_unpacked(data, "repeat"), counts, None))


def take(data: Data, indices: object) -> Data:
    """The rows at these indices: `data[indices]`.

    A negative index counts from the end, but for an Arrow table it is an IndexError.
    For Arrow and Polars, a null index gives a row of nulls.
    """
    indices = operand(indices, "take", data)
    if frames := frames_of(type(data)):
        return cast(Data, frames.take(data, indices, "take"))
    if is_arrow(type(data)):
        return _as_table(
            data, _chunks.take(_tables.chunks_of(data, "take"), indices, "take")
        )
    return _packed(data, _native.take(_unpacked(data, "take"), indices))


def roll(data: Data, shift: int, axis: int | None = 0) -> Data:
    """Moves rows toward the end, and those that pass it to the start: `numpy.roll`."""
    shift = operator.index(shift)
    axis = None if axis is None else operator.index(axis)
    if not _is_table(data):
        return _packed(data, _native.roll(_unpacked(data, "roll"), shift, axis))
    if axis not in (0, None):
        raise ValueError(f"gpuemit.roll: axis: is {axis}, and a table has only axis 0")
    if frames := frames_of(type(data)):
        order = roll(np.arange(len(cast(Any, data))), shift)
        return cast(Data, frames.take(data, order, "roll"))
    chunks = _tables.chunks_of(data, "roll")
    order = roll(np.arange(sum(chunk.rows for chunk in chunks)), shift)
    return _as_table(data, _chunks.take(chunks, order, "roll"))


def where(keep: object, kept: Any, otherwise: Any) -> Any:
    """Items of `kept` where `keep` holds, and of `otherwise` elsewhere: `numpy.where`.

    Either may be a number. Shapes broadcast, and the arrays' library promotes types.
    """
    first: Any = keep
    kept, otherwise = adopted(kept), adopted(otherwise)
    if not library_of(type(keep)):
        keep = as_condition(keep, "where")
        first = keep._sources[0]
    for name, value in (("kept", kept), ("otherwise", otherwise)):
        is_number = isinstance(value, int | float | complex | np.generic)
        if not (is_number or library_of(type(value))):
            raise TypeError(f"gpuemit.where: {name}: must be an array or a number")
    like = next(x for x in (kept, otherwise, first, _NUMPY) if library_of(type(x)))
    library = library_of(type(like))
    assert library is not None

    shapes = [tuple(getattr(value, "shape", ())) for value in (first, kept, otherwise)]
    if isinstance(first, _native.Batch):
        shapes[0] = (first.rows,)
    # NumPy's strings of any length are not in their arrays' own memory.
    if any(
        getattr(getattr(x, "dtype", None), "kind", "") == "T" for x in (kept, otherwise)
    ):
        return np.where(where(keep, True, False), kept, otherwise)
    are_arrays = like is kept and library_of(type(otherwise)) is library
    if not (are_arrays and kept.dtype == otherwise.dtype and len(set(shapes)) == 1):
        shape = np.broadcast_shapes(*shapes)
        dtype = library.namespace(like).result_type(kept, otherwise)
        kept = library.broadcast(kept, like, shape, dtype)
        otherwise = library.broadcast(otherwise, like, shape, dtype)
        if shapes[0] != shape:
            mask = where(keep, True, False)
            keep = library.broadcast(mask, like, shape, mask.dtype)
    return _native.merge(lowered(keep, "where"), (kept, otherwise))
