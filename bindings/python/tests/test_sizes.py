"""Results of a given size, which need no wait and can be captured in CUDA graphs."""

import contextlib
import gc

import gpuemit
import numpy as np
import pyarrow as pa
from test_streams import STREAMS
from test_support import (
    DEVICE,
    LIBRARIES,
    OnCuPy,
    OnTorch,
    main,
    on,
    random_array,
    random_length,
    random_mask,
)


def padded(rows, size, value=0):
    result = np.full((size, *rows.shape[1:]), value, rows.dtype)
    result[: len(rows)] = rows[:size]
    return result


@on(*LIBRARIES)
class Sizes:
    def holds(self, made, rows, size, value=0):
        self.same(made[0], padded(rows, size, value))
        self.same(made[1], np.int64(len(rows)))

    def test_results_are_cut_or_padded(self):
        for case in range(25):
            rng, length = self.rng, random_length(self.rng)
            x = random_array(
                rng,
                (length, *[3] * (case % 2)),
                rng.choice(["int8", "float32", "int64"]),
            )
            mask, counts = random_mask(rng, length), rng.integers(3, size=length)
            size = int(rng.choice([0, 1, mask.sum(), mask.sum() + 1, 2 * length]))
            with self.subTest(case=case, length=length, size=size):
                data, keep = self.put(x), self.put(mask)
                self.holds(gpuemit.compact(data, keep, size=size), x[mask], size)
                self.holds(
                    gpuemit.indices(keep, size=size), np.flatnonzero(mask), size, -1
                )
                made = gpuemit.repeat(data, self.put(counts), size=size, fill_value=7)
                self.holds(made, x.repeat(counts, 0), size, 7)

    def test_several_arrays_and_wide_rows(self):
        x, wide = np.arange(4), random_array(self.rng, (4, 70_001), "uint8")
        data = {"x": self.put(x), "wide": self.put(wide)}
        for size in (2, 9):
            for (made, count), rows in [
                (
                    gpuemit.compact(data, gpuemit.column(data["x"]) != 1, size=size),
                    [0, 2, 3],
                ),
                (gpuemit.repeat(data, 2, size=size), x.repeat(2)),
            ]:
                self.holds((made["x"], count), x[rows], size)
                self.holds((made["wide"], count), wide[rows], size)
        # No cut is left for a later call to report.
        self.same(gpuemit.compact(data["x"], data["x"]), x[1:])

    def test_bad_input_is_refused(self):
        x = self.put(np.array([1, 0], "int8"))
        for error, words, data, options in [
            (ValueError, "size: is -1", x, {"size": -1}),
            (TypeError, "integer", x, {"size": 1.5}),
            (OverflowError, "300", x, {"size": 1, "fill_value": 300}),
            (TypeError, "not one item", x, {"size": 1, "fill_value": [1, 2]}),
            (TypeError, "is a table", pa.table({"x": [1, 2]}), {"size": 1}),
        ]:
            with self.subTest(words), self.assertRaisesRegex(error, words):
                gpuemit.compact(data, x, **options)

    def test_a_negative_count_is_not_lost(self):
        x = self.put([1, -1])
        if DEVICE == "cpu" or self.module == "jax":
            return self.assertRaisesRegex(
                ValueError, "negative", gpuemit.repeat, x, x, size=2
            )
        self.same(gpuemit.repeat(x, x, size=2)[1], np.int64(-1))
        self.same(gpuemit.repeat(x, self.put([0, 1])), [-1])
        self.assertRaisesRegex(ValueError, "counts: .*negative", gpuemit.trim)
        gpuemit.trim()


@on(*([OnTorch, OnCuPy] if DEVICE == "cuda" else []))
class Graphs:
    @contextlib.contextmanager
    def capture(self):
        """Sets self.replay."""
        if self.module == "torch":
            graph = self.xp.cuda.CUDAGraph()
            with self.xp.cuda.graph(graph):
                yield
            self.replay = graph.replay
            return
        with self.xp.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            try:
                yield
            finally:
                self.replay = stream.end_capture().launch

    def test_a_call_with_a_size_does_not_wait(self):
        side, x = STREAMS[self.module](), np.arange(100_000)
        with side.current():
            for call in (gpuemit.compact, gpuemit.repeat):
                call(*side.late(x, x % 2), size=9)
                made, count = call(*side.late(x, x % 2), size=9)
                self.assertFalse(side.is_idle())
                self.same(made, x[1:19:2])
                self.same(count, np.int64(50_000))

    def test_a_replay_reads_new_data(self):
        length, size = 50_000, 20_000
        x, counts = (
            self.put(np.zeros(length)),
            self.put(np.zeros(2 * length, "int32"))[::2],
        )
        wide = self.put(np.arange(30_000.0).reshape(3, -1))
        with self.capture():
            keep = (gpuemit.column(x) < 0.3) & ~gpuemit.column(counts).isin([1, 5, 9])
            made = [
                gpuemit.compact(x, keep, size=size),
                gpuemit.indices(keep, size=size),
                gpuemit.repeat(x, counts, size=size),
                gpuemit.repeat(wide, counts[:3], size=4),
            ]
        gpuemit.trim()
        gc.collect()
        for scale in (1, 0.1, 50, 1):
            values = self.rng.random(length) * scale
            numbers = self.rng.integers(3, size=length, dtype="int32") * (scale < 2)
            x[:], counts[:] = self.put(values), self.put(numbers)
            self.same(gpuemit.compact(x, counts), values[numbers != 0])
            self.replay()
            mask = (values < 0.3) & (numbers != 1)
            for (rows, count), expected, value in zip(
                made,
                [
                    values[mask],
                    np.flatnonzero(mask),
                    values.repeat(numbers),
                    self.get(wide).repeat(numbers[:3], 0),
                ],
                [0, -1, 0, 0],
                strict=True,
            ):
                self.same(rows, padded(expected, len(rows), value))
                self.same(count, np.int64(len(expected)))


if __name__ == "__main__":
    main()
