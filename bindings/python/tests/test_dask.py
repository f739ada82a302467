"""The Dask example, and frames under Dask, on local clusters of two worker processes."""

import importlib
import pathlib
import subprocess
import sys
import tempfile
import unittest

import gpuemit
import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
from test_support import main, needs

EXAMPLE = pathlib.Path(__file__).parents[3] / "examples/python/partition_with_dask.py"


@needs("distributed", "pandas")
class Dask(unittest.TestCase):
    def test_the_example(self):
        rng = np.random.default_rng(30)
        zones = np.array(["north", "a/b", "..", "é 1", None])
        table = pa.table(
            {
                "id": np.arange(2000),
                "fare": pa.array(rng.random(2000) * 40, mask=rng.random(2000) < 0.1),
                "zone": rng.choice(zones, 2000),
                "year": rng.integers(2020, 2024, 2000),
            }
        )
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            ds.write_dataset(
                table,
                folder / "trips",
                format="parquet",
                partitioning=["year"],
                partitioning_flavor="hive",
            )
            printed = subprocess.run(
                [sys.executable, EXAMPLE, "trips", "fare", "25", "zone", "by_zone"],
                cwd=folder,
                check=True,
                stdout=subprocess.PIPE,
                text=True,
            ).stdout
            found = ds.dataset(folder / "by_zone", partitioning="hive").to_table()
        expected = table.filter(ds.field("fare") >= 25)
        rows = sorted(found.to_pylist(), key=lambda row: row["id"])
        self.assertEqual(rows, expected.to_pylist())
        north = expected.filter(ds.field("zone") == "north")
        self.assertIn(f"by_zone/zone=north: {len(north)} rows\n", printed)

    def test_labels_still_find_their_rows(self):
        pd, dd = map(importlib.import_module, ("pandas", "dask.dataframe"))
        frame = pd.DataFrame({"x": np.arange(100) % 7}, index=np.arange(100) * 10)
        kept = dd.from_pandas(frame, npartitions=4).map_partitions(
            gpuemit.compact, gpuemit.column("x") > 3
        )
        pd.testing.assert_frame_equal(
            kept.loc[400:700].compute(scheduler="sync"),
            frame[frame["x"] > 3].loc[400:700],
        )


if __name__ == "__main__":
    main()
