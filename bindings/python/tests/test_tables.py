"""The functions on Arrow tables, against pyarrow. On a GPU each is a gpuemit.Table."""

import ctypes
import decimal
import gc
import itertools
import mmap
import pathlib
import subprocess
import sys
import tempfile
import unittest

import gpuemit
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from gpuemit import column
from test_support import DEVICE, main, random_mask

ROWS = (0, 1, 70, 700)


def random_column(rng, rows, depth=2):
    """A column of a random type, with or without nulls, from any offset."""
    skipped = int(rng.integers(10))
    size = rows + skipped
    numbers = rng.integers(100, size=size)
    nulls = random_mask(rng, size)
    choice = rng.integers(12 if depth > 0 else 8)
    if choice < 7:
        kind, make = [
            (pa.bool_(), lambda k: k % 2 == 0),
            (pa.int16(), int),
            (pa.float64(), float),
            (pa.timestamp("ms", "UTC"), int),
            (pa.decimal128(9, 2), decimal.Decimal),
            (pa.string(), lambda k: "é" * (k % 20)),
            (pa.large_binary(), bytes),
        ][choice]
        made = pa.array([make(k) for k in numbers.tolist()], kind, mask=nulls)
    elif choice == 7:
        made = pa.DictionaryArray.from_arrays(numbers % 3, ["a", "b", "c"], mask=nulls)
    elif choice == 8:
        children = [random_column(rng, size, depth - 1) for _ in "ab"]
        made = pa.StructArray.from_arrays(children, ["a", "b"], mask=pa.array(nulls))
    elif choice == 9:
        items = random_column(rng, 2 * size, depth - 1)
        made = pa.FixedSizeListArray.from_arrays(items, 2, mask=pa.array(nulls))
    else:
        offsets = np.cumulative_sum(numbers % 4, include_initial=True)
        items = random_column(rng, int(offsets[-1]), depth - 1)
        kind = pa.ListArray if choice == 10 else pa.LargeListArray
        made = kind.from_arrays(offsets, items, mask=pa.array(nulls))
    return made[skipped:]


def chunked(rng, array):
    cuts = [0, *np.sort(rng.integers(len(array) + 1, size=rng.integers(3))), len(array)]
    return pa.chunked_array(array[a:b] for a, b in itertools.pairwise(cuts))


class TableCase(unittest.TestCase):
    def setUp(self):
        self.rng = np.random.default_rng(19)

    def put(self, table):
        return table if DEVICE == "cpu" else gpuemit.Table(table, DEVICE)

    def same(self, result, expected):
        self.assertIs(type(result), pa.Table if DEVICE == "cpu" else gpuemit.Table)
        if DEVICE != "cpu":
            self.assertEqual(result.device, "cuda:0")
        found = pa.table(result)
        found.validate(full=True)
        self.assertTrue(found.schema.equals(expected.schema, check_metadata=True))
        self.assertEqual(found.to_pylist(), expected.to_pylist())

    def for_random_tables(self, test):
        for case in range(25):
            rows = int(self.rng.choice(ROWS))
            columns = {
                k: chunked(self.rng, random_column(self.rng, rows)) for k in "xyz"
            }
            table = pa.table(columns, metadata={"case": str(case)})
            with self.subTest(case=case, rows=rows, types=table.schema.types):
                test(table, self.put(table))


