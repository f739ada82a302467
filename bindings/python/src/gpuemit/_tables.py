"""Arrow tables and columns, in and out through Arrow's PyCapsule interface."""

import copyreg
import importlib
import re
from typing import Any

import numpy as np

from . import _native
from ._libraries import ancestry, is_arrow
from ._native import Batch
from ._types import HOST

_COLUMNS = {"pyarrow.Array", "pyarrow.ChunkedArray", "polars.Series", "pandas.Series"}


class Table:
    """An immutable Arrow table on the CPU or a GPU, for any consumer of Arrow's capsules.

    `data` is any producer of those. `device` is "cpu", "cuda" or "cuda:N", and
    copies the table there if it is elsewhere.
    """

    def __init__(self, data: object, device: str | None = None) -> None:
        self._chunks = chunks_of(data, "Table")
        if device is None:
            return
        named = re.fullmatch(r"cpu|cuda(?::([0-9]{1,4}))?", device)
        if named is None:
            raise ValueError(f"gpuemit.Table: device: {device!r} is not cpu or cuda:N")
        if device == "cpu":
            self._chunks = [chunk.copy_to(HOST) for chunk in self._chunks]
        else:
            self._chunks = [joined(self._chunks, "Table").copy_to(int(named[1] or 0))]

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        ordinal = self._chunks[0].device
        return "cpu" if ordinal == HOST else f"cuda:{ordinal}"

    def __len__(self) -> int:
        return sum(chunk.rows for chunk in self._chunks)

    def __repr__(self) -> str:
        return f"<gpuemit.Table of {len(self)} rows on {self.device}>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Gives the chunks, copied to the host if they are on a GPU."""
        return _native.write_stream(self._chunks)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        """Gives the table as one record batch, where it is."""
        if unknown := [name for name, value in options.items() if value is not None]:
            raise NotImplementedError(f"gpuemit.Table: has no option {unknown[0]}")
        return joined(self._chunks, "Table").capsules(True)


def table_of(chunks: list[Batch]) -> Table:
    table = Table.__new__(Table)
    table._chunks = chunks
    return table


class _Schema:
    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __arrow_c_schema__(self) -> object:
        return self.capsule


def pyarrow() -> Any:
    return importlib.import_module("pyarrow")


def chunks_of(data: Any, function: str) -> list[Batch]:
    """One batch or more, with no copy. A column becomes a table's only one."""
    if isinstance(data, Table):
        return data._chunks
    if not is_arrow(type(data)):
        raise TypeError(f"gpuemit.{function}: data: {type(data)} is no Arrow table")
    names = ancestry(type(data))
    is_column = not _COLUMNS.isdisjoint(names)
    is_polars = names & {"polars.DataFrame", "polars.Series"}
    dtypes = ([data.dtype] if is_column else data.dtypes) if is_polars else []
    if any(each.is_object() for each in dtypes):  # Polars would give their addresses.
        raise TypeError(f"gpuemit.{function}: Arrow cannot hold a column of objects")
    for method in ("__arrow_c_device_array__", "__arrow_c_array__"):
        if hasattr(type(data), method):
            schema, array = getattr(data, method)()
            return [_native.read_batch(function, schema, array, is_column)]
    read = _native.read_stream(function, data.__arrow_c_stream__(), is_column)
    if isinstance(read, list):
        return read

    pa = pyarrow()
    field = pa.field(_Schema(read))
    is_table = pa.types.is_struct(field.type) and not is_column
    schema = pa.schema(field.type if is_table else [field], field.metadata)
    # Some types have no class of arrays in pyarrow, so no column is made by itself.
    empty = pa.RecordBatch.from_struct_array(pa.nulls(0, pa.struct(schema)))
    return chunks_of(empty.replace_schema_metadata(schema.metadata), function)


def as_pyarrow(chunks: list[Batch]) -> Any:
    return pyarrow().RecordBatchReader.from_stream(table_of(chunks)).read_all()


class DictionariesDiffer(ValueError):
    """No one dictionary can serve all of a column's chunks."""


