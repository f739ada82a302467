"""The functions on arrays, against NumPy."""

import collections
import concurrent.futures
import datetime
import gc
import subprocess
import sys
import threading
import tracemalloc
import weakref

import gpuemit
import numpy as np
from test_support import (
    LIBRARIES,
    MUTABLE,
    NUMBERS,
    OnJax,
    OnNumPy,
    OnTorch,
    main,
    on,
    random_array,
    random_length,
    random_mask,
)

CASES = 25


@on(*LIBRARIES)
class Functions:
    def random_rows(self):
        dtype = self.rng.choice([*NUMBERS, "bool", "complex64"])
        row = [(), (), (), (3,), (2, 5), (0,)][self.rng.integers(6)]
        return random_array(self.rng, (random_length(self.rng), *row), dtype)

    def for_random_rows(self, test):
        for case in range(CASES):
            x = self.random_rows()
            with self.subTest(case=case, shape=x.shape, dtype=x.dtype):
                test(x)

    def test_compact(self):
        def test(x):
            mask = random_mask(self.rng, x.shape[: self.rng.integers(1, 3)])
            flags = mask.astype(self.rng.choice(["bool", "int8", "int64", "float32"]))
            self.same(gpuemit.compact(self.put(x), self.put(flags)), x[mask])

        self.for_random_rows(test)

    def test_indices(self):
        def test(x):
            mask = random_mask(self.rng, x.shape)
            self.same(gpuemit.indices(self.put(mask)), np.flatnonzero(mask))

        self.for_random_rows(test)

    def test_split(self):
        def test(x):
            dtype, parts = [("bool", 2), ("uint8", 200), ("int32", 1), ("int64", 5000)][
                self.rng.integers(4)
            ]
            keys = self.rng.integers(parts, size=len(x))
            rows, offsets = gpuemit.split(
                self.put(x), self.put(keys.astype(dtype)), parts
            )
            self.same(rows, x[np.argsort(keys, kind="stable")])
            self.same(offsets, np.searchsorted(np.sort(keys), np.arange(parts + 1)))

        self.for_random_rows(test)

    def test_repeat(self):
        def test(x):
            counts = self.rng.integers(self.rng.choice([1, 2, 4, 17]), size=len(x))
            given = self.put(
                counts.astype(self.rng.choice(["uint8", "int32", "int64"]))
            )
            self.same(gpuemit.repeat(self.put(x), given), np.repeat(x, counts, axis=0))
            self.same(gpuemit.repeat(self.put(x), 2), np.repeat(x, 2, axis=0))

        self.for_random_rows(test)

    def test_take(self):
        def test(x):
            shape = [(random_length(self.rng),), (4, 7), ()][self.rng.integers(3)]
            picks = np.zeros(0, "int64")
            if len(x) > 0:
                picks = self.rng.integers(-len(x), len(x), shape)
            self.same(gpuemit.take(self.put(x), self.put(picks)), x[picks])

        self.for_random_rows(test)

    def test_roll(self):
        def test(x):
            shift = int(self.rng.integers(-100_000, 100_000))
            for axis in (0, -1, None, min(x.ndim - 1, 1)):
                self.same(
                    gpuemit.roll(self.put(x), shift, axis), np.roll(x, shift, axis)
                )

        self.for_random_rows(test)
        self.same(gpuemit.roll(self.put([0, 1, 2]), 3 * 2**70 + 1), [2, 0, 1])

    def test_where(self):
        def test(x):
            y, mask = (
                random_array(self.rng, x.shape, x.dtype),
                random_mask(self.rng, x.shape),
            )
            merged = gpuemit.where(self.put(mask), self.put(x), self.put(y))
            self.same(merged, np.where(mask, x, y))

        self.for_random_rows(test)

    def test_where_broadcasts_and_promotes(self):
        x = np.arange(6, dtype="float32").reshape(2, 3)
        mask, by_row = x % 2 == 0, np.array([[True], [False]])
        row = np.array([0.1, 0.2, 0.3])
        self.same(
            gpuemit.where(self.put(mask), self.put(x), 0.1), np.where(mask, x, 0.1)
        )
        self.same(gpuemit.where(self.put(mask), 7, -1), np.where(mask, 7, -1))
        self.same(
            gpuemit.where(gpuemit.column(self.put(by_row)), self.put(row), self.put(x)),
            np.where(by_row, row, x),
        )

    def test_several_arrays_keep_their_container(self):
        x, y = np.arange(5000, dtype="int16"), self.rng.random((5000, 3))
        counts = self.rng.integers(3, size=5000)
        pair = collections.namedtuple("Pair", "x y")(self.put(x), self.put(y))
        given = self.put(counts)
        for name, call, order in [
            ("compact", lambda d: gpuemit.compact(d, given), np.flatnonzero(counts)),
            ("repeat", lambda d: gpuemit.repeat(d, given), np.repeat(x, counts)),
            ("take", lambda d: gpuemit.take(d, given), counts),
            ("roll", lambda d: gpuemit.roll(d, 7), np.roll(x, 7)),
            (
                "split",
                lambda d: gpuemit.split(d, given, 3)[0],
                counts.argsort(stable=True),
            ),
        ]:
            for data in (pair, tuple(pair), list(pair), pair._asdict()):
                with self.subTest(function=name, container=type(data)):
                    result = call(data)
                    self.assertIs(type(result), type(data))
                    keys = "xy" if isinstance(data, dict) else (0, 1)
                    self.same(result[keys[0]], x[order])
                    self.same(result[keys[1]], y[order])

    def test_more_arrays_than_registrations_are_cached(self):
        for mask in (np.arange(9) % 2 == 0, np.zeros(9, bool), np.zeros(0, bool)):
            arrays = [np.arange(len(mask)) + k for k in range(40)]
            results = gpuemit.compact([self.put(x) for x in arrays], self.put(mask))
            for result, x in zip(results, arrays, strict=True):
                self.same(result, x[mask])

    def test_lists_serve_as_masks_and_indices(self):
        x = self.put([10, 11, 12])
        self.same(gpuemit.compact(x, [True, False, True]), [10, 12])
        self.same(gpuemit.take(x, [2, -3]), [12, 10])
        self.same(gpuemit.take(x, []), np.zeros(0, "int64"))
        self.same(gpuemit.repeat(x, (0, 2, 1)), [11, 11, 12])

    def test_results_outlive_their_inputs_and_trim(self):
        result = gpuemit.compact(self.put(np.arange(4)), self.put([0, 1, 1, 0]))
        gc.collect()
        gpuemit.trim()
        self.same(gpuemit.roll(self.put([7, 8]), 1), [8, 7])
        self.same(result, [1, 2])

    def test_wide_rows(self):
        for shape, dtype in [((5, 3, 224, 224), "float32"), ((5, 65537), "uint8")]:
            x, keys = random_array(self.rng, shape, dtype), np.array([2, 0, 1, 0, 2])
            data, picks = self.put(x), self.put(keys)
            self.same(gpuemit.compact(data, picks), x[keys != 0])
            self.same(gpuemit.compact(data, gpuemit.column(picks) > 2), x[:0])
            self.same(
                gpuemit.split((picks, data), picks, 3)[0][1],
                x[keys.argsort(stable=True)],
            )
            self.same(gpuemit.repeat(data, picks), x.repeat(keys, 0))
            self.same(gpuemit.take(data, self.put([[-1], [2]])), x[[[-1], [2]]])
            self.assertRaises(IndexError, gpuemit.take, data, self.put([5]))
            self.same(gpuemit.roll(data, 2), np.roll(x, 2, 0))
        past_the_limit = self.put(np.zeros((0, 2**30 + 1), "uint8"))
        with self.assertRaisesRegex(ValueError, "past the limit of 1073741824"):
            gpuemit.compact(past_the_limit, self.put(np.zeros(0, bool)))

    def test_bad_input_is_refused(self):
        x, reals, short = self.put(np.arange(4)), self.put(np.ones(4)), self.put([1, 0])
        for error, words, call, *arguments in [
            (
                ValueError,
                r"compact: data: .*\(4,\).*\(2,\).*keep",
                gpuemit.compact,
                x,
                short,
            ),
            (
                ValueError,
                "compact: data: has the shape",
                gpuemit.compact,
                (short, x),
                short,
            ),
            (ValueError, "compact: data: has 0 arrays", gpuemit.compact, (), x),
            (TypeError, "compact: data: must be an array", gpuemit.compact, "text", x),
            (TypeError, "compact: .* no mask", gpuemit.compact, x, None),
            (TypeError, "keep: can read only", gpuemit.indices, self.put([1j])),
            (
                IndexError,
                r"take: indices: .*item 1 is 4",
                gpuemit.take,
                x,
                self.put([0, 4]),
            ),
            (IndexError, "take: indices", gpuemit.take, x, self.put([-5])),
            (TypeError, "take: indices: must be integers", gpuemit.take, x, reals),
            (TypeError, "take: indices: must be integers", gpuemit.take, x, [True]),
            (ValueError, "data: has no dimensions", gpuemit.take, self.put(1), short),
            (ValueError, "split: keys: .*out of range", gpuemit.split, x, x, 3),
            (ValueError, "split: parts: is 0", gpuemit.split, x, x, 0),
            (
                ValueError,
                "repeat: counts: .*negative",
                gpuemit.repeat,
                short,
                self.put([1, -1]),
            ),
            (ValueError, "repeat: counts", gpuemit.repeat, x, -1),
            (ValueError, "repeat: .*2\\^48", gpuemit.repeat, x, 2**47),
            (ValueError, "roll: axis", gpuemit.roll, x, 1, 1),
            (ValueError, "broadcast", gpuemit.where, short, x, x),
            (TypeError, "where: otherwise", gpuemit.where, x, x, None),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call, *arguments)
                self.same(gpuemit.repeat(short, short), [1])

    def test_threads_share_no_results(self):
        def work(seed):
            rng = np.random.default_rng(seed)
            for _ in range(10):
                x, mask = rng.random(20_000), random_mask(rng, 20_000)
                self.same(gpuemit.compact(self.put(x), self.put(mask)), x[mask])

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))


