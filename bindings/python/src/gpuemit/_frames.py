"""Finds the module for the frames and series of pandas or Polars, with no import of either."""

import functools
import importlib
from collections.abc import Callable
from typing import Any, Protocol, cast

from ._libraries import ancestry

_MODULES = {
    "pandas.DataFrame": "._pandas",
    "pandas.Series": "._pandas",
    "polars.DataFrame": "._polars",
    "polars.Series": "._polars",
}


class Frames(Protocol):
    """`data` is a frame or a series. Operands are as the compiled part takes them."""

    def column(self, data: Any, source: Any, function: str, is_aligned: bool) -> Any:
        """The series for a name. Any other source stays, but may be put in data's order."""

    def operand(self, series: Any, function: str) -> Any: ...

    def must_test(self, test: str, sources: tuple[Any, ...], argument: Any) -> bool:
        """Whether the library's rules for this test may differ from gpuemit's."""

    def mask(
        self, test: str, sources: tuple[Any, ...], argument: Any, is_negated: bool
    ) -> Any: ...

    def compact(self, data: Any, keep: object) -> Any: ...

    def take(self, data: Any, indices: Any, function: str) -> Any: ...

    def split(self, data: Any, keys: Any, parts: int) -> tuple[Any, Any]: ...

    def repeat(self, data: Any, counts: Any) -> Any: ...


def _frames_of(kind: type) -> Frames | None:
    for name in ancestry(kind) & _MODULES.keys():
        return cast(Frames, importlib.import_module(_MODULES[name], __package__))
    return None


frames_of: Callable[[type], Frames | None] = functools.cache(_frames_of)
