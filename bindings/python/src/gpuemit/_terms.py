"""Makes the library's terms for one test, by the type of the column that it reads."""

import decimal
import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from . import _numbers, _times
from ._native import Terms
from ._numbers import EQ, NE
from ._types import NAMES, OTHER, is_number

COMPARISONS = {"lt": 1, "le": 2, "eq": EQ, "ne": NE, "ge": 5, "gt": 6}


class Operand(NamedTuple):
    handle: int
    type: int
    format: str  # Arrow's, of the values. It is empty for an array.
    is_dictionary: bool

    @property
    def holds(self) -> str:
        if self.type != OTHER:
            return "numbers"
        if self.format.startswith(("d:", "_pl")):
            return "decimals"
        if self.format.startswith(("td", "tt", "ts", "tD")):
            return "times"
        if (
            self.format.lower().removeprefix("v") in ("u", "z")
            or self.format[:2] == "w:"
        ):
            return "text"
        raise TypeError(
            f"gpuemit.Condition: cannot test Arrow's type {self.format!r}"
            if self.format
            else "gpuemit.Condition: can read only booleans, integers and real numbers"
        )

    def __str__(self) -> str:
        return NAMES.get(self.type) or f"{self.holds} ({self.format!r})"


def _refuse(column: Operand, value: object) -> TypeError:
    return TypeError(f"gpuemit.Condition: cannot compare {column} with {value!r}")


def _decimal(column: Operand, value: Any) -> str:
    """A float stands for the shortest decimal that rounds to it."""
    if column.holds == "times":
        return _times.in_units(value, column.format)
    if isinstance(value, float | np.floating | decimal.Decimal):
        return str(value)
    if is_number(value):
        return str(int(value))
    raise _refuse(column, value)


def _among_strings(terms: Terms, column: Operand, values: list[Any]) -> int:
    for value in values:
        if not isinstance(value, str | bytes):
            raise _refuse(column, value)
    texts = [each.encode() if isinstance(each, str) else each for each in values]
    offsets = np.fromiter(itertools.accumulate(map(len, texts), initial=0), np.int64)
    return terms.among_strings(column.handle, b"".join(texts), offsets.tobytes())


def _require_equality(how: int) -> None:
    if how not in (EQ, NE):
        raise TypeError("gpuemit.Condition: text has only ==, != and isin")


def _compare(terms: Terms, column: Operand, how: int, value: Any) -> int:
    if column.holds == "numbers" and is_number(value):
        return _numbers.compare(terms, column.handle, NAMES[column.type], how, value)
    if column.holds != "text":
        return terms.compare_decimal(column.handle, how, _decimal(column, value))
    _require_equality(how)
    equal = _among_strings(terms, column, [value])
    return equal if how == EQ else terms.negate(equal)


def _compare_columns(terms: Terms, left: Operand, how: int, right: Operand) -> int:
    if (left.holds, left.type) != (right.holds, right.type):
        raise TypeError(
            f"gpuemit.Condition: compares {left} with {right},"
            " and two columns must be of one type"
        )
    if left.holds == "text":
        _require_equality(how)
    return terms.compare_columns(left.handle, how, right.handle)


def _among_numbers(terms: Terms, column: Operand, values: Any) -> int:
    if isinstance(values, list):
        values = [_numbers.plain(value) for value in values]
    arrays = _numbers.arrays_of(values)
    held = _numbers.held_by(NAMES[column.type], arrays)
    if column.is_dictionary:
        listed = ",".join(str(+value) for value in held.tolist())
        among = terms.among_decimals(column.handle, listed)
    else:
        among = terms.among(column.handle, held.tobytes(), len(held))
    # Arrow's sets find NaN, and NumPy's do not.
    if column.format and any(np.isnan(each).any() for each in arrays):
        is_nan = terms.compare_columns(column.handle, NE, column.handle)
        return terms.either(among, is_nan)
    return among


def _among(terms: Terms, column: Operand, values: Any) -> int:
    listed = isinstance(values, list)
    present = [value for value in values if value is not None] if listed else values
    if column.holds == "numbers":
        among = _among_numbers(terms, column, present)
    elif column.holds == "text":
        among = _among_strings(terms, column, list(present))
    else:
        decimals = ",".join(_decimal(column, value) for value in present)
        among = terms.among_decimals(column.handle, decimals)
    if len(present) == len(values) or not column.format:
        return among
    # None finds the nulls: it keeps all but the rows that are known to be outside the set.
    return terms.negate(terms.settled(terms.negate(among)))


def build(terms: Terms, test: str, sources: tuple[Any, ...], argument: Any) -> int:
    column = Operand(*terms.operand(sources[0]))
    if len(sources) == 2:
        other = Operand(*terms.operand(sources[1]))
        return _compare_columns(terms, column, COMPARISONS[test], other)
    if test in COMPARISONS:
        return _compare(terms, column, COMPARISONS[test], argument)
    if test == "isin":
        return _among(terms, column, argument)
    if column.holds not in ("numbers", "decimals"):
        raise _refuse(column, 0 if test == "nonzero" else math.inf)
    return (terms.nonzero if test == "nonzero" else terms.finite)(column.handle)