class Tables(TableCase):
    def test_compact(self):
        def test(table, data):
            mask = random_mask(self.rng, len(table))
            self.same(gpuemit.compact(data, mask), table.filter(mask))
            nullable = chunked(
                self.rng, pa.array(mask, mask=self.rng.random(len(mask)) < 0.3)
            )
            self.same(gpuemit.compact(data, nullable), table.filter(nullable))

        self.for_random_tables(test)

    def test_take(self):
        def test(table, data):
            picks = self.rng.integers(max(len(table), 1), size=2 * len(table))
            self.same(gpuemit.take(data, picks), table.take(picks))
            nullable = pa.array(
                picks, pa.uint16(), mask=random_mask(self.rng, len(picks))
            )
            self.same(gpuemit.take(data, nullable), table.take(nullable))

        self.for_random_tables(test)

    def test_split(self):
        def test(table, data):
            keys = self.rng.integers(200, size=len(table))
            rows, offsets = gpuemit.split(data, keys, 200)
            self.same(rows, table.take(keys.argsort(stable=True)))
            np.testing.assert_array_equal(
                offsets, np.searchsorted(np.sort(keys), range(201))
            )

        self.for_random_tables(test)

    def test_repeat_and_roll(self):
        def test(table, data):
            counts, order = self.rng.integers(3, size=len(table)), np.arange(len(table))
            self.same(gpuemit.repeat(data, counts), table.take(order.repeat(counts)))
            self.same(gpuemit.roll(data, -5), table.take(np.roll(order, -5)))

        self.for_random_tables(test)

    def test_nulls_follow_three_valued_logic(self):
        def nullable(values):
            return chunked(
                self.rng, pa.array(values, mask=self.rng.random(503) < 0.3)[3:]
            )

        table = pa.table(
            {
                "x": nullable(self.rng.integers(5, size=503)),
                "y": nullable(self.rng.integers(5, size=503)),
                "on": nullable(self.rng.random(503) < 0.5),
            }
        )
        for form in [
            lambda c: ~(c("x") < 2),
            lambda c: (c("x") < c("y")) | c("on"),
            lambda c: ~((c("x") >= 1.5) & ~c("on")),
            lambda c: ~((c("x") == 1) | (c("y") != 3)),
        ]:
            expected = table.filter(form(pc.field))
            self.same(gpuemit.compact(self.put(table), form(column)), expected)
            by_arrays = form(lambda name: column(table[name]))
            self.same(gpuemit.compact(self.put(table), by_arrays), expected)

    def test_columns_serve_by_name(self):
        table = pa.table(
            {
                "count": [2, 0, 1],
                "kind": pa.array(["b", "a", "b"]).dictionary_encode(),
                "weight": pa.array([0.5, 0.7, 0.9], pa.float32()),
            }
        )
        data = self.put(table)
        self.same(gpuemit.compact(data, column("weight") >= 0.7), table[1:])
        self.same(
            gpuemit.compact(data, column("count").isin([1, 2])), table.take([0, 2])
        )
        self.same(gpuemit.repeat(data, "count"), table.take([0, 0, 2]))
        self.same(gpuemit.take(data, column("count")), table.take([2, 0, 1]))
        self.same(gpuemit.split(data, "kind", 2)[0], table.take([0, 2, 1]))

    def test_many_short_string_columns(self):
        for rows in ROWS:
            columns = []
            for kind in [pa.string(), pa.large_binary()] * 9:
                skipped, most = self.rng.integers(9), self.rng.choice([1, 3, 40])
                texts = [
                    "".join(self.rng.choice(list("abc"), k))
                    for k in self.rng.integers(most, size=rows + skipped)
                ]
                columns.append(
                    pa.array(texts, kind, mask=random_mask(self.rng, len(texts)))[
                        skipped:
                    ]
                )
            table = pa.table({str(k): each for k, each in enumerate(columns)})
            data = self.put(table)
            for _ in range(4):
                mask = random_mask(self.rng, len(table))
                data, table = gpuemit.compact(data, mask), table.filter(mask)
                self.same(data, table)

    def test_many_short_list_columns(self):
        kinds = [pa.list_(pa.int16()), pa.large_list(pa.float64())]
        kinds += [pa.list_(pa.decimal128(9, 0)), pa.list_(pa.decimal256(9, 0))]
        for rows in ROWS[:3]:
            columns = {}
            for k, kind in enumerate(kinds * 8):
                skipped, most = self.rng.integers(9), self.rng.choice([1, 3, 20])
                sizes = self.rng.integers(most, size=rows + skipped)
                lists = [self.rng.integers(999, size=n).tolist() for n in sizes]
                nulls = random_mask(self.rng, len(lists))
                columns[str(k)] = pa.array(lists, kind, mask=nulls)[skipped:]
            table = pa.table(columns)
            data = self.put(table)
            for _ in range(3):
                mask = random_mask(self.rng, len(table))
                data, table = gpuemit.compact(data, mask), table.filter(mask)
                self.same(data, table)

    def test_views(self):
        words = ["short", None, "a string that is too long to be inline"]
        table = pa.table({"s": pa.array(words, pa.string_view())})
        expected = pa.table({"s": pa.array(words[::-1], pa.string_view())})
        self.same(gpuemit.take(self.put(table), [2, 1, 0]), expected)

    def test_a_table_with_no_chunks(self):
        schema = pa.schema({"x": pa.int8(), "s": pa.list_(pa.string())}, {"k": "v"})
        table = pa.Table.from_batches([], schema)
        self.same(gpuemit.compact(self.put(table), column("x") > 0), table)
        self.same(gpuemit.split(self.put(table), "x", 2)[0], table)

    def test_results_outlive_everything_and_hold_no_input(self):
        gc.collect()
        before = pa.total_allocated_bytes()
        table = pa.table({"s": [str(k) for k in range(1000)]})
        result = gpuemit.take(self.put(table), [7, 999])
        gpuemit.Table(table).__arrow_c_stream__()
        gpuemit.Table(table).__arrow_c_device_array__()
        self.assertRaises(IndexError, gpuemit.take, self.put(table), [1000])
        del table
        gpuemit.trim()
        gc.collect()
        self.assertEqual(pa.total_allocated_bytes(), before)
        self.same(result, pa.table({"s": ["7", "999"]}))

    def test_bad_input_is_refused(self):
        table = pa.table({"x": [0, None], "y2": [1, 2]})
        data = self.put(table)
        for error, words, call, *arguments in [
            (KeyError, 'no column named "y"', gpuemit.compact, data, column("y") > 0),
            (ValueError, r"keep: .*\(3,\).* 2 rows", gpuemit.compact, data, [1, 0, 1]),
            (TypeError, "single column", gpuemit.compact, data, table),
            (IndexError, "take: indices", gpuemit.take, data, [-1]),
            (ValueError, 'keys: column "x" has nulls', gpuemit.split, data, "x", 2),
            (ValueError, "split: keys: .*out of range", gpuemit.split, data, [0, 2], 2),
            (ValueError, "counts: has the shape", gpuemit.repeat, data, [1]),
            (ValueError, "Table: device", gpuemit.Table, table, "gpu"),
            (RuntimeError, "Table: device", gpuemit.Table, table, "cuda:999"),
            (TypeError, "no Arrow table", gpuemit.Table, np.zeros(2)),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call, *arguments)

    def test_a_stream_that_fails(self):
        def batches():
            yield pa.record_batch({"x": [1]})
            raise ValueError("the disk is gone")

        reader = pa.RecordBatchReader.from_batches(
            pa.schema({"x": pa.int64()}), batches()
        )
        self.assertRaisesRegex(OSError, "disk is gone", gpuemit.compact, reader, [1])


