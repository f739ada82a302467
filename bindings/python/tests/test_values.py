"""Conditions, keys and indices on Arrow columns of each type and encoding, against Python."""

import datetime as dt
import operator
import pickle
from decimal import Decimal

import gpuemit
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from gpuemit import column
from test_support import main
from test_tables import TableCase, chunked

EQUALITIES = [operator.eq, operator.ne]
COMPARISONS = [*EQUALITIES, operator.lt, operator.le, operator.ge, operator.gt]
DAY, MOMENT = dt.date(1969, 12, 30), dt.datetime.fromisoformat("1969-12-31T23:59:58")
TOKYO = dt.timezone(dt.timedelta(hours=9))
WORDS = ["", "a", "a\0", "é", "twelve bytes", "thirteen byte", "thirteen byts"]


def decimals(*texts):
    return [Decimal(text) for text in texts]


def steps(first, **step):
    return [first + k * dt.timedelta(**step) for k in range(4)]


# A type, values that it holds, and others to compare them with.
CASES = [
    (pa.bool_(), [False, True], [2]),
    (pa.int8(), [-128, 0, 7], [300, 0.5, Decimal("-0.5")]),
    (pa.uint64(), [0, 500, 2**64 - 1], [-1, Decimal(2**64 - 2)]),
    (pa.float16(), [-0.5, 0.0, 3.0], [0.25]),
    (pa.float64(), [-np.inf, 0.1, 1e300], [0]),
    (
        pa.decimal32(9, 2),
        decimals("-1.50", "0", "1.50"),
        [100, *decimals("1.499", "-1.501")],
    ),
    (pa.decimal64(18, -2), decimals("-1e2", "3e2"), [300, 299, Decimal("inf")]),
    (
        pa.decimal128(38, 0),
        [Decimal(sign * (2**64 + k)) for sign in (-1, 1) for k in (-1, 0, 1)],
        [0, 2**127, -(2**127) - 1, Decimal(f"-{2**64}.5")],
    ),
    (
        pa.decimal256(76, 40),
        decimals("-1e35", "-1e-40", "1e-40", "1e-10", "1e35"),
        decimals("1e-41", "-1e-41", "1e999999", "-1e999999", "0"),
    ),
    (pa.date32(), steps(DAY, days=1), [dt.date.max]),
    (pa.date64(), steps(DAY, days=1), [dt.date.min]),
    (pa.timestamp("s"), steps(MOMENT, seconds=1), steps(MOMENT, seconds=0.7)),
    (pa.timestamp("ns"), steps(MOMENT, seconds=1), [MOMENT.replace(year=9999)]),
    (
        pa.timestamp("ms", "UTC"),
        steps(MOMENT.replace(tzinfo=dt.UTC), hours=-4.5),
        [MOMENT.replace(tzinfo=TOKYO)],
    ),
    (pa.time32("s"), [dt.time(0), dt.time(12, 30)], [dt.time(12, 30, 0, 1)]),
    (pa.duration("us"), steps(dt.timedelta(-1), hours=12), [dt.timedelta.max]),
    *(
        (kind, WORDS, ["b"])
        for kind in (pa.string(), pa.large_string(), pa.string_view())
    ),
    (pa.binary_view(), [word.encode() for word in WORDS], [b"\xff"]),
    (pa.binary(2), [b"ab", b"a\0"], [b"a"]),
]


