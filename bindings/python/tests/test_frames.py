"""Frames and series of pandas and Polars, against those libraries' own results."""

import datetime
import decimal
import importlib
import operator
import pickle
import unittest

import gpuemit
import numpy as np
import pyarrow as pa
from gpuemit import column
from test_support import NUMBERS, main, needs, random_mask

COMPARISONS = [getattr(operator, name) for name in ("lt", "le", "eq", "ne", "ge", "gt")]
DAY = datetime.date(2020, 1, 1)


def with_gaps(rng, values):
    return [None if rng.random() < 0.25 else value for value in values]


def pandas_columns(pd, rng, rows):
    k = rng.integers(5, size=rows)
    ints, words = with_gaps(rng, k.tolist()), with_gaps(rng, [f"w{n}" for n in k])
    reals = np.where(rng.random(rows) < 0.25, np.nan, k / 2)
    times = pd.to_datetime(pd.array(ints, "Int64"), unit="D")
    return {
        **{name: k.astype(name) for name in [*NUMBERS, "bool", "longdouble"]},
        "complex": k * 1j,
        "reals": reals,
        "Int64": pd.array(with_gaps(rng, (2**60 + k).tolist()), "Int64"),
        "Int8": pd.array(ints, "Int8"),
        "Float32": pd.array(reals, "Float32"),
        "boolean": pd.array(with_gaps(rng, (k > 2).tolist()), "boolean"),
        "str": pd.array(words, "str"),
        "string": pd.array(words, "string"),
        "arrow": pd.array(ints, "int32[pyarrow]"),
        "lists": pd.array(
            with_gaps(rng, [[1] * n for n in k]), pd.ArrowDtype(pa.list_(pa.int8()))
        ),
        "times": times,
        "zoned": times.tz_localize("Asia/Tokyo"),
        "durations": pd.to_timedelta(k, "s"),
        "periods": times.to_period("D"),
        "intervals": pd.arrays.IntervalArray.from_arrays(k, k + 1),
        "category": pd.Categorical(words, ["w4", "w3", "w2", "w1", "w0"], ordered=True),
        "months": pd.Categorical(pd.period_range("2020", periods=5, freq="M")[k]),
        "cut": pd.cut(reals, [-1, 1, 3]),
        "sparse": pd.arrays.SparseArray(reals),
        "dicts": pd.Series([{f"k{n}": n} for n in k], dtype=object).to_numpy(),
        "mixed": pd.Series([("seven", 7, None)[n % 3] for n in k], dtype=object),
    }


def pandas_indexes(pd, rng, rows):
    k = rng.integers(50, size=rows)
    return [
        pd.RangeIndex(rows),
        pd.RangeIndex(7, 7 - 3 * rows, -3, name="falling"),
        pd.Index(k),
        pd.Index(k / 2),
        pd.Index([f"r{n}" for n in range(rows)], name="label"),
        pd.Index(
            [(n, "x") if n % 2 else None for n in k], dtype=object, tupleize_cols=False
        ),
        pd.Index(pd.array(with_gaps(rng, k.tolist()), "Int16")),
        pd.date_range("2020", periods=rows, tz="UTC"),
        pd.timedelta_range(0, periods=rows),
        pd.period_range("2020", periods=rows, freq="M"),
        pd.interval_range(0, periods=rows),
        pd.CategoricalIndex(k),
        pd.MultiIndex.from_arrays([k, k.astype(str)], names=["a", None]),
    ]


