"""Dates, times and durations, as exact counts of an Arrow column's unit."""

import datetime
from typing import Any

import numpy as np

# In attoseconds, which are NumPy's smallest unit.
_SECOND = 10**18
_UNITS = {
    "W": 604800 * _SECOND,
    "D": 86400 * _SECOND,
    "h": 3600 * _SECOND,
    "m": 60 * _SECOND,
}
_UNITS |= {
    unit: _SECOND // 1000**power
    for power, unit in enumerate(("s", "ms", "us", "ns", "ps", "fs", "as"))
}
_ARROW_UNITS = {"D": "D", "s": "s", "m": "ms", "u": "us", "n": "ns"}

_DATE, _NAIVE, _AWARE = (
    "a date",
    "a datetime with no time zone",
    "a datetime with a time zone",
)
_TIME, _DURATION = "a time with no time zone", "a timedelta"

Time = (
    datetime.date | datetime.time | datetime.timedelta | np.datetime64 | np.timedelta64
)


def as_numpy(value: Any) -> Any:
    """The same moment or duration, with pandas' nanoseconds. A moment with a zone is in UTC."""
    if hasattr(value, "to_numpy"):
        return value.to_numpy()
    if (
        isinstance(value, datetime.datetime)
        and (ahead := value.utcoffset()) is not None
    ):
        return np.datetime64(value.replace(tzinfo=None)) - np.timedelta64(ahead)
    return (
        np.datetime64(value)
        if isinstance(value, datetime.date)
        else np.timedelta64(value)
    )


def kind_of(value: object) -> str | None:
    if isinstance(value, datetime.datetime):
        return _NAIVE if value.tzinfo is None else _AWARE
    if isinstance(value, datetime.time):
        return _TIME if value.tzinfo is None else None
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _DURATION
    if isinstance(value, np.datetime64):
        return _NAIVE
    return _DATE if isinstance(value, datetime.date) else None


def _attoseconds(value: Any) -> int | None:
    if isinstance(value, datetime.time):
        value = (
            datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
        )
    if type(value) is datetime.timedelta:  # The longest would wrap in NumPy.
        return value // datetime.timedelta(microseconds=1) * _UNITS["us"]
    value = value if isinstance(value, np.generic) else as_numpy(value)
    if np.isnat(value):
        return None
    if isinstance(value, np.datetime64) and np.datetime_data(value.dtype)[0] in "YM":
        value = value.astype("datetime64[D]")
    unit, step = np.datetime_data(value.dtype)
    if unit not in _UNITS:
        raise TypeError(f"gpuemit.Condition: {value!r} has no fixed length")
    return int(value.astype(np.int64)) * step * _UNITS[unit]


def in_units(value: object, arrow_format: str) -> str:
    """As a decimal. One between two counts is given as the half, which compares alike."""
    if arrow_format.startswith("ts") and arrow_format[4:]:
        wanted = [_AWARE]
    else:
        wanted = {
            "d": [_DATE, _NAIVE],
            "s": [_NAIVE, _DATE],
            "t": [_TIME],
            "D": [_DURATION],
        }[arrow_format[1]]
    if kind_of(value) not in wanted:
        raise TypeError(
            f"gpuemit.Condition: the column compares with {wanted[0]}, not {value!r}"
        )
    count = _attoseconds(value)
    if count is None:
        return "nan"
    whole, rest = divmod(count, _UNITS[_ARROW_UNITS[arrow_format[2]]])
    return f"{10 * whole + 5}e-1" if rest else str(whole)


def for_array(value: Any, dtype: np.dtype[Any]) -> Any:
    """NumPy would compare Python's objects with an array's nanoseconds as with integers."""
    if kind_of(value) not in ((_NAIVE, _DATE) if dtype.kind == "M" else (_DURATION,)):
        raise TypeError(f"gpuemit.Condition: cannot compare {dtype} with {value!r}")
    return value if isinstance(value, np.generic) else as_numpy(value)