class Values(TableCase):
    def encodings(self, kind, values):
        """Each gives a column with nulls, from an offset, and its rows."""
        values = [*values, None]
        codes = self.rng.integers(len(values), size=43)
        rows = [values[code] for code in codes]
        yield pa.array(rows, kind)[3:], rows[3:]
        gaps = self.rng.random(43) < 0.2
        coded = pa.DictionaryArray.from_arrays(
            pa.array(codes, pa.int8(), mask=gaps), pa.array([None, *values], kind)[1:]
        )
        yield (
            coded[3:],
            [None if gap else row for gap, row in zip(gaps, rows, strict=True)][3:],
        )
        runs = pa.RunEndEncodedArray.from_arrays(
            np.arange(2, 88, 2), pa.array(rows, kind)
        )
        yield runs[3:43], [row for row in rows for _ in "12"][3:43]

    def keeps(self, data, keep, passes):
        """`passes` has None for each null."""
        for condition, wanted in ((keep, True), (~keep, False)):
            found = pa.table(gpuemit.compact(data, condition))["row"].to_pylist()
            self.assertEqual(
                found, [k for k, each in enumerate(passes) if each is wanted]
            )

    def table(self, **columns):
        rows = np.arange(len(next(iter(columns.values()))))
        return self.put(pa.table({"row": chunked(self.rng, pa.array(rows)), **columns}))

    def test_every_type_compares_by_value(self):
        for kind, values, others in CASES:
            tests = EQUALITIES if isinstance(values[0], str | bytes) else COMPARISONS
            for array, rows in self.encodings(kind, values):
                data = self.table(x=array)
                for value in values + others:
                    for by in self.rng.choice(tests, 2, replace=False):
                        with self.subTest(type=array.type, value=value, by=by.__name__):
                            passes = [None if x is None else by(x, value) for x in rows]
                            self.keeps(data, by(column("x"), value), passes)
                members = values[::2] + others
                with self.subTest(type=array.type, members=members):
                    passes = [None if x is None else x in members for x in rows]
                    self.keeps(data, column("x").isin(members), passes)
                    self.keeps(data, column(array).isin(members), passes)
                    passes = [x is None or x in members for x in rows]
                    self.keeps(data, column("x").isin([None, *members]), passes)

    def test_two_columns_compare_by_value(self):
        for kind, values, _ in CASES:
            tests = EQUALITIES if isinstance(values[0], str | bytes) else COMPARISONS
            columns = list(self.encodings(kind, values))
            for (left, xs), (right, ys) in zip(
                columns, columns[1:] + columns[:1], strict=True
            ):
                data, by = self.table(x=left, y=right), self.rng.choice(tests)
                with self.subTest(left=left.type, right=right.type, by=by.__name__):
                    passes = [
                        None if None in pair else by(*pair)
                        for pair in zip(xs, ys, strict=True)
                    ]
                    self.keeps(data, by(column("x"), column("y")), passes)

    def test_a_float_stands_for_its_shortest_decimal(self):
        data = self.table(
            x=pa.array(decimals("0.10", "19.99", "20"), pa.decimal128(9, 2))
        )
        self.keeps(data, column("x") >= 0.1, [True, True, True])
        self.keeps(data, column("x") <= 19.99, [True, True, False])

    def test_nanoseconds_and_numpy_times(self):
        data = self.table(x=pa.array([1, 2, None], pa.timestamp("ns")))
        self.keeps(data, column("x") > np.datetime64(1, "ns"), [False, True, None])
        self.keeps(data, column("x") >= np.datetime64("1970"), [True, True, None])
        self.keeps(data, column("x") != np.datetime64("NaT", "s"), [True, True, None])
        self.keeps(data, column("x") > dt.date(1970, 1, 1), [True, True, None])

    def test_sets_find_nan_and_null_as_pyarrow_does(self):
        x = pa.array([0.5, None, np.nan, 4])
        for values in ([np.nan], [4, None], pa.array([None, 0.5]), []):
            expected = pc.is_in(x, pa.array(values, pa.float64())).to_pylist()
            for source in (x, x.dictionary_encode()):
                found = gpuemit.indices(column(source).isin(values))
                self.assertEqual(found.tolist(), np.flatnonzero(expected).tolist())

    def test_a_mask_of_runs(self):
        mask = pc.run_end_encode(pa.array([True, True, None, False, True]))
        self.keeps(self.table(x=mask), column("x"), mask.to_pylist())

    def test_a_dictionary_gives_its_codes_as_keys_alone(self):
        table = pa.table(
            {"x": pa.array([2, 0, 2]).dictionary_encode(), "y": list("abc")}
        )
        self.same(gpuemit.take(self.put(table), "x"), table.take([2, 0, 2]))
        self.same(gpuemit.repeat(self.put(table), "x"), table.take([0, 0, 2, 2]))
        self.same(gpuemit.split(self.put(table), "x", 2)[0], table.take([0, 2, 1]))

    def test_conditions_and_tables_pickle(self):
        table = pa.table({"a": [1, 2, None, 4], "s": list("wxyz")}, metadata={"k": "v"})
        data = gpuemit.Table(self.put(pa.concat_tables([table[:1], table[1:]])))
        keep = ~(column("a") < 2) & column(table["s"]).isin(["x", "y"]) | np.eye(4)[0]
        data, keep = pickle.loads(pickle.dumps((data, keep)))
        self.assertEqual(data.device, gpuemit.Table(self.put(table)).device)
        self.assertTrue(pa.table(gpuemit.compact(data, keep)).equals(table[:2], True))

    def test_what_has_no_such_value_is_refused(self):
        data = self.table(
            day=[DAY],
            naive=[MOMENT],
            seconds=pa.array([MOMENT], pa.timestamp("s")),
            text=["1"],
            cents=pa.array([Decimal(1)], pa.decimal64(9, 2)),
            mills=pa.array([Decimal(1)], pa.decimal64(9, 3)),
            items=[[1]],
        )
        for error, words, keep in [
            (TypeError, "with a date, not 0", column("day") > 0),
            (TypeError, "no time zone", column("naive") > MOMENT.replace(tzinfo=TOKYO)),
            (ValueError, "scale and unit", column("naive") > column("seconds")),
            (ValueError, "scale and unit", column("cents") > column("mills")),
            (TypeError, "one type", column("cents") > column("row")),
            (TypeError, "cannot compare text", column("text") == 1),
            (TypeError, "cannot compare text", column("text")),
            (TypeError, "only ==", column("text") < "2"),
            (TypeError, "cannot compare int64", column("row") == "1"),
            (
                TypeError,
                "cannot compare int64",
                column("row") == np.timedelta64(0, "s"),
            ),
            (TypeError, "cannot test", column("items") == 1),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, gpuemit.compact, data, keep)
        self.assertRaisesRegex(TypeError, "integers", gpuemit.take, data, "cents")


if __name__ == "__main__":
    main()
