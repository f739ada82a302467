"""Run-time kernels. Every library runs the same few, as each takes a compile."""

import gpuemit
import numpy as np
from gpuemit import Kernel, Output
from test_support import LIBRARIES, MUTABLE, OnJax, main, on

COPIES = Kernel(
    """for (int k = 0; k < counts[i]; ++k) copies.emit(twice(points[i][0]), points[i][1]);
       if (points[i][0] < limit) near.emit(i);""",
    {
        "copies": Output(np.float32, width=2, offsets="starts"),
        "near": Output("int64", most_per_item=1),
    },
    definitions="float twice(float x) { return 2 * x; }",
)

VISIT = Kernel(
    "if (atomic_exchange(&seen[x[i]], 1) == 0) first.emit(x[i]);",
    {"first": Output("int32", most_per_item=1)},
    writes=["seen"],
    ordered=False,
)


RANKS = Kernel(
    "ranks.emit(k);", {"ranks": Output("int32", most_per_item=1)}, count="n[i]"
)

ODD_RANKS = Kernel(
    "atomic_add(&runs[i], 1); if (k % 2 == 1) ranks.emit(k);",
    {"ranks": Output("int32", most_per_item=1, offsets="starts")},
    count="n[i]",
    writes=["runs"],
)


@on(*LIBRARIES)
class Kernels:
    def test_a_count_gives_a_run_for_each_result(self):
        made = RANKS(3, n=self.put(np.int32([2, 0, 5000])))
        self.same(made["ranks"], np.int32([0, 1, *range(5000)]))

    def test_outputs_of_any_size(self):
        for items, most in [(1000, 2), (1000, 40), (0, 2), (30_000, 1), (5000, 4)]:
            points = self.rng.random((items, 2), "float32")
            counts, limit = self.rng.integers(most, size=items), self.rng.random()
            with self.subTest(items=items, most=most):
                given = self.put(points)
                made = COPIES(given, points=given, counts=self.put(counts), limit=limit)
                self.assertEqual(list(made), ["copies", "near", "starts"])
                self.same(
                    made["copies"], (points * np.float32([2, 1])).repeat(counts, 0)
                )
                self.same(
                    made["starts"], np.cumulative_sum(counts, include_initial=True)
                )
                self.same(
                    made["near"], np.flatnonzero(points[:, 0] < np.float64(limit))
                )

    def test_a_compile_error_names_the_line(self):
        with self.assertRaisesRegex(
            ValueError, r"(?s)gpuemit.Kernel: .*body.*2.*unknown"
        ):
            Kernel("\nunknown = x[i];")(1, x=self.put([1]))

    def test_bad_arguments_are_refused(self):
        x = self.put([1])
        for error, words, call in [
            (TypeError, "seen: is missing", lambda: VISIT(1, x=x)),
            (TypeError, "x: must be an array", lambda: COPIES(1, x="text")),
            (TypeError, "x: must hold", lambda: COPIES(1, x=self.put([1j]))),
            (TypeError, "near: is also", lambda: COPIES(1, near=x)),
            (ValueError, "items: is -1", lambda: COPIES(-1, x=x)),
            (ValueError, "seen: must be a contiguous", lambda: VISIT(1, x=x, seen=0)),
            (
                TypeError,
                "cannot emit complex64",
                lambda: Kernel("", {"y": "complex64"}),
            ),
            (
                ValueError,
                "most_per_item",
                lambda: Kernel("", {"y": "i4"}, writes=["x"]),
            ),
            (ValueError, "null character", lambda: Kernel("\0")),
        ]:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call)


@on(*MUTABLE)
class Writes:
    def test_a_body_that_writes_runs_once_for_each_result(self):
        runs = self.put(np.int32([0, 0, 0]))
        made = ODD_RANKS(3, n=self.put(np.int32([2, 0, 5000])), runs=runs)
        self.same(made["ranks"], np.int32([1, *range(1, 5000, 2)]))
        self.same(made["starts"], np.int64([0, 1, 1, 2501]))
        self.same(runs, np.int32([2, 0, 5000]))

    def test_a_body_that_writes_runs_once(self):
        # The second run makes far more than the first would lead one to expect.
        for distinct in (3, 20_000):
            x = self.rng.integers(distinct, size=50_000, dtype="int32")
            seen = self.put(np.zeros(20_000, "int32"))
            first = self.get(VISIT(len(x), x=self.put(x), seen=seen)["first"])
            np.testing.assert_array_equal(np.sort(first), np.unique(x))
            self.same(seen, np.isin(np.arange(20_000), x).astype("int32"))
        gpuemit.trim()
        self.same(VISIT(len(x), x=self.put(x), seen=seen)["first"], x[:0])

    def test_a_stray_index_touches_nothing(self):
        memory = self.put(np.zeros(8, "int32"))
        for stray in (4, -1, 2**31 - 1):
            x = self.put(np.array([stray], "int32"))
            self.assertRaisesRegex(
                IndexError, "indexes seen", VISIT, 1, x=x, seen=memory[2:6]
            )
        self.same(memory[:2], np.zeros(2, "int32"))
        self.same(memory[6:], np.zeros(2, "int32"))
        x, seen = self.put(np.array([3], "int32")), self.put(np.zeros(4, "int32"))
        self.assertRaisesRegex(IndexError, "indexes x", VISIT, 2, x=x, seen=seen)
        seen[:] = 0
        self.same(VISIT(1, x=x, seen=seen)["first"], np.array([3], "int32"))

    def test_a_copy_is_never_what_is_written(self):
        seen = self.put(np.zeros(4, "int32"))
        self.assertRaisesRegex(ValueError, "seen", VISIT, 1, x=seen[:1], seen=seen[::2])


@on(OnJax)
class Immutable:
    def test_it_is_not_written(self):
        x = self.put(np.zeros(1, "int32"))
        self.assertRaisesRegex(ValueError, "seen", VISIT, 1, x=x, seen=x)


if __name__ == "__main__":
    main()