@needs("pandas")
class Pandas(unittest.TestCase):
    def setUp(self):
        self.pd, self.rng = importlib.import_module("pandas"), np.random.default_rng(30)

    def same(self, found, expected):
        self.assertIs(type(found), type(expected))
        self.assertEqual((found.attrs, found.flags), (expected.attrs, expected.flags))
        testing = self.pd.testing
        equal = (
            testing.assert_frame_equal
            if found.ndim == 2
            else testing.assert_series_equal
        )
        equal(found, expected, check_exact=True)

    def random_data(self, case):
        pd, rng = self.pd, self.rng
        rows = int(rng.choice([0, 1, 2, 40, 300]))
        whole = pd.DataFrame(pandas_columns(pd, rng, 2 * rows))
        names = rng.choice(whole.columns, rng.integers(9))
        data = [
            whole.iloc[:rows],
            whole[names].iloc[rows:],
            whole[names].copy().iloc[::2],
            whole[rng.choice(whole.columns)].iloc[::-2],
            whole[rng.choice(whole.columns)].iloc[rows:],
            pd.DataFrame(rng.random((rows, 5)), copy=False),
            pd.DataFrame(rng.random((3, 2 * rows)).T, copy=False).iloc[rows:],
        ][case % 7]
        indexes = pandas_indexes(pd, rng, rows)
        data = data.set_axis(indexes[case % len(indexes)])
        data.attrs = {"case": case}
        return data

    def test_random_frames(self):
        for case in range(91):
            data, rng = self.random_data(case), self.rng
            rows = len(data)
            with self.subTest(case=case, rows=rows, index=type(data.index)):
                mask = random_mask(rng, rows)
                kept = data[mask] if mask.all() else data.take(np.flatnonzero(mask))
                self.same(gpuemit.compact(data, mask), kept)
                picks = rng.integers(-rows, max(rows, 1), size=2 * rows)
                self.same(gpuemit.take(data, picks), data.take(picks))
                keys = rng.integers(4, size=rows)
                grouped, offsets = gpuemit.split(data, keys, 4)
                self.same(grouped, data.take(keys.argsort(stable=True)))
                np.testing.assert_array_equal(
                    np.diff(offsets), np.bincount(keys, minlength=4)
                )
                self.same(
                    gpuemit.repeat(data, keys), data.take(np.arange(rows).repeat(keys))
                )
                self.same(gpuemit.roll(data, 3), data.take(np.roll(np.arange(rows), 3)))

    def test_conditions_follow_pandas(self):
        pd = self.pd
        frame = pd.DataFrame(pandas_columns(pd, self.rng, 60))
        values = dict.fromkeys(
            ["int8", "reals", "Int8", "Float32", "arrow", "sparse"], 1
        )
        values |= dict.fromkeys(["str", "string", "category"], "w2")
        values |= {"times": pd.Timestamp("1970-01-03"), "durations": pd.Timedelta("2s")}
        values |= {"periods": pd.Period("1970-01-03"), "float32": 0.7}
        forms = [
            *(lambda x, v, _, by=by: by(x, v) for by in COMPARISONS),
            lambda x, v, _: ~(x < v),
            lambda x, v, _: ~x.isin([v]),
            lambda x, v, y: ~((x >= v) & (y != 2)),
            lambda x, v, y: (x == v) | ~(y > 1),
        ]
        for name, value in values.items():
            for number, form in enumerate(forms[: 8 if name == "sparse" else None]):
                with self.subTest(name, form=number):
                    expected = frame[form(frame[name], value, frame["Int8"])]
                    for read in (column, lambda each: column(frame[each])):
                        keep = form(read(name), value, read("Int8"))
                        self.assertEqual(
                            list(gpuemit.compact(frame, keep).index),
                            list(expected.index),
                        )
        for keep, mask in [
            (column("reals") < column("Int8"), frame["reals"] < frame["Int8"]),
            (column("reals").isin([np.nan]), frame["reals"].isna()),
            (column("Float32").isfinite(), frame["Float32"].notna()),
            (~column("boolean"), ~frame["boolean"]),
            (
                frame["boolean"] & (column("int8") > 3),
                frame["boolean"] & (frame["int8"] > 3),
            ),
        ]:
            self.same(gpuemit.compact(frame, keep), frame[mask])

    def test_nan_differs_from_a_number(self):
        x = self.pd.Series([1, np.nan, 3])
        self.same(gpuemit.compact(x, column(x) != 1), x.iloc[1:])

    def test_the_labels_of_a_grouping_stay(self):
        frame = self.pd.DataFrame({"city": ["Lima", "Oslo", "Oslo"], "n": [1, 2, 3]})
        kept = gpuemit.compact(frame.groupby("city").sum(), column("n") > 1)
        self.assertEqual(kept.to_dict(), {"n": {"Oslo": 5}})

    def test_masks_and_keys_align_by_label(self):
        x = self.pd.Series([10, 20, 30], name="x")
        mask = (x > 25).iloc[::-1]
        for keep in (mask, column(x.iloc[::-1]) > 25):
            self.same(gpuemit.compact(x, keep), x.iloc[2:])
        self.same(gpuemit.split(x, ~mask, 2)[0], x.take([2, 0, 1]))
        self.same(gpuemit.repeat(x, mask.astype(int)), x.repeat(mask.astype(int)))
        self.assertRaisesRegex(ValueError, "aligned", gpuemit.compact, x, mask.iloc[1:])

    def test_columns_serve_by_name(self):
        pd = self.pd
        frame = pd.DataFrame(
            {"n": pd.array([2, 0, 1], "Int8"), "bin": pd.cut([5, 1, 5], 2)}
        )
        self.same(gpuemit.take(frame, "n"), frame.take([2, 0, 1]))
        self.same(gpuemit.repeat(frame, "n"), frame.take([0, 0, 2]))
        self.same(gpuemit.split(frame, "bin", 2)[0], frame.take([1, 0, 2]))

    def test_a_result_shares_no_memory_and_can_change(self):
        frame = self.pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]})
        kept = gpuemit.compact(frame, [True, True])
        kept.iloc[0, 0] = 9
        kept.columns.name = "changed"
        kept["c"] = 1
        picks = np.array([1, 1, 0])
        taken = gpuemit.take(frame, picks)
        picks[:] = 0
        self.assertEqual(list(taken.index), [1, 1, 0])
        self.assertEqual(
            (frame.iloc[0, 0], frame.columns.name, frame.shape), (1, None, (2, 2))
        )

    def test_more_columns_than_one_call_takes(self):
        frame = self.pd.DataFrame(self.rng.random((1100, 4)).T, copy=False)
        self.same(gpuemit.compact(frame, [1, 0, 0, 1]), frame.take([0, 3]))

    def test_bad_input_is_refused(self):
        pd = self.pd
        frame = pd.DataFrame(
            {"x": pd.array([0, None], "Int8"), "c": pd.Categorical(["a", None])}
        )
        twice = pd.concat([frame, frame], axis="columns")
        for error, words, call, *arguments in [
            (KeyError, 'no column named "y"', gpuemit.compact, frame, column("y")),
            (ValueError, "several columns", gpuemit.compact, twice, column("x")),
            (ValueError, r"keep: .*\(3,\).* 2 rows", gpuemit.compact, frame, [1, 0, 1]),
            (IndexError, "take: indices", gpuemit.take, frame, [2]),
            (IndexError, "take: indices", gpuemit.take, frame, np.array([2**64 - 1])),
            (TypeError, "must be integers", gpuemit.take, frame, [0.5]),
            (ValueError, "one dimension", gpuemit.take, frame, [[0]]),
            (ValueError, "indices: .*has nulls", gpuemit.take, frame, "x"),
            (ValueError, "keys: has nulls", gpuemit.split, frame, "c", 2),
            (ValueError, "counts: .*has nulls", gpuemit.repeat, frame, "x"),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call, *arguments)


