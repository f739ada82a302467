"""Conditions: tests on columns, which a call evaluates as it moves the rows."""

from collections.abc import Callable, Collection
from typing import Any, NoReturn

import numpy as np

from . import _numbers, _tables, _terms, _times
from ._frames import frames_of
from ._libraries import adopted, is_arrow, library_of
from ._native import Terms
from ._types import is_number

_MAX_TESTS = 256


def _as_source(value: Any, function: str) -> Any:
    """An array, a Batch of one column, a Series or a name."""
    kind = type(value)
    if library_of(kind) or frames_of(kind):
        return value
    if is_arrow(kind):
        return _tables.batch_of(value, function)
    if isinstance(value, list | tuple | range):
        return np.asarray(value) if value else np.empty(0, np.int64)
    return value._sources[0] if isinstance(value, Column) else adopted(value)


def operand(value: Any, function: str, frame: Any = None) -> Any:
    """Indices, keys or counts, as the compiled part takes them."""
    if library_of(type(value)):
        return value
    value = _as_source(value, function)
    if (owner := frames_of(type(frame))) is not None:
        value = owner.column(frame, value, function, is_aligned=function == "split")
    frames = frames_of(type(value))
    return frames.operand(value, function) if frames else value


def _is_for_numpy(source: object) -> bool:
    """Whether it is an array of dates or text, which NumPy itself must test."""
    return isinstance(source, np.ndarray) and source.dtype.kind in "MmSTU"


class Condition:
    """Which rows to keep. Join conditions and masks with &, | and ~."""

    # With these, NumPy, CuPy and pandas leave `mask & condition` to __rand__.
    __array_ufunc__ = None
    __array_priority__ = 1000
    __pandas_priority__ = 5000

    _sources: tuple[Any, ...]
    _tests = 1

    def _builder(self, frame: Any, function: str) -> Callable[[Terms], int]:
        """Has other libraries do the tests that are theirs, on the columns of `frame`."""
        raise NotImplementedError

    def __invert__(self) -> "Condition":
        raise NotImplementedError

    def __and__(self, other: object) -> "Condition":
        return _Joined(self, as_condition(other, "Condition"), is_and=True)

    def __or__(self, other: object) -> "Condition":
        return _Joined(self, as_condition(other, "Condition"), is_and=False)

    def __rand__(self, other: object) -> "Condition":
        return as_condition(other, "Condition") & self

    def __ror__(self, other: object) -> "Condition":
        return as_condition(other, "Condition") | self

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "gpuemit.Condition: has no single truth value;"
            " write (low <= x) & (x < high), with &, | and ~"
        )


class _Joined(Condition):
    def __init__(self, left: Condition, right: Condition, is_and: bool) -> None:
        self._left, self._right, self._is_and = left, right, is_and
        self._sources = left._sources + right._sources
        self._tests = left._tests + right._tests
        if self._tests > _MAX_TESTS:
            raise ValueError(f"gpuemit.Condition: has over {_MAX_TESTS} terms")

    def _builder(self, frame: Any, function: str) -> Callable[[Terms], int]:
        left = self._left._builder(frame, function)
        right = self._right._builder(frame, function)
        join = Terms.both if self._is_and else Terms.either
        return lambda terms: join(terms, left(terms), right(terms))

    # Only tests are negated, so that pandas can say what that does to its missing values.
    def __invert__(self) -> Condition:
        return _Joined(~self._left, ~self._right, not self._is_and)


