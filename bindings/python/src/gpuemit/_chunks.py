"""Takes, splits and repeats the rows of a table that may have several chunks.

The chunks are never joined. Each gives its own rows, and only those are put together.
"""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _rows, _tables
from ._native import Batch
from ._rows import Rows


def _filled(chunks: list[Batch]) -> list[Batch]:
    return [chunk for chunk in chunks if chunk.rows > 0] or chunks[:1]


def _length(chunks: list[Batch]) -> int:
    return sum(chunk.rows for chunk in chunks)


def _gathered(
    chunks: list[Batch], rows: Rows, nulls: NDArray[np.bool_] | None, function: str
) -> list[Batch]:
    """One chunk, unless the rows are in the chunks' order or no chunk could hold them."""
    sizes = np.array([chunk.rows for chunk in chunks])
    ends = sizes.cumsum()
    owners = np.searchsorted(ends, rows, "right")
    places = rows - (ends - sizes)[owners]
    order, offsets = _rows.grouped(len(rows), owners, len(chunks))

    def piece(chunk: Batch, own: Rows) -> Batch:
        indices: Any = places[own]
        if nulls is not None:
            indices = _tables.pyarrow().array(indices, mask=nulls[own])
            indices = _tables.batch_of(indices, function)
        return _native.take_table(function, chunk, indices)

    try:
        pieces = [
            piece(chunk, order[begin:end])
            for chunk, begin, end in zip(chunks, offsets, offsets[1:], strict=False)
            if begin < end
        ]
        if (owners[:-1] <= owners[1:]).all():
            return pieces or [piece(chunks[0], order)]
        back = np.empty_like(order)
        back[order] = np.arange(len(order))
        try:
            whole = _tables.joined(pieces, function, may_repeat_values=True)
        except _tables.DictionariesDiffer:
            return _interleaved(pieces, back)
        del pieces
        return [_native.take_table(function, whole, back)]
    except OverflowError:
        if len(rows) == 1:
            raise
    pieces = []
    for half in (slice(len(rows) // 2), slice(len(rows) // 2, None)):
        pieces += _gathered(
            chunks, rows[half], None if nulls is None else nulls[half], function
        )
    return pieces


def _interleaved(pieces: list[Batch], rows: Rows) -> list[Batch]:
    """Has a chunk for each run of rows from one piece, whose own rows are in order."""
    starts = np.cumulative_sum([each.rows for each in pieces], include_initial=True)
    owners = np.searchsorted(starts, rows, "right") - 1
    cuts = [0, *(np.flatnonzero(np.diff(owners)) + 1), len(rows)]
    return [
        pieces[owners[begin]].slice(rows[begin] - starts[owners[begin]], end - begin)
        for begin, end in itertools.pairwise(cuts)
    ]


def _whole(chunks: list[Batch], operand: Any, function: str) -> Any:
    """The column that a name stands for. Any other operand stays."""
    if not isinstance(operand, str):
        return operand
    table = _tables.as_pyarrow(chunks)
    if operand not in table.column_names:
        raise KeyError(f'gpuemit.{function}: the table has no column named "{operand}"')
    return _tables.batch_of(table.column(operand), function)


def take(chunks: list[Batch], indices: Any, function: str) -> list[Batch]:
    chunks = _filled(chunks)
    if len(chunks) == 1:
        return [_native.take_table(function, chunks[0], indices)]
    indices = _whole(chunks, indices, function)
    if type(indices) is np.ndarray:
        return _gathered(
            chunks, _rows.taken(_length(chunks), indices, False), None, function
        )
    numbers = _tables.batch_of(
        _tables.pyarrow().array(np.arange(_length(chunks))), function
    )
    rows = _tables.as_pyarrow([_native.take_table(function, numbers, indices)])[0]
    nulls = rows.is_null().to_numpy() if rows.null_count else None
    return _gathered(chunks, rows.fill_null(0).to_numpy(), nulls, function)


def split(chunks: list[Batch], keys: Any, offsets: Rows) -> list[Batch]:
    """Fills in the offsets."""
    chunks = _filled(chunks)
    if len(chunks) == 1:
        return [_native.split_table(chunks[0], keys, offsets)]
    whole = _whole(chunks, keys, "split")
    if isinstance(keys, str):
        # The result must have the one dictionary whose codes number the parts.
        table = _tables.as_pyarrow(chunks)
        place = table.schema.get_field_index(keys)
        table = table.set_column(
            place, table.field(place), _tables.as_pyarrow([whole])[0]
        )
        chunks = _filled(_tables.chunks_of(table, "split"))
    rows, offsets[:] = _rows.grouped(_length(chunks), whole, len(offsets) - 1)
    return _gathered(chunks, rows, None, "split")


def repeat(chunks: list[Batch], counts: Any) -> list[Batch]:
    chunks = _filled(chunks)
    if len(chunks) == 1:
        return [_native.repeat_table(chunks[0], counts)]
    rows = _rows.repeated(_length(chunks), _whole(chunks, counts, "repeat"))
    return _gathered(chunks, rows, None, "repeat")
