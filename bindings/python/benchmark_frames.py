#!/usr/bin/env python3
"""Times gpuemit on a pandas frame of 8 float columns beside pandas, on one thread.

The two take turns, each time is the least of its runs, and the results are compared.
"""

import argparse
import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import gpuemit
import numpy as np

pd: Any = importlib.import_module("pandas")

PARTS = 200
Work = Callable[[], Any]


def cases(rows: int) -> Iterator[tuple[str, Work, Work]]:
    random = np.random.default_rng(1)
    frame = pd.DataFrame({name: random.random(rows) for name in "abcdefgh"})
    mask, rare = frame["a"] < 0.5, frame["a"] < 0.01
    picks, keys = (
        random.integers(rows, size=rows // 2),
        random.integers(PARTS, size=rows),
    )
    yield (
        "compact, half kept",
        lambda: gpuemit.compact(frame, mask),
        lambda: frame[mask],
    )
    yield "compact, 1% kept", lambda: gpuemit.compact(frame, rare), lambda: frame[rare]
    yield (
        "compact, a < 0.5",
        lambda: gpuemit.compact(frame, gpuemit.column("a") < 0.5),
        lambda: frame[frame["a"] < 0.5],
    )
    yield "take, half", lambda: gpuemit.take(frame, picks), lambda: frame.take(picks)
    yield (
        f"split, {PARTS} parts",
        lambda: gpuemit.split(frame, keys, PARTS)[0],
        # NumPy's stable sort of bytes is a radix sort.
        lambda: frame.take(keys.astype(np.uint8).argsort(stable=True)),
    )


def microseconds(ours: Work, theirs: Work, seconds: float) -> tuple[float, float]:
    times: tuple[list[float], list[float]] = [], []
    end = time.perf_counter() + seconds
    while len(times[0]) < 3 or time.perf_counter() < end:
        for work, own in zip((ours, theirs), times, strict=True):
            start = time.perf_counter()
            work()
            own.append(time.perf_counter() - start)
    return 1e6 * min(times[0]), 1e6 * min(times[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[10**3, 10**5, 5 * 10**6])
    parser.add_argument("--seconds", type=float, default=0.3, help="for a case (0.3)")
    given = parser.parse_args()
    gpuemit.set_threads(1)
    print(f"{gpuemit.build_info()}\nMicroseconds, with pandas {pd.__version__}")
    print(f"{'':20}{'rows':>9}{'gpuemit':>10}{'pandas':>10}  speed-up")
    for rows in given.rows:
        for name, ours, theirs in cases(rows):
            if not ours().equals(theirs()):
                raise SystemExit(f"{name}: the result differs from pandas'")
            own, peer = microseconds(ours, theirs, given.seconds)
            print(
                f"{name:20}{rows:9}{own:10.0f}{peer:10.0f}{peer / own:9.2f}", flush=True
            )


if __name__ == "__main__":
    main()