class _Test(Condition):
    """`test` is the name of a comparison, "isin", "isfinite" or "nonzero"."""

    def __init__(
        self,
        test: str,
        sources: tuple[Any, ...],
        argument: Any = None,
        is_negated: bool = False,
    ) -> None:
        self._test, self._sources = test, sources
        self._argument, self._is_negated = argument, is_negated

    def _by_numpy(self, array: Any, *others: Any) -> Any:
        values = list(self._argument) if self._test == "isin" else [self._argument]
        if not others and array.dtype.kind in "Mm":
            values = [_times.for_array(value, array.dtype) for value in values]
        if self._test == "isin":
            return np.isin(array, values) if values else np.zeros(array.shape, bool)
        function = {"lt": np.less, "le": np.less_equal, "eq": np.equal}
        function |= {"ne": np.not_equal, "ge": np.greater_equal, "gt": np.greater}
        return np.asarray(function[self._test](array, *(others or values)))

    def _builder(self, frame: Any, function: str) -> Callable[[Terms], int]:
        test, sources, is_negated = self._test, self._sources, self._is_negated
        if frame is not None and (owner := frames_of(type(frame))):
            sources = tuple(
                owner.column(frame, each, function, True) for each in sources
            )
        frames = frames_of(type(sources[0])) or frames_of(type(sources[-1]))
        if frames and frames.must_test(test, sources, self._argument):
            mask = frames.mask(test, sources, self._argument, is_negated)
            test, sources, is_negated = "nonzero", (mask,), False
        elif frames:
            sources = tuple(operand(each, function) for each in sources)
        elif test not in ("nonzero", "isfinite") and all(map(_is_for_numpy, sources)):
            test, sources = "nonzero", (self._by_numpy(*sources),)

        def build(terms: Terms) -> int:
            built = _terms.build(terms, test, sources, self._argument)
            return terms.negate(built) if is_negated else built

        return build

    def __invert__(self) -> Condition:
        return _Test(self._test, self._sources, self._argument, not self._is_negated)


class Column(_Test):
    """What column() gives. By itself it keeps the items that are not zero."""

    def __init__(self, source: object) -> None:
        super().__init__("nonzero", (source,))

    def _holds_only_numbers(self) -> bool:
        source = self._sources[0]
        return bool(library_of(type(source))) and not _is_for_numpy(source)

    def _compare(self, test: str, other: Any) -> Condition:
        if library_of(type(other)) and getattr(other, "shape", None) == ():
            other = other[()] if _is_for_numpy(other) else np.asarray(other.item())[()]
        if is_number(other):
            return _Test(test, self._sources, other)
        if isinstance(other, Column) or _is_column(other):
            return _Test(test, (*self._sources, _as_source(other, "Column")))
        if self._holds_only_numbers() or other is None:
            raise TypeError(
                f"gpuemit.Column: compares with numbers and columns, not {type(other)}"
            )
        return _Test(test, self._sources, _tables.as_python(other))

    def __lt__(self, other: object) -> Condition:
        return self._compare("lt", other)

    def __le__(self, other: object) -> Condition:
        return self._compare("le", other)

    def __eq__(self, other: object) -> Condition:  # type: ignore[override]
        return self._compare("eq", other)

    def __ne__(self, other: object) -> Condition:  # type: ignore[override]
        return self._compare("ne", other)

    def __ge__(self, other: object) -> Condition:
        return self._compare("ge", other)

    def __gt__(self, other: object) -> Condition:
        return self._compare("gt", other)

    def isin(self, values: Collection[Any]) -> Condition:
        """Keeps the items that equal one of up to 2^24 values in host memory."""
        if isinstance(values, str | bytes):
            raise TypeError(
                "gpuemit.Column.isin: values: must be a collection, not text"
            )
        members = _tables.members_of(values)
        if self._holds_only_numbers():
            if isinstance(members, list):
                members = [value for value in members if value is not None]
            _numbers.arrays_of(members)
        return _Test("isin", self._sources, members)

    def isfinite(self) -> Condition:
        """Keeps the items that are neither infinite nor NaN."""
        return _Test("isfinite", self._sources)


def _is_column(value: object) -> bool:
    kind = type(value)
    return bool(
        library_of(kind)
        or is_arrow(kind)
        or frames_of(kind)
        or kind in (list, tuple, range)
        or adopted(value) is not value
    )


def column(source: object) -> Column:
    """An array, a table's column, or the name of a column of the call's table, to test.

    It is read when a call takes the condition. A test of numbers makes no mask.
    """
    if isinstance(source, str) or library_of(type(source)):
        return Column(source)
    if not _is_column(source):
        raise TypeError(f"gpuemit.column: {type(source)} is no array, column or name")
    return Column(_as_source(source, "column"))


def as_condition(keep: object, function: str) -> Condition:
    if isinstance(keep, Condition):
        return keep
    if not _is_column(keep):
        raise TypeError(f"gpuemit.{function}: {type(keep)} is no mask or condition")
    return Column(_as_source(keep, function))


def lowered(keep: object, function: str, frame: Any = None) -> object:
    """A mask as it is, and anything else as a function that builds its terms."""
    if library_of(type(keep)):
        return keep
    return as_condition(keep, function)._builder(frame, function)