def polars_columns(pl, rng, rows):
    k = rng.integers(5, size=rows).tolist()
    integers = [
        getattr(pl, f"{u}Int{bits}") for u in ("", "U") for bits in (8, 16, 32, 64, 128)
    ]
    makers = [
        *((dtype, int) for dtype in integers),
        *(
            (dtype, lambda n: n / 2 or np.nan)
            for dtype in (pl.Float16, pl.Float32, pl.Float64)
        ),
        (pl.Boolean, bool),
        (pl.String, lambda n: "word" * n),
        (pl.Binary, bytes),
        (pl.Decimal(20, 2), lambda n: decimal.Decimal(n) / 4),
        (pl.Date, lambda n: DAY + datetime.timedelta(n)),
        (pl.Datetime("ns", "Asia/Tokyo"), int),
        (pl.Duration("ms"), int),
        (pl.Time, datetime.time),
        (pl.Categorical, str),
        (pl.Enum(list("43210")), str),
        (pl.List(pl.String), lambda n: ["a"] * n),
        (pl.List(pl.Categorical), lambda n: [str(n)] * n),
        (pl.Array(pl.Int128, 2), lambda n: [n, 2**100]),
        (pl.Struct({"a": pl.Int8, "b": pl.String}), lambda n: {"a": n, "b": None}),
        (pl.Null, lambda _: None),
        (pl.Object, complex),
    ]
    return [
        pl.Series(str(dtype), with_gaps(rng, map(make, k)), dtype)
        for dtype, make in makers
    ]