def _with_one_dictionary(column: Any) -> Any:
    """Lays the dictionaries end to end, for those that pyarrow cannot unify."""
    pa = pyarrow()
    values = pa.concat_arrays([chunk.dictionary for chunk in column.chunks])
    compute, codes, first = importlib.import_module("pyarrow.compute"), [], 0
    for chunk in column.chunks:
        shifted = compute.add(chunk.indices.cast(pa.int64()), first)
        codes.append(shifted.cast(column.type.index_type))
        first += len(chunk.dictionary)
    return pa.DictionaryArray.from_arrays(
        pa.concat_arrays(codes), values, ordered=column.type.ordered
    )


def _combined(table: Any, may_repeat_values: bool) -> Any:
    pa = pyarrow()
    for place, field in enumerate(table.schema if may_repeat_values else ()):
        if pa.types.is_dictionary(field.type):
            try:
                column = table.column(place).combine_chunks()
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
                column = _with_one_dictionary(table.column(place))
            table = table.set_column(place, field, column)
    return table.combine_chunks()


def joined(
    chunks: list[Batch], function: str, may_repeat_values: bool = False
) -> Batch:
    """Joining chunks, which are always on the host, takes pyarrow and a copy."""
    filled = [chunk for chunk in chunks if chunk.rows > 0] or chunks[:1]
    if len(filled) > 1:
        pa = pyarrow()
        try:
            filled = chunks_of(
                _combined(as_pyarrow(filled), may_repeat_values), function
            )
        except (
            pa.ArrowInvalid,
            pa.ArrowNotImplementedError,
            pa.ArrowCapacityError,
        ) as error:
            if "overflow" not in str(error).lower() and "too long" not in str(error):
                raise DictionariesDiffer(
                    f"gpuemit.{function}: cannot join the chunks: {error}"
                ) from None
    if len(filled) > 1:
        raise OverflowError(
            f"gpuemit.{function}: the chunks are too large to join with 32-bit"
            " offsets; cast the columns to large_string, large_binary or large_list"
        )
    return filled[0]


def batch_of(data: Any, function: str) -> Batch:
    return joined(chunks_of(data, function), function)


def _from_stream(stream: bytes, device: int) -> Batch:
    return batch_of(pyarrow().ipc.open_stream(stream), "Table").copy_to(device)


def _pickled(batch: Batch) -> tuple[Any, ...]:
    """Arrow's stream format leaves out what a slice does not use."""
    pa, table = pyarrow(), as_pyarrow([batch])
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return _from_stream, (sink.getvalue().to_pybytes(), batch.device)


copyreg.pickle(Batch, _pickled)


def as_python(scalar: Any) -> Any:
    return scalar.as_py() if "pyarrow.Scalar" in ancestry(type(scalar)) else scalar


def members_of(values: Any) -> Any:
    """A copy of a set's values: a flat NumPy array, or a list in which None is a null."""
    names = ancestry(type(values))
    if "polars.Series" in names:
        # Python's own objects would lose nanoseconds.
        is_exact = getattr(values.dtype, "time_unit", None) != "ns"
        return values.to_list() if is_exact else members_of(values.to_arrow())
    if hasattr(values, "to_pylist"):
        return values.to_pylist()
    dtype = getattr(values, "dtype", None)
    if hasattr(values, "__array__") and (
        isinstance(dtype, np.dtype) or not hasattr(values, "isna")
    ):
        array = np.array(values).reshape(-1)
        return array.tolist() if array.dtype.kind == "O" else array
    if hasattr(values, "isna"):
        return [
            None if gap else each
            for each, gap in zip(values, values.isna(), strict=True)
        ]
    return list(values)


def like(data: Any, chunks: list[Batch]) -> Any:
    """The chunks as a table or a column of the same kind as `data`."""
    names = ancestry(type(data))
    if names & {"pyarrow.RecordBatch", "pyarrow.Array"}:
        batch = pyarrow().record_batch(table_of(chunks))
        return batch.column(0) if "pyarrow.Array" in names else batch
    if names & {"pyarrow.Table", "pyarrow.RecordBatchReader"}:
        return as_pyarrow(chunks)
    if "pyarrow.ChunkedArray" in names:
        return as_pyarrow(chunks).column(0)
    return table_of(chunks)
