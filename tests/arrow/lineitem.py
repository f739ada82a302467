#!/usr/bin/env python3
"""Times the table calls on a table like TPC-H's lineitem, and compares their results.

On "cpu" the peers are pyarrow and Polars, all on one thread. On "cuda" it gives the
filter's share of the copy limit, and its time on many short columns.
It needs:  pip install numpy polars pyarrow
"""

import argparse
import functools
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["POLARS_MAX_THREADS"] = "1"  # Polars reads it on import.

import numpy as np
import pyarrow as pa  # type: ignore[import-not-found, import-untyped, unused-ignore]
import pyarrow.compute as pc  # type: ignore[import-not-found, import-untyped, unused-ignore]
from table_calls import OPTION_THREADS, Context, Handle

PARTS = 200
FRACTIONS = (0.01, 0.5)
GPU_COPIES = (1, 5)
SHORT_ROWS, SHORT_COLUMNS = 4096, 100
MAX_ROWS = 75_000_000  # The comments of more would overflow their 32-bit offsets.
RANDOM = np.random.default_rng(1)


def lineitem(rows: int) -> Any:
    """Sixteen columns, of about 170 bytes a row."""

    def numbers(most: int, kind: str = "i8") -> Any:
        return pa.array(RANDOM.integers(most, size=rows, dtype=kind))

    def decimals(most: int) -> Any:
        words = np.zeros((rows, 2), np.int64)
        words[:, 0] = RANDOM.integers(most, size=rows)
        buffers = [None, pa.py_buffer(words)]
        return pa.Array.from_buffers(pa.decimal128(15, 2), rows, buffers)

    def words(choices: str) -> Any:
        return pa.array(choices.split(",")).take(numbers(choices.count(",") + 1))

    offsets = np.cumsum(RANDOM.integers(10, 44, size=rows + 1), dtype=np.int32)
    offsets -= offsets[0]
    letters = RANDOM.integers(97, 123, size=offsets[-1], dtype=np.uint8)
    comments = [None, pa.py_buffer(offsets), pa.py_buffer(letters)]
    return pa.record_batch(
        {
            **{f"{key}key": numbers(1 << 22) for key in ("order", "part", "supp")},
            "linenumber": numbers(7, "i4"),
            **{n: decimals(10**6) for n in ("quantity", "price", "discount", "tax")},
            "returnflag": words("A,N,R"),
            "linestatus": words("F,O"),
            **{
                f"{event}date": numbers(2500, "i4").view(pa.date32())
                for event in ("ship", "commit", "receipt")
            },
            "shipinstruct": words(
                "DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN"
            ),
            "shipmode": words("REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB"),
            "comment": pa.Array.from_buffers(pa.string(), rows, comments),
        }
    )


