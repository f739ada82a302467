#!/usr/bin/env python3
"""Keeps a Parquet data set's rows where a column reaches a threshold, and writes them as a
data set that is partitioned by another column. Dask's workers each take some of the files."""

import argparse
import collections
import importlib
from pathlib import Path
from typing import Any
from urllib.parse import quote

import gpuemit

dask: Any = importlib.import_module("dask")
dd: Any = importlib.import_module("dask.dataframe")
distributed: Any = importlib.import_module("distributed")


def write_parts(
    frame: Any, number: int, keep: gpuemit.Condition, key: str, folder: Path
) -> dict[str, int]:
    """Runs on a worker, for one pandas frame. Returns the rows written to each folder."""
    kept = gpuemit.compact(frame, keep)
    codes, values = kept[key].factorize(use_na_sentinel=False)
    grouped, offsets = gpuemit.split(kept.drop(columns=key), codes, max(len(values), 1))
    written = {}
    for part, (value, is_null) in enumerate(zip(values, values.isna(), strict=True)):
        label = "__HIVE_DEFAULT_PARTITION__" if is_null else quote(str(value), safe="")
        name = f"{quote(key, safe='')}={label}"
        (folder / name).mkdir(exist_ok=True)
        rows = grouped.iloc[offsets[part] : offsets[part + 1]]
        has_labels = any(level is not None for level in rows.index.names)
        rows.to_parquet(folder / name / f"part-{number:05}.parquet", index=has_labels)
        written[name] = len(rows)
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of Parquet files")
    parser.add_argument("column", help="a column of numbers")
    parser.add_argument("threshold", type=float)
    parser.add_argument("key", help="the column to partition by")
    parser.add_argument("folder", type=Path, help="a new folder for the result")
    parser.add_argument("--workers", type=int, default=2, help="processes (2)")
    given = parser.parse_args()

    # With Arrow's types, an integer key stays one in a file where it has nulls.
    frames = dd.read_parquet(given.data.resolve(), dtype_backend="pyarrow")
    for name in {given.column, given.key} - set(frames.columns):
        parser.error(f"the data set has no column named {name!r}")
    given.folder.mkdir()
    keep = gpuemit.column(given.column) >= given.threshold
    tasks = [
        dask.delayed(write_parts)(
            frame, number, keep, given.key, given.folder.resolve()
        )
        for number, frame in enumerate(frames.to_delayed())
    ]
    with distributed.Client(
        n_workers=given.workers, threads_per_worker=1, dashboard_address=None
    ) as client:
        # The workers already share the cores between them.
        client.run(gpuemit.set_threads, 1)
        written = client.gather(client.compute(tasks))
    totals = sum(map(collections.Counter, written), collections.Counter[str]())
    for name, rows in sorted(totals.items()):
        print(f"{given.folder / name}: {rows} rows")


if __name__ == "__main__":
    main()
