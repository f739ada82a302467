"""The types that gpuemit can read, by their numbers in gpuemit.h."""

import numpy as np

HOST = -1  # Any other device is a GPU's ordinal.

OTHER = 0  # It can be moved, but not read. For a result: the type of its input.
INDEX = -1  # For a result: its library's type for indices.

# Each has its DLPack code and bits.
_TYPES = {
    "bool": (6, 8),
    "int8": (0, 8),
    "uint8": (1, 8),
    "int16": (0, 16),
    "uint16": (1, 16),
    "int32": (0, 32),
    "uint32": (1, 32),
    "int64": (0, 64),
    "uint64": (1, 64),
    "float32": (2, 32),
    "float64": (2, 64),
    "float16": (2, 16),
    "bfloat16": (4, 16),
}

BY_NAME = {name: number for number, name in enumerate(_TYPES, 1)}
BY_DLPACK = {dlpack: BY_NAME[name] for name, dlpack in _TYPES.items()}
NAMES = {number: name for name, number in BY_NAME.items()} | {INDEX: "int64"}
DLPACK = {number: dlpack for dlpack, number in BY_DLPACK.items()}

Number = int | float | np.integer | np.floating | np.bool_


def is_number(value: object) -> bool:
    """NumPy's durations are among its integers."""
    return isinstance(value, Number) and not isinstance(value, np.timedelta64)