@unittest.skipIf(DEVICE != "cpu", "these libraries' tables are on the host")
class Kinds(TableCase):
    def test_the_memory_that_is_kept_can_be_limited(self):
        def kept_bytes(limit):
            def resident():
                pages = pathlib.Path("/proc/self/statm").read_text().split()[1]
                return int(pages) * mmap.PAGESIZE

            gpuemit.trim()
            gpuemit.set_cached_bytes(limit)
            before = resident()
            gpuemit.compact(table, mask)
            return resident() - before

        table = pa.table({"x": np.arange(5_000_000)})
        mask = np.ones(len(table), bool)
        self.addCleanup(gpuemit.set_cached_bytes, None)
        self.assertGreater(kept_bytes(None), table.nbytes / 2)
        self.assertLess(kept_bytes(0), table.nbytes / 2)
        self.assertRaisesRegex(ValueError, "limit", gpuemit.set_cached_bytes, -1)

    def test_pyarrow(self):
        mask = pa.array([True, None, True])
        records = pa.array([{"a": 1}, {"a": 2}, None])
        batch = pa.record_batch({"r": records})
        for data in (batch, records, pa.chunked_array([records[:1], records[1:]])):
            kept = gpuemit.compact(data, mask)
            self.assertIs(type(kept), type(data))
            self.assertEqual(kept, data.filter(mask))
        reader = pa.table(batch).to_reader()
        self.same(gpuemit.compact(reader, mask), pa.table(batch).filter(mask))
        nothing = pa.chunked_array([], records.type)
        self.assertEqual(gpuemit.compact(nothing, []), nothing)

    def test_arrow_columns_choose_an_arrays_rows(self):
        x, mask = np.array([5, 6, 7]), pa.array([True, None, True])
        self.assertEqual(gpuemit.compact(x, mask).tolist(), [5, 7])
        self.assertEqual(gpuemit.indices(mask).tolist(), [0, 2])
        self.assertEqual(gpuemit.where(mask, x, 0).tolist(), [5, 0, 7])
        self.assertEqual(gpuemit.take(x, pa.array([2])).tolist(), [7])
        self.assertRaisesRegex(
            ValueError, "nulls", gpuemit.take, x, pa.array([0, None])
        )

    def test_any_other_producer_gets_a_table(self):
        class Producer:
            def __arrow_c_array__(self, requested_schema=None):
                return pa.record_batch({"x": [1, 2]}).__arrow_c_array__()

        kept = gpuemit.compact(Producer(), column("x") > 1)
        self.assertEqual(
            (type(kept), len(kept), kept.device), (gpuemit.Table, 1, "cpu")
        )
        self.assertEqual(pa.record_batch(kept), pa.record_batch({"x": [2]}))

    def test_isin_takes_long_integers_with_nulls(self):
        ids = column(np.array([2**60, 2**60 + 1]))
        for values in (
            pa.array([2**60 + 1, None]),
            pa.chunked_array([[None, 2**60 + 1]]),
        ):
            self.assertEqual(gpuemit.indices(ids.isin(values)).tolist(), [1])

    def test_chunks_whose_dictionaries_differ(self):
        for first, second in [
            (["a", "b"], ["c", "a"]),
            (["a", None], ["b", "a"]),
            ([[1], [2]], [[3], []]),
            (range(100), range(100, 200)),
        ]:
            codes = pa.array([1, 0, None, 1], pa.int8())
            chunks = [
                pa.DictionaryArray.from_arrays(codes, pa.array(each))
                for each in (first, second)
            ]
            table = pa.table({"x": pa.chunked_array(chunks), "key": [2, 0, 1, 0] * 2})
            rows, picks = table.to_pylist(), [7, 0, 1, 5, 2, 4]
            with self.subTest(first):
                found = gpuemit.take(table, picks)
                found.validate(full=True)
                self.assertEqual(found.schema, table.schema)
                self.assertEqual(found.to_pylist(), [rows[k] for k in picks])
                found = gpuemit.split(table, "key", 3)[0].to_pylist()
                self.assertEqual(found, sorted(rows, key=lambda row: row["key"]))

    def test_keys_whose_dictionaries_differ(self):
        chunks = [pa.array(list(each)).dictionary_encode() for each in ("ab", "cba")]
        grouped, offsets = gpuemit.split(
            pa.table({"k": pa.chunked_array(chunks)}), "k", 3
        )
        self.assertEqual(grouped["k"].to_pylist(), list("aabbc"))
        self.assertEqual(offsets.tolist(), [0, 2, 4, 5])
        self.assertEqual(grouped["k"].chunk(0).dictionary.to_pylist(), list("abc"))

    def test_chunks_too_large_to_join(self):
        # Lists of nulls pass the limit of 32-bit offsets as strings do, but take no memory.
        ends = [0, 2**30, 2**30 + 1]
        chunk = pa.ListArray.from_arrays(pa.array(ends, pa.int32()), pa.nulls(ends[-1]))
        table = pa.table({"x": pa.chunked_array([chunk] * 3), "row": range(6)})
        for found, rows in [
            (gpuemit.take(table, [4, 1, 2, 0, 0, 5]), [4, 1, 2, 0, 0, 5]),
            (gpuemit.split(table, [1, 0] * 3, 2)[0], [1, 3, 5, 0, 2, 4]),
        ]:
            self.assertEqual(found["row"].to_pylist(), rows)
            lengths = pc.list_value_length(found["x"]).to_pylist()
            self.assertEqual(lengths, [1 if row % 2 else 2**30 for row in rows])
        # Pages of zeros that nothing touches take none either.
        buffers = [
            None,
            chunk.offsets.buffers()[1],
            pa.py_buffer(np.zeros(ends[-1], np.uint8)),
        ]
        texts = pa.chunked_array([pa.Array.from_buffers(pa.string(), 2, buffers)] * 3)
        self.assertEqual(gpuemit.take(texts, [5, 1]).to_pylist(), ["\0", "\0"])
        self.assertRaisesRegex(OverflowError, "32-bit", gpuemit.take, chunk, [0, 0])

    def test_types_that_pyarrow_has_no_class_for(self):
        # A table of pyarrow's can hold intervals of months, but only the C interface can name them.
        class Months:
            def __arrow_c_array__(self, requested_schema=None):
                schema, array = pa.record_batch(
                    {"x": pa.array([5, 6], pa.int32())}
                ).__arrow_c_array__()
                read = ctypes.pythonapi.PyCapsule_GetPointer
                read.restype, read.argtypes = (
                    ctypes.c_void_p,
                    [ctypes.py_object, ctypes.c_char_p],
                )
                pointers = ctypes.POINTER(ctypes.POINTER(ctypes.c_char_p))
                children = pointers.from_address(read(schema, b"arrow_schema") + 40)
                children[0][0] = b"tiM"
                return schema, array

        table = pa.table(Months())
        twice = pa.concat_tables([table, table])
        self.assertEqual(gpuemit.take(twice, [2, 1]), table)
        empty = pa.Table.from_batches([], table.schema)
        self.assertEqual(gpuemit.compact(empty, []), empty)

    def test_the_example(self):
        example = (
            pathlib.Path(__file__).parents[3] / "examples/python/partition_parquet.py"
        )
        table = pa.table({"fare": [5.0, 30.0, None, 12.5, 40.0], "zone": list("bab/b")})
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            pq.write_table(table, folder / "trips.parquet", row_group_size=2)
            arguments = ["trips.parquet", "fare", "10", "zone", "parts"]
            subprocess.run(
                [sys.executable, example, *arguments], cwd=folder, check=True
            )
            parts = [pq.read_table(path) for path in sorted(folder.glob("parts/*"))]
        self.assertEqual(parts, [table.take([row]) for row in (1, 3, 4)])


if __name__ == "__main__":
    main()