@on(*MUTABLE)
class Memory:
    def test_other_layouts(self):
        x = self.rng.random((300, 300))
        mask, picks = x[:, 0] < 0.5, self.rng.integers(150, size=300)
        data = self.put(x)
        self.same(gpuemit.compact(data.T, self.put(mask)), x.T[mask])
        self.same(gpuemit.compact(data[1:], self.put(mask)[1:]), x[1:][mask[1:]])
        self.same(
            gpuemit.take(data[::2, 1], self.put(picks)[::3]), x[::2, 1][picks[::3]]
        )
        self.same(
            gpuemit.indices(gpuemit.column(data[:, 0]) < 0.5), np.flatnonzero(mask)
        )

    def test_a_result_holds_little_more_than_its_rows(self):
        x = self.put(np.arange(1_000_000))
        for kept in (1_000_000, 10, 500_000, 0, 400_000, 400_100, 1000):
            result = gpuemit.compact(x, gpuemit.column(x) < kept)
            self.same(result, np.arange(kept))
            self.assertLessEqual(self.bytes_held(result), 2 * 8 * kept + 4096 + 512)

    def test_a_short_call_does_not_make_a_long_one_reserve_too_much(self):
        gpuemit.repeat(self.put([1]), 1_000_000)
        self.same(
            gpuemit.repeat(self.put(np.arange(1_000_000)), 1), np.arange(1_000_000)
        )

    def test_inputs_are_read_at_each_call_and_then_let_go(self):
        x = self.put(np.arange(4))
        small = gpuemit.column(x) < 2
        self.same(gpuemit.compact(x, small), [0, 1])
        x[:] = self.put([5, 1, 5, -1])
        self.same(gpuemit.compact(x, small), [1, -1])
        watcher = weakref.ref(x)
        del x, small
        self.assertIsNone(watcher())


class BareDLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@on(OnNumPy)
class Particular:
    def test_types_that_dlpack_lacks(self):
        mask = np.arange(50) % 3 == 0
        for dtype in (
            "datetime64[ms]",
            "S5",
            "U2",
            "i1,f8",
            "complex128",
            "longdouble",
        ):
            x = np.arange(50).astype(dtype)
            with self.subTest(dtype):
                kept = gpuemit.compact(x, mask)
                np.testing.assert_array_equal(kept, x[mask], strict=True)

    def test_awkward_memory(self):
        x, mask = np.arange(50.0), np.arange(50) % 3 == 0
        records = np.zeros(50, "i1,f8")
        records["f1"] = x
        unaligned = np.frombuffer(b"." + x.tobytes(), offset=1)
        for data in (x.astype(">f8"), x[::-1].copy()[::-1], records["f1"], unaligned):
            self.same(gpuemit.compact(data, gpuemit.column(data) > 7), x[8:])
        self.same(gpuemit.compact(np.broadcast_to(2.0, 50), mask), np.full(17, 2.0))

    def test_what_would_be_lost_is_refused(self):
        for data in (np.array([None]), np.ma.array([1], mask=[True])):
            self.assertRaises(TypeError, gpuemit.compact, data, [True])

    def test_a_subclass_that_carries_meaning_is_refused(self):
        class Quantity(np.ndarray):
            def __array_finalize__(self, source):
                self.unit = getattr(source, "unit", "m")

        class Plain(np.ndarray):
            pass

        x = np.arange(2.0)
        with self.assertRaisesRegex(TypeError, "Quantity may mean more"):
            gpuemit.where([True, False], x.view(Quantity), x.view(Quantity))
        self.assertRaises(TypeError, gpuemit.compact, x.view(Quantity), x)
        for kind in (Plain, np.memmap, np.recarray):
            self.same(gpuemit.compact(x.view(kind), x), [1.0])

    def test_strings_of_any_length_and_of_none(self):
        texts = np.array(["a", "b" * 50, None], np.dtypes.StringDType(na_object=None))
        for x in (texts, np.stack([texts, texts[::-1]], 1), np.ndarray(3, "U0")):
            for found, expected in [
                (gpuemit.compact(x, [0, 1, 1]), x[1:]),
                (gpuemit.repeat(x, 2), x[[0, 0, 1, 1, 2, 2]]),
                (gpuemit.roll(x, 1), x[[2, 0, 1]]),
            ]:
                self.assertEqual(
                    (found.dtype, found.tolist()), (x.dtype, expected.tolist())
                )
        self.assertEqual(
            gpuemit.compact(texts, [1, 0, 0], size=2)[0].tolist(), ["a", ""]
        )
        self.assertEqual(
            gpuemit.where([1, 0, 0], texts, texts[::-1]).tolist(), ["a", "b" * 50, "a"]
        )

    def test_dates_and_text_compare_as_in_numpy(self):
        days = gpuemit.column(np.array(["2020-01-01", "NaT", "2020-01-03"], "M8[ns]"))
        second = datetime.date(2020, 1, 2)
        self.same(gpuemit.indices(days > second), [2])
        self.same(gpuemit.indices(~(days > second)), [0, 1])
        self.same(gpuemit.indices(days.isin([datetime.date(2020, 1, 1)])), [0])
        self.same(gpuemit.indices(gpuemit.column(np.array(["a", "b"])) == "b"), [1])
        self.assertRaisesRegex(TypeError, "cannot compare", gpuemit.indices, days > 0)

    def test_a_program_may_end_while_a_daemon_thread_is_in_a_call(self):
        program = """if True:
            import threading, time, gpuemit, numpy
            def work(x):
                while True:
                    gpuemit.compact(x, gpuemit.column(x) > 0)
            for length in (10, 10, 1_000_000):
                threading.Thread(target=work, args=[numpy.ones(length)], daemon=True).start()
            time.sleep(0.1)"""
        for _ in range(3):
            subprocess.run([sys.executable, "-c", program], check=True, timeout=60)

    def test_any_producer_of_dlpack(self):
        x = np.arange(12).reshape(3, 4)
        self.same(gpuemit.take(BareDLPack(x), BareDLPack(np.array([2, 0]))), x[[2, 0]])
        self.same(gpuemit.roll(BareDLPack(x.T), 1), np.roll(x.T, 1, 0))
        self.same(gpuemit.indices(BareDLPack(x[0])), [1, 2, 3])

    def test_contiguous_input_is_not_copied(self):
        x = np.arange(1_000_000)
        x.flags.writeable = False
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        self.same(gpuemit.take(x, [5]), [5])
        self.assertLess(tracemalloc.get_traced_memory()[1], x.nbytes // 10)

    def test_a_result_past_all_memory(self):
        self.assertRaises(MemoryError, gpuemit.repeat, np.zeros((1, 1000)), 2**47)

    def test_the_gil_is_released(self):
        # The body cannot end until this thread has seen it start, and has answered.
        flags = np.zeros(2, "int32")
        body = """atomic_exchange(&flags[0], 1);
                  for (int64_t k = 0; k < 2000000000 && !atomic_add(&flags[1], 0); ++k) {}
                  flags[0] = 2 + flags[1];"""
        kernel = gpuemit.Kernel(body, writes=["flags"])
        thread = threading.Thread(target=kernel, args=[1], kwargs={"flags": flags})
        thread.start()
        while thread.is_alive() and flags[0] == 0:
            thread.join(0.01)
        flags[1] = 1
        thread.join()
        self.assertEqual(flags[0], 3)

    def test_settings(self):
        self.assertIn(gpuemit.__version__, gpuemit.build_info())
        self.assertRaisesRegex(ValueError, "threads", gpuemit.set_threads, -1)
        self.addCleanup(gpuemit.set_threads, 0)
        gpuemit.set_threads(3)
        self.same(gpuemit.indices(np.ones(3_000_000, bool)), np.arange(3_000_000))


@on(OnTorch)
class Tensors:
    def test_gradients_are_not_dropped_in_silence(self):
        x = self.put([1.0, 2.0]).requires_grad_()
        self.assertRaisesRegex(ValueError, "detach", gpuemit.roll, x, 1)
        with self.xp.no_grad():
            self.same(gpuemit.roll(x, 1), [2.0, 1.0])

    def test_tangents_are_not_dropped_in_silence(self):
        forward, x = self.xp.autograd.forward_ad, self.put([1.0, 2.0])
        with forward.dual_level():
            self.assertRaisesRegex(
                ValueError, "tangent", gpuemit.roll, forward.make_dual(x, x), 1
            )
            self.same(gpuemit.roll(x, 1), [2.0, 1.0])

    def test_autograd_sees_a_kernels_writes(self):
        x, weight = self.put([1.0, 2.0]), self.put([3.0, 4.0]).requires_grad_()
        loss = (x * weight).sum()
        gpuemit.Kernel("x[i] = 0;", writes=["x"])(x, x=x)
        self.assertRaisesRegex(RuntimeError, "modified by an inplace", loss.backward)

    def test_lazy_conjugates_and_negations(self):
        x = self.put([1 + 2j, 3 + 4j]).conj()
        self.same(gpuemit.roll(x, 1), [3 - 4j, 1 - 2j])
        self.same(gpuemit.roll(x[:1].imag, 1), [-2.0])

    def test_bfloat16(self):
        x = self.put(np.linspace(0.68, 0.72, 100, dtype="float32")).bfloat16()
        for keep, mask in [
            (gpuemit.column(x) >= 0.7, x >= 0.7),
            (gpuemit.column(x) == 0.7, x == 0.7),
            (gpuemit.column(x) > x[50], x > x[50]),
            (gpuemit.column(x).isin([0.6875, 0.7]), x == 0.6875),
        ]:
            self.assertTrue(0 < mask.sum() < len(x))
            self.assertTrue(self.xp.equal(gpuemit.compact(x, keep), x[mask]))


@on(OnJax)
class JaxArrays:
    def test_indices_have_32_bits_unless_jax_has_more(self):
        with self.xp.enable_x64(False):
            self.same(gpuemit.indices(self.put([False, True])), np.array([1], "int32"))


if __name__ == "__main__":
    main()
