"""Record batches of random nested types, sliced at every level."""

import itertools
import struct
from random import Random
from typing import Any

import pyarrow as pa  # type: ignore[import-not-found, import-untyped, unused-ignore]

INTEGERS = [pa.type_for_alias(f"{u}int{n}") for u in ("", "u") for n in (8, 16, 32, 64)]
# Any bytes are values of these.
RAW = [
    *INTEGERS,
    pa.bool_(),
    pa.date32(),
    pa.timestamp("ns", "Europe/Paris"),
    pa.timestamp("s"),
    pa.duration("ms"),
    pa.month_day_nano_interval(),
    *(pa.binary(size) for size in (0, 1, 3, 16, 50)),
]
# Of these, multiples of the step up to a hundred times it are.
STEPS = {
    pa.float16(): 77,
    pa.float32(): 1 << 23,
    pa.float64(): 1 << 55,
    pa.date64(): 86_400_000,
    pa.time32("s"): 7,
    pa.time64("ns"): 1 << 35,
    pa.decimal32(9, 2): 99_991,
    pa.decimal64(18, 2): 1 << 45,
    pa.decimal128(38, 5): 3**60,
    pa.decimal256(76, 0): 3**140,
}
TEXTS = [pa.string(), pa.binary(), pa.large_string(), pa.large_binary()]
VIEWS = [pa.string_view(), pa.binary_view()]


def random_field(random: Random, name: str, depth: int) -> Any:
    metadata = {"of": name, "bytes": b"\0\xff"} if random.random() < 0.3 else None
    kind = random_type(random, depth)
    return pa.field(name, kind, kind == pa.null() or random.random() < 0.8, metadata)


def random_fields(random: Random, most: int, depth: int) -> list[Any]:
    count = random.randint(0, most)
    return [random_field(random, f"fält{k}", depth) for k in range(count)]


def random_union(random: Random, depth: int) -> Any:
    fields = [
        pa.field(name, random_type(random, depth))
        for name in "abc"[: random.randint(1, 3)]
    ]
    return pa.union(
        fields,
        random.choice(["sparse", "dense"]),
        random.sample(range(128), len(fields)),
    )


def random_type(random: Random, depth: int) -> Any:
    if depth == 0 or random.random() < 0.45:
        return random.choice(random.choice([RAW, [*STEPS, pa.null()], TEXTS + VIEWS]))
    item = random_field(random, "part", depth - 1)
    values = pa.int8() if pa.types.is_run_end_encoded(item.type) else item.type
    key = random.choice([pa.int32(), pa.string()])
    return random.choice(
        [
            pa.list_(item),
            pa.large_list(item),
            random.choice([pa.list_view, pa.large_list_view])(item),
            random_union(random, depth - 1),
            pa.run_end_encoded(random.choice([pa.int32(), pa.int64()]), values),
            pa.list_(item, random.choice([0, 1, 2, 3, 5])),
            pa.map_(key, item.type, keys_sorted=random.random() < 0.5),
            pa.struct(random_fields(random, 3, depth - 1)),
            pa.dictionary(
                random.choice(INTEGERS),
                random.choice([*TEXTS, *VIEWS, pa.float64(), pa.list_(pa.int8())]),
                ordered=random.random() < 0.5,
            ),
        ]
    )


def random_bits(random: Random, length: int, share: float) -> list[bool]:
    return [random.random() < share for _ in range(length)]


def random_offsets(random: Random, length: int, kind: Any) -> tuple[Any, int]:
    """Gives a buffer, and the items that it needs."""
    most = random.choice([0, 1, 3, 6] + [30, 200] * (kind in TEXTS))
    sizes = (random.randint(0, most) for _ in range(length))
    offsets = list(itertools.accumulate(sizes, initial=random.choice([0, 0, 11])))
    code = "q" if str(kind).startswith("large") else "i"
    data = struct.pack(f"{length + 1}{code}", *offsets)
    return pa.py_buffer(data), offsets[-1] + random.choice([0, 5])


def integers(values: list[int], kind: Any) -> Any:
    return pa.array(values, kind).buffers()[1]