@needs("polars")
class Polars(unittest.TestCase):
    def setUp(self):
        self.pl, self.rng = importlib.import_module("polars"), np.random.default_rng(30)

    def same(self, found, expected):
        self.assertIs(type(found), type(expected))
        if isinstance(found, self.pl.Series):
            found, expected = found.to_frame(), expected.to_frame()
        self.assertEqual(found.schema, expected.schema)
        for ours, theirs in zip(found, expected, strict=True):
            if ours.dtype == self.pl.Object:
                self.assertEqual(ours.to_list(), theirs.to_list())
            else:
                self.assertTrue(ours.equals(theirs), f"{ours}\nis not\n{theirs}")

    def test_random_frames(self):
        pl, rng = self.pl, self.rng
        for case in range(60):
            rows = int(rng.choice([0, 1, 2, 40, 300]))
            columns = polars_columns(pl, rng, rows + 3)
            count = len(columns) if case < 4 else rng.integers(1, 5)
            chosen = rng.choice(len(columns), count, replace=False)
            data = pl.DataFrame([columns[k] for k in chosen])[3:]
            if case % 2:
                data = pl.concat([data[rows // 3 :], data[: rows // 3]], rechunk=False)
            if case % 5 == 4:
                data = data.to_series().alias(rng.choice(["", "x"]))
            with self.subTest(
                case=case, rows=rows, columns=[columns[k].name for k in chosen]
            ):
                mask = pl.Series(
                    with_gaps(rng, random_mask(rng, rows).tolist()), dtype=pl.Boolean
                )
                self.same(gpuemit.compact(data, mask), data.filter(mask))
                picks = rng.integers(-rows, max(rows, 1), size=2 * rows)
                self.same(gpuemit.take(data, picks), data[picks])
                some = pl.Series(with_gaps(rng, picks.tolist()), dtype=pl.Int64)
                self.same(gpuemit.take(data, some), data.gather(some))
                keys = rng.integers(4, size=rows)
                self.same(
                    gpuemit.split(data, keys, 4)[0], data[keys.argsort(stable=True)]
                )
                self.same(
                    gpuemit.repeat(data, keys), data[np.arange(rows).repeat(keys)]
                )

    def test_conditions_follow_polars(self):
        pl = self.pl
        frame = pl.DataFrame(polars_columns(pl, self.rng, 60))
        frame = frame.rename(
            {
                each: each.partition("(")[0]
                for each in frame.columns
                if each[:2] in "De En"
            }
        )
        values = dict.fromkeys(["Int8", "UInt64", "Int128", "UInt128"], 2)
        values |= {"Float32": 1.0, "Float64": np.nan, "String": "word", "Enum": "2"}
        values |= {"Decimal": decimal.Decimal("0.5"), "Date": DAY, "Categorical": "2"}
        forms = [
            *(lambda x, v, _, by=by: by(x, v) for by in COMPARISONS),
            lambda x, v, _: (
                ~(x.isin([v]) if isinstance(x, gpuemit.Column) else x.is_in([v]))
            ),
            lambda x, v, y: ~((x >= v) & (y != 2)),
        ]
        for name, value in values.items():
            for number, form in enumerate(forms):
                with self.subTest(name, form=number):
                    self.same(
                        gpuemit.compact(
                            frame, form(column(name), value, column("Int16"))
                        ),
                        frame.filter(form(frame[name], value, frame["Int16"])),
                    )
        self.same(
            gpuemit.compact(frame, column("Float32") >= column("Float64")),
            frame.filter(frame["Float32"] >= frame["Float64"]),
        )

    def test_objects_stay_themselves(self):
        things = [object(), object()]
        kept = gpuemit.compact(self.pl.Series(things, dtype=self.pl.Object), [0, 1])
        self.assertIs(kept.item(), things[1])
        self.assertRaisesRegex(TypeError, "objects", gpuemit.Table, kept.to_frame())

    def test_a_condition_on_a_series_pickles(self):
        keep = pickle.loads(pickle.dumps(column(self.pl.Series([1, None, 3])) > 1))
        self.assertEqual(gpuemit.indices(keep).tolist(), [2])


if __name__ == "__main__":
    main()
