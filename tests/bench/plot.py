#!/usr/bin/env python3
"""Redraws the manual's plots from a CSV of `gpuemit_bench gpu wide --csv FILE`."""

import argparse
import csv
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"
OURS = "gpuemit"
LIMIT = "limit"
TESTS = {"bits": "bit mask", "bytes": "byte mask", "compare": "comparison"}
ITEM_SIZES = (1, 2, 4, 8)
LABELS = {
    LIMIT: "least traffic at the copy rate",
    "count+pack": "count, scan and pack by hand",
}
# A random case is of the first kind whose pattern begins its name, after the number.
KINDS = {
    "compaction, partition, indices": "compact|in-place|partition|indices",
    "conditional writes, moves, axes": "where|move|axes",
    "repeat, expand, slots": "repeat|expand|slots",
    "split": "split",
    "gather, scatter": "gather|scatter",
    "ranges, segments, tables": "ranges|segments|tables",
    "generators": "generators",
}
# Distinct to colour-blind readers too. The first is gpuemit's.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "osD^vPX"

# Microseconds by contender, then by kept fraction.
Curves = dict[str, dict[float, float]]
# One case beside one peer.
Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if row["agrees"] != "1":
            raise ValueError(f"the results of {row['case']} differ from its peer's")
    return rows


def families_of(rows: Iterable[Row]) -> dict[str, Curves]:
    """Gathers the cases that differ only in the fraction that ends their names."""
    families: dict[str, Curves] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        family, _, last = row["case"].rpartition("/")
        try:
            fraction = float(last)
        except ValueError:
            continue
        curves = families[family]
        curves[OURS][fraction] = float(row["us"])
        curves[LIMIT][fraction] = float(row["limit_us"])
        if row["peer"]:
            curves[row["peer"]][fraction] = float(row["peer_us"])
    return dict(families)


def draw(axes: Axes, curves: Curves, title: str) -> None:
    """Draws time against fraction, with the measured fractions evenly spaced."""
    fractions = sorted({fraction for curve in curves.values() for fraction in curve})
    contenders = [name for name in curves if name != LIMIT]
    for name in [*contenders, LIMIT]:
        points = sorted(curves[name].items())
        (line,) = axes.plot(
            [fractions.index(fraction) for fraction, _ in points],
            [micros for _, micros in points],
            label=LABELS.get(name, name),
        )
        if name == LIMIT:
            line.set(color="grey", linestyle="--", linewidth=1, zorder=1)
        else:
            style = contenders.index(name) % len(COLOURS)
            line.set(color=COLOURS[style], marker=MARKERS[style], markersize=4)
        if name == OURS:
            line.set(linewidth=2.2, zorder=3)
    axes.set_xticks(range(len(fractions)), [f"{100 * each:g}" for each in fractions])
    axes.set_title(title, fontsize="medium")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)


def plot(panels: list[list[tuple[str, Curves]]]) -> Figure:
    """Makes a figure of rows of titled panels."""
    rows, columns = len(panels), max(map(len, panels))
    figure = Figure(figsize=(9, 1.9 * rows + 1.9), layout="constrained")
    for row, titled in enumerate(panels):
        for column, (title, curves) in enumerate(titled):
            axes = figure.add_subplot(rows, columns, row * columns + column + 1)
            draw(axes, curves, title)
            axes.set_ylim(0, 1.08 * max(max(c.values()) for c in curves.values()))
    lines = {
        str(line.get_label()): line for axes in figure.axes for line in axes.get_lines()
    }
    figure.legend(
        lines.values(), lines.keys(), loc="outside upper center", ncols=4, frameon=False
    )
    figure.supxlabel("items kept, %", fontsize="medium")
    figure.supylabel("microseconds (less is better)", fontsize="medium")
    return figure


def kind_of(case: str) -> str:
    for kind, pattern in KINDS.items():
        if re.match(rf"random/\d+/({pattern})", case):
            return kind
    raise ValueError(f"{case} is of no kind that the plot knows")


def plot_random(rows: Iterable[Row]) -> Figure:
    """Makes a figure with a point for each case, beside its best peer."""
    slowest_first = sorted(rows, key=lambda row: -float(row["peer_us"]))
    best = {row["case"]: row for row in slowest_first}
    figure = Figure(figsize=(9, 5), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log")
    for kind, colour, marker in zip(KINDS, COLOURS, MARKERS, strict=True):
        cases = [row for case, row in best.items() if kind_of(case) == kind]
        axes.scatter(
            [float(row["peer_us"]) for row in cases],
            [float(row["speed_up"]) for row in cases],
            s=14,
            color=colour,
            marker=marker,
            linewidths=0,
            label=kind,
        )
    axes.axhline(1, color="grey", linestyle="--", linewidth=1, zorder=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.yaxis.set_major_formatter("{x:g}×")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set(xlabel="the best peer's microseconds", ylabel="speed-up (more is better)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    return figure


def figures(rows: list[Row]) -> Iterable[tuple[str, Figure]]:
    """Yields each figure that the CSV has cases for, with its file's name."""
    drawn = [row for row in rows if row["group"] == "random" and row["peer"]]
    if drawn:
        yield "random.svg", plot_random(drawn)
    families = families_of(rows)

    def row(titles: dict[str, str]) -> list[tuple[str, Curves]]:
        return [(titles[name], families[name]) for name in titles if name in families]

    grid = [
        row({f"{test}/{size}B": f"{title}, {size}-byte" for size in ITEM_SIZES})
        for test, title in TESTS.items()
    ]
    if any(grid):
        yield "select.svg", plot([panels for panels in grid if panels])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path, help="the benchmark's CSV")
    parser.add_argument("--output", type=Path, default=IMAGES, help="(docs/images)")
    arguments = parser.parse_args()
    # Text stays text, and the same figures give the same bytes.
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": OURS})
    try:
        drawn = dict(figures(read_rows(arguments.csv)))
        if not drawn:
            raise ValueError("no case belongs to a plot")
        arguments.output.mkdir(parents=True, exist_ok=True)
        for name, figure in drawn.items():
            figure.savefig(
                arguments.output / name, metadata={"Date": None, "Creator": None}
            )
            print(arguments.output / name)
    except KeyError as error:
        sys.exit(f"plot.py: {arguments.csv} has no column {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"plot.py: {error}")


if __name__ == "__main__":
    main()
