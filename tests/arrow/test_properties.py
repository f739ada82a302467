#!/usr/bin/env python3
"""Runs chains of table calls on random record batches, and compares each with pyarrow."""

import argparse
import gc
import itertools
from pathlib import Path
from random import Random

import pyarrow as pa
from random_batches import INTEGERS, random_batch, random_bits
from table_calls import OPTION_HOST_WORK, Context


def value_of(scalar):
    if scalar is None or not scalar.is_valid:
        return None
    kind = scalar.type
    if pa.types.is_union(kind):
        return scalar.type_code, value_of(scalar.value)
    if pa.types.is_run_end_encoded(kind) or pa.types.is_dictionary(kind):
        return value_of(scalar.value)
    if pa.types.is_struct(kind):
        return [value_of(scalar[k]) for k in range(kind.num_fields)]
    return [value_of(each) for each in scalar.values] if kind.num_fields else scalar


def expect_column(actual, source, rows):
    try:
        if actual.equals(source.take(pa.array(rows, pa.int64()))):
            return
    except pa.ArrowNotImplementedError:
        pass
    # pyarrow cannot take the rows of every type, and may tell apart two nulls of one.
    assert len(actual) == len(rows)
    for k, row in enumerate(rows):
        expected = None if row is None else value_of(source[row])
        assert value_of(actual[k]) == expected, (
            f"row {k} of {actual}\nis not {expected}"
        )


def expect_rows(actual, source, rows):
    actual.validate(full=True)
    assert actual.schema.equals(source.schema, check_metadata=True)
    assert actual.num_rows == len(rows)
    for got, column in zip(actual.columns, source.columns, strict=True):
        expect_column(got, column, rows)


class Chain:
    """Each step gives a new table, and the rows of the old one that it must have."""

    def __init__(self, context, random):
        self.context = context
        self.random = random
        self.buffers = []

    def buffer(self, values, kind):
        array = pa.array(values, kind)
        place = self.random.choice([self.context.register, self.context.upload])
        self.buffers.append((place(array), array))
        return self.buffers[-1][0]

    def integers(self, values):
        kinds = [k for k in INTEGERS if max(values, default=0) < 2 ** (k.bit_width - 1)]
        return self.buffer(values, self.random.choice(kinds))

    def filter(self, table, rows):
        share = self.random.choice([0, 0.03, 0.15, 0.5, 0.9, 1])
        mask = random_bits(self.random, rows, share)
        condition = self.context.make(
            "condition_nonzero", self.buffer(mask, pa.bool_())
        )
        kept = list(itertools.compress(range(rows), mask))
        return self.context.make("table_filter", table, condition), kept

    def take(self, table, rows):
        count = self.random.choice([0, 1, 5, rows, min(3 * rows, 500)])
        share = self.random.choice([0, 0.7, 1, 1]) if rows > 0 else 0
        valid = random_bits(self.random, count, share)
        listed = [self.random.randrange(rows) if each else None for each in valid]
        indices = self.integers([rows + 9 if row is None else row for row in listed])
        validity = None if share == 1 else self.buffer(valid, pa.bool_())
        return self.context.make("table_take", table, indices, validity), listed

    def split(self, table, rows):
        parts = self.random.choice([1, 2, 7, 200, 3000])
        keys = [self.random.randrange(parts) for _ in range(rows)]
        offsets = self.context.upload(pa.array([-1] * (parts + 1)))
        self.buffers.append((offsets, None))
        result = self.context.make(
            "table_split", table, self.integers(keys), parts, offsets
        )
        sizes = [0] * parts
        for key in keys:
            sizes[key] += 1
        expected = list(itertools.accumulate(sizes, initial=0))
        assert self.context.read(offsets, parts + 1) == expected
        return result, sorted(range(rows), key=keys.__getitem__)

    def slice(self, table, rows):
        first = self.random.randint(0, min(rows, 70))
        end = self.random.choice([rows, self.random.randint(first, rows)])
        return self.context.slice(table, first, end - first), list(range(first, end))

    def copy(self, table, rows):
        copy = self.context.make("table_copy", table, self.context.handle)
        return copy, list(range(rows))

    def run(self):
        """Gives the last result, with what it must equal."""
        batch = random_batch(self.random)
        batch.validate(full=True)
        table = self.context.import_batch(batch)
        steps = [self.filter, self.take, self.split, self.slice, self.copy]
        # Only a copy brings a table to the GPU, and only a slice gives it offsets there.
        start = self.random.choice([[], [self.copy, self.slice]])
        for step in start + self.random.choices(steps, [3, 3, 2, 1, 1], k=3):
            result, rows = step(table, batch.num_rows)
            self.context.call("table_destroy", table)
            table, source, batch = result, batch, self.context.export_batch(result)
            try:
                expect_rows(batch, source, rows)
            except (AssertionError, pa.ArrowException) as error:
                error.add_note(f"after {step.__name__} of\n{source.schema}")
                raise
        for buffer, _ in self.buffers:
            self.context.call("buffer_destroy", buffer)
        self.buffers.clear()
        return table, (batch, source, rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="the path of libgpuemit.so")
    parser.add_argument("device")
    parser.add_argument("--first", type=int, default=0, help="the first seed (0)")
    parser.add_argument("--seeds", type=int, default=300, help="how many (300)")
    arguments = parser.parse_args()

    context = Context(arguments.library, arguments.device)
    last_results = []
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        context.call("context_set_option", context.handle, OPTION_HOST_WORK, seed % 3)
        try:
            table, last = Chain(context, Random(seed)).run()
        except Exception as error:
            error.add_note(f"with seed {seed}")
            raise
        if seed % 10 == 0:
            last_results.append(last)
        else:
            context.call("table_destroy", table)
    context.call("context_destroy", context.handle)

    for last in last_results:
        expect_rows(*last)
    del last, last_results
    gc.collect()
    assert pa.total_allocated_bytes() == 0, "an imported array was never released"
    print(f"{arguments.seeds} chains agree with pyarrow {pa.__version__}")


if __name__ == "__main__":
    main()
