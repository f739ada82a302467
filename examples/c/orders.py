#!/usr/bin/env python3
"""Writes the large orders of a Parquet file to a file for each month, through orders.c.

The file needs a number "price", and an integer "month" from 0 to 11.
"""

import argparse
import ctypes
import itertools
from pathlib import Path

import pyarrow as pa  # type: ignore[import-not-found, import-untyped, unused-ignore]
import pyarrow.parquet as pq  # type: ignore[import-not-found, import-untyped, unused-ignore]

MONTHS = 12


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of liborders.so")
    parser.add_argument("orders", type=Path, help="a Parquet file")
    parser.add_argument("least", type=float, help="the least price to keep")
    parser.add_argument("folder", type=Path, help="gets 0.parquet to 11.parquet")
    arguments = parser.parse_args()
    group = ctypes.CDLL(str(arguments.library.resolve())).group_large_orders

    try:
        orders = pq.ParquetFile(arguments.orders)
    except (OSError, pa.ArrowInvalid) as cause:
        parser.error(f"{arguments.orders}: {cause}")
    paths = [arguments.folder / f"{month}.parquet" for month in range(MONTHS)]
    if any(path.exists() and path.samefile(arguments.orders) for path in paths):
        parser.error(f"{arguments.orders} would be replaced; name another folder")
    arguments.folder.mkdir(exist_ok=True)
    # A refusal in orders.c ends the process at once. What it leaves has names that
    # readers of Parquet folders pass over, and that the next run uses again.
    drafts = [path.with_name(f".{path.name}.tmp") for path in paths]
    files = [pq.ParquetWriter(draft, orders.schema_arrow) for draft in drafts]
    # Room for an ArrowSchema and an ArrowArray.
    schema, array = (ctypes.c_int64 * 9)(), (ctypes.c_int64 * 10)()
    addresses = ctypes.addressof(array), ctypes.addressof(schema)
    starts = (ctypes.c_int64 * (MONTHS + 1))()
    for batch in orders.iter_batches():
        batch._export_to_c(*addresses)
        group(schema, array, ctypes.c_double(arguments.least), starts)
        grouped = pa.RecordBatch._import_from_c(*addresses)
        for file, (start, end) in zip(files, itertools.pairwise(starts), strict=True):
            file.write_batch(grouped[start:end])
    for file in files:
        file.close()
    for draft, path in zip(drafts, paths, strict=True):
        draft.replace(path)


if __name__ == "__main__":
    main()
