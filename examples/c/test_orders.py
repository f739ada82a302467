"""Runs orders.py on a generated Parquet file. Its argument is the path of liborders.so."""

import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

random = Random(1)
rows = range(70_000)
orders = pa.table(
    {
        "customer": [f"customer {random.randrange(999)}" for _ in rows],
        "price": [None if row % 9 == 0 else random.uniform(-9, 9) for row in rows],
        "month": [random.randrange(12) for _ in rows],
        "items": [list(range(row % 4)) for row in rows],
    }
)
with tempfile.TemporaryDirectory() as folder:
    source = Path(folder, "orders.parquet")
    pq.write_table(orders, source)
    script = Path(__file__).with_name("orders.py")
    # A null's value is 0, which is above the least price.
    command = [sys.executable, script, sys.argv[1], source, "-1", folder]
    subprocess.run(command, check=True)
    for month in range(12):
        wanted = (pc.field("price") >= -1) & (pc.field("month") == month)
        written = pq.read_table(Path(folder, f"{month}.parquet"))
        assert written.equals(orders.filter(wanted))

    def results():
        return {path: path.read_bytes() for path in Path(folder).glob("[0-9]*")}

    def refuses(path, message):
        run = subprocess.run(
            [*command[:3], path, "5", folder], capture_output=True, check=False
        )
        assert run.returncode != 0 and message in run.stderr, run.stderr
        assert results() == before

    before = results()
    refuses(Path(folder, "3.parquet"), b"would be replaced")
    refuses(script, b"magic bytes")
    pq.write_table(orders.drop_columns("price"), source)
    refuses(source, b"price")
    # The bad month comes after a whole batch has been written.
    months = [0] * (len(rows) - 1) + [12]
    pq.write_table(pa.table({"price": [9] * len(rows), "month": months}), source)
    refuses(source, b"12")