def random_union_contents(
    random: Random, kind: Any, length: int
) -> tuple[list[Any], list[Any]]:
    chosen = [random.randrange(kind.num_fields) for _ in range(length)]
    ids = integers([kind.type_codes[child] for child in chosen], pa.int8())
    if kind.mode == "sparse":
        return [ids], [random_array(random, field, length) for field in kind]
    last, offsets = [0] * kind.num_fields, []
    for child in chosen:
        last[child] += random.choice([0, 1, 1, 2])
        offsets.append(last[child])
    sizes = [last[k] + 1 if k in chosen else 0 for k in range(kind.num_fields)]
    children = [random_array(random, *each) for each in zip(kind, sizes, strict=True)]
    return [ids, integers(offsets, pa.int32())], children


def random_contents(
    random: Random, kind: Any, length: int
) -> tuple[list[Any], list[Any]]:
    """Gives the buffers after the validity, and the children."""
    if kind in RAW:
        return [pa.py_buffer(random.randbytes((length * kind.bit_width + 7) // 8))], []
    if kind in STEPS:
        values = (random.randrange(100) * STEPS[kind] for _ in range(length))
        data = b"".join(value.to_bytes(kind.byte_width, "little") for value in values)
        return [pa.py_buffer(data)], []
    if kind in TEXTS:
        offsets, size = random_offsets(random, length, kind)
        return [offsets, pa.py_buffer(random.randbytes(size).hex()[:size].encode())], []
    if kind in VIEWS:
        texts = [random.randbytes(random.randint(0, 12)).hex() for _ in range(length)]
        halves = texts[: length // 2], texts[length // 2 :]
        whole = pa.concat_arrays([pa.array(half, kind) for half in halves])
        return whole.buffers()[1:], []
    if pa.types.is_union(kind):
        return random_union_contents(random, kind, length)
    if pa.types.is_run_end_encoded(kind):
        ends = [
            k + 1 for k in range(length) if random.random() < 0.4 or k + 1 == length
        ]
        values = random_array(random, kind.field(1), len(ends))
        return [], [pa.array([0, *ends], kind.run_end_type)[1:], values]
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        index = pa.int32() if pa.types.is_list_view(kind) else pa.int64()
        starts = [random.randint(0, 20) for _ in range(length)]
        sizes = [random.randint(0, 4) for _ in range(length)]
        items = random_array(random, kind.field(0), 24)
        return [integers(starts, index), integers(sizes, index)], [items]
    if pa.types.is_struct(kind):
        return [], [random_array(random, field, length) for field in kind]
    if pa.types.is_fixed_size_list(kind):
        return [], [random_array(random, kind.field(0), length * kind.list_size)]
    offsets, size = random_offsets(random, length, kind)
    return [offsets], [random_array(random, kind.field(0), size)]


def random_array(random: Random, field: Any, rows: int) -> Any:
    kind = field.type
    before = random.choice([0, 0, 1, 7, 8, 13, 67])
    length = before + rows + random.choice([0, 3])
    if kind == pa.null():
        return pa.nulls(length).slice(before, rows)
    validity = None
    has_validity = not (pa.types.is_union(kind) or pa.types.is_run_end_encoded(kind))
    if has_validity and random.random() < 0.6:
        share = random.choice([0, 0.5, 0.95, 1]) if field.nullable else 1
        validity = pa.array(random_bits(random, length, share), pa.bool_()).buffers()[1]
    if pa.types.is_dictionary(kind):
        size = random.randint(1, 100)
        values = random_array(random, field.with_type(kind.value_type), size)
        codes = [random.randrange(size) for _ in range(length)]
        buffers = [validity, pa.array(codes, kind.index_type).buffers()[1]]
        whole = pa.DictionaryArray.from_buffers(kind, length, buffers, values)
    else:
        buffers, children = random_contents(random, kind, length)
        buffers = [validity, *buffers]
        # pyarrow 24 aborts on a map whose nulls have not been counted.
        nulls = -1 if field.nullable and has_validity else 0
        whole = pa.Array.from_buffers(kind, length, buffers, nulls, children=children)
    return whole.slice(before, rows)


def random_batch(random: Random) -> Any:
    rows = random.choice([0, 1, 2, 9, 64, 65, 130, 700])
    depth = random.randint(0, 3)
    if random.random() < 0.03:
        rows, depth = 20_000, 1
    fields = random_fields(random, 4, depth)
    children = [random_array(random, field, rows) for field in fields]
    whole = pa.Array.from_buffers(pa.struct(fields), rows, [None], children=children)
    batch = pa.RecordBatch.from_struct_array(whole)
    return batch.replace_schema_metadata({"seed": str(random.random())})