def milliseconds(
    work: Callable[[], object], repeats: int, clock: Callable[[], float]
) -> float:
    """The least time, with the result's allocation and its freeing."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return 1000 * min(times)


def require_equal(actual: Any, expected: Any, name: str) -> None:
    if not actual.equals(expected):
        raise RuntimeError(f"the result of {name} is wrong")


def by_gpuemit(context: Context, call: str, batch: Any, argument: Any) -> Any:
    """From pyarrow's arrays to pyarrow's batch."""
    table, buffer = context.import_batch(batch), context.register(argument)
    offsets = context.make("buffer_create", context.handle, 8, 1, PARTS + 1)
    if call == "filter":
        arguments: list[object] = [context.make("condition_nonzero", buffer)]
    else:
        arguments = [buffer, None] if call == "take" else [buffer, PARTS, offsets]
    result = context.make(f"table_{call}", table, *arguments)
    exported = context.export_batch(result)
    for handle in (table, result):
        context.call("table_destroy", handle)
    for handle in (buffer, offsets):
        context.call("buffer_destroy", handle)
    return exported


def by_pyarrow(call: str, batch: Any, argument: Any) -> Any:
    if call == "filter":
        return batch.filter(argument)
    # Its sort of small integers is a stable counting sort.
    return batch.take(argument if call == "take" else pc.sort_indices(argument))


def by_polars(call: str, frame: Any, argument: Any) -> Any:
    if call == "filter":
        return frame.filter(argument)
    if call == "take":
        return frame[argument]
    return frame.sort(argument, maintain_order=True)


def measure_cpu(context: Context, rows: int, repeats: int) -> None:
    import polars as pl  # type: ignore[import-not-found, unused-ignore]

    context.call("context_set_option", context.handle, OPTION_THREADS, 1)
    pa.set_cpu_count(1)
    print(f"pyarrow {pa.__version__}, Polars {pl.__version__}; ms, and our speed-up")
    print(f"{'case':12}{'gpuemit':>9}{'pyarrow':>17}{'Polars':>17}{'on views':>10}")
    whole = lineitem(rows)
    whole_frame = pl.DataFrame(whole)
    # Polars holds strings as views, so it moves none of their bytes.
    viewed = [
        f.with_type(pa.string_view()) if f.type == pa.string() else f
        for f in whole.schema
    ]
    views = whole.cast(pa.schema(viewed))
    for fraction in FRACTIONS:
        count = int(rows * fraction)
        for call, argument in (
            ("filter", pa.array(RANDOM.random(rows) < fraction)),
            ("take", pa.array(RANDOM.integers(rows, size=count, dtype="u4"))),
            ("split", pa.array(RANDOM.integers(PARTS, size=count, dtype="i4"))),
        ):
            used = count if call == "split" else rows
            batch, frame = whole.slice(0, used), whole_frame.head(used)
            works: list[Callable[[], Any]] = [
                functools.partial(by_gpuemit, context, call, batch, argument),
                functools.partial(by_pyarrow, call, batch, argument),
                functools.partial(by_polars, call, frame, pl.Series(argument)),
                functools.partial(
                    by_gpuemit, context, call, views.slice(0, used), argument
                ),
            ]
            expected = works[1]()
            require_equal(works[0](), expected, "gpuemit")
            require_equal(works[2](), pl.DataFrame(expected), "Polars")
            require_equal(works[3]().cast(whole.schema), expected, "gpuemit on views")
            del expected
            runs = repeats * (10 if fraction < 0.1 else 1)
            # The process's own time, the kernel's included, leaves out other programs.
            ours, *peers, on_views = (
                milliseconds(w, runs, time.process_time) for w in works
            )
            cells = "".join(f"{peer:10.1f}{peer / ours:6.2f}x" for peer in peers)
            print(
                f"{call:7}{fraction:5.0%}{ours:9.1f}{cells}{on_views:10.1f}", flush=True
            )


def measure_gpu(context: Context, rows: int, repeats: int) -> None:
    def time_of(call: str, *arguments: object) -> float:
        def work() -> None:
            context.call("table_destroy", context.make(call, *arguments))

        return milliseconds(work, 3 * repeats, time.perf_counter)

    def repeated(batch: Any, times: int) -> Handle:
        table = context.make("table_copy", context.import_batch(batch), context.handle)
        order = np.tile(np.arange(len(batch), dtype=np.int32), times)
        return context.make("table_take", table, context.upload(pa.array(order)), None)

    def time_of_columns(make: Callable[[], Any]) -> float:
        short = pa.record_batch({str(k): make() for k in range(SHORT_COLUMNS)})
        kept = pa.array(RANDOM.random(SHORT_ROWS) < 0.5)
        table = repeated(short, 1)
        condition = context.make("condition_nonzero", context.upload(kept))
        result = context.make("table_filter", table, condition)
        require_equal(context.export_batch(result), short.filter(kept), "gpuemit")
        return min(time_of("table_filter", table, condition) for _ in range(5))

    def sizes() -> Any:
        return RANDOM.integers(20, size=SHORT_ROWS, dtype="i4")

    plain = time_of_columns(lambda: pa.array(sizes()))
    for name, took in {
        "int32": plain,
        "strings": time_of_columns(lambda: pa.array(["a" * k for k in sizes()])),
        "lists": time_of_columns(lambda: pa.array([[1] * k for k in sizes()])),
    }.items():
        print(
            f"filter  50% of {SHORT_ROWS} rows in {SHORT_COLUMNS} columns of {name}:"
            f" {took:.3f} ms, {took / plain:.2f} times that of int32"
        )

    # Copying a table of one column is one cudaMemcpyAsync.
    wide = pa.record_batch({"x": pa.array([bytes(1024)] * 1024, pa.binary(1024))})
    rate = 2 * 2**31 / time_of("table_copy", repeated(wide, 2048), context.handle)
    print(f"the card copies at {rate / 1e6:.0f} GB/s")
    context.call("context_trim", context.handle)

    batch = lineitem(rows)
    for times in GPU_COPIES:
        table = repeated(batch, times)
        for fraction in FRACTIONS:
            kept = RANDOM.random(rows) < fraction
            mask = context.upload(pa.array(np.tile(kept, times)))
            condition = context.make("condition_nonzero", mask)
            expected = batch.filter(pa.array(kept))
            result = context.make("table_filter", table, condition)
            last = context.slice(result, (times - 1) * len(expected), len(expected))
            require_equal(context.export_batch(last), expected, "gpuemit")
            for handle in (result, last):
                context.call("table_destroy", handle)
            context.call("context_trim", context.handle)
            took = time_of("table_filter", table, condition)
            traffic = times * (batch.nbytes + expected.nbytes + rows / 8)
            print(
                f"filter {fraction:4.0%} of {times * rows:9} rows: {took:7.3f} ms,"
                f" a share of {traffic / rate / took:.0%}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libgpuemit.so")
    parser.add_argument("device", choices=("cpu", "cuda"))
    parser.add_argument("--rows", type=int, default=6_000_000, help="(6,000,000)")
    parser.add_argument("--repeats", type=int, default=3, help="(3)")
    arguments = parser.parse_args()
    most = MAX_ROWS // (1 if arguments.device == "cpu" else max(GPU_COPIES))
    if not 0 < arguments.rows <= most:
        parser.error(f"--rows must be from 1 to {most} on {arguments.device}")
    context = Context(arguments.library, arguments.device)
    measure = measure_cpu if arguments.device == "cpu" else measure_gpu
    measure(context, arguments.rows, arguments.repeats)
    context.call("context_destroy", context.handle)


if __name__ == "__main__":
    main()
