"""Tests against numbers. gpuemit compares exactly, and NumPy first converts both sides."""

import collections
import decimal
import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Terms
from ._types import Number

LT, LE, EQ, NE, GE, GT = range(1, 7)


def _to_bfloat16(value: float) -> float:
    if not math.isfinite(value):
        return value
    step = 2.0 ** (max(math.frexp(value)[1], -125) - 8)
    rounded = round(value / step) * step
    return rounded if abs(rounded) < 2.0**128 else math.copysign(math.inf, value)


@functools.lru_cache(typed=True)
def _for_reals(number: Number, name: str) -> float:
    if name == "bfloat16":
        if isinstance(number, np.generic):
            return _for_reals(number, "float32")
        return _to_bfloat16(number)
    return float(np.result_type(name, number).type(number))


def _for_integers(number: int) -> float:
    if -(2**63) <= number < 2**64:
        return number
    return math.inf if number > 0 else -math.inf


def _integers_rounding_to(value: float) -> tuple[float, float]:
    """The least and the greatest, for a value of 2^53 or more."""
    low = (int(math.nextafter(value, -math.inf)) + int(value)) // 2
    high = (int(math.nextafter(value, math.inf)) + int(value)) // 2
    low += float(low) < value
    high -= float(high) > value
    return _for_integers(low), _for_integers(high)


def compare(terms: Terms, column: int, name: str, how: int, number: Number) -> int:
    """Compares a column, whose type has this name, as NumPy 2 does."""
    if "float" in name:
        return terms.compare(column, how, _for_reals(number, name))
    if not isinstance(number, float | np.floating):
        return terms.compare(column, how, _for_integers(int(number)))
    value = float(number)
    if not 2.0**53 <= abs(value) <= 2.0**64:
        return terms.compare(column, how, value)
    low, high = _integers_rounding_to(value)
    if how not in (EQ, NE):
        return terms.compare(column, how, low if how in (LT, GE) else high)
    equal = terms.both(terms.compare(column, GE, low), terms.compare(column, LE, high))
    return equal if how == EQ else terms.negate(equal)


def plain(value: Any) -> Any:
    """A Decimal as the integer that it equals, or else as the nearest float."""
    if not isinstance(value, decimal.Decimal):
        return value
    return (
        int(value)
        if value.is_finite() and value == value.to_integral()
        else float(value)
    )


def arrays_of(values: list[Any] | NDArray[Any]) -> list[NDArray[Any]]:
    """Holds numbers exactly. NumPy alone rounds [1, 2**63 + 1]."""
    whole = np.array(values).reshape(-1)
    if whole.dtype.kind not in "biuf":
        raise TypeError(f"gpuemit.Column.isin: values: are of {whole.dtype}")
    may_be_mixed = isinstance(values, list) and whole.dtype.kind == "f"
    if not (may_be_mixed and (abs(whole) >= 2**53).any()):
        return [whole]
    by_type = collections.defaultdict(list)
    for value in values:
        by_type[np.array(value).dtype].append(value)
    return [np.array(each, dtype).reshape(-1) for dtype, each in by_type.items()]


def held_by(name: str, arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """The values that a type can hold, as its scalars. The others equal none of its items."""

    def holdable(values: NDArray[Any]) -> NDArray[Any]:
        converted = values.astype("float32" if name == "bfloat16" else name)
        # Equality alone would round a long integer, and the way back alone would miss a wrap.
        returns = converted.astype(values.dtype) == values
        return converted.compress((converted == values) & returns)

    with np.errstate(all="ignore"):
        held = np.concatenate([holdable(values) for values in arrays])
    if name != "bfloat16":
        return held
    bits = held.view(np.uint32)
    return np.asarray(bits[bits & 0xFFFF == 0] >> 16, np.uint16)


def as_bytes(value: Any, name: str) -> bytes:
    """One item of the type that has this name."""
    if name == "bfloat16":
        return np.float32(_to_bfloat16(value)).tobytes()[2:]
    return np.array(value, name).tobytes()
