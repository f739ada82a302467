"""Run-time kernels: a few lines of C that run for each item, and emit results."""

import operator
from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from . import _native
from ._libraries import adopted, library_of
from ._types import BY_NAME, Number

_NUMPY = np.empty(0)


@dataclass(frozen=True)
class Output:
    """An array to which a kernel's body adds with `name.emit(value)`.

    Each result is `width` scalars of `dtype`. `most_per_item`, if there is such a
    bound, lets the body run once and not twice. `offsets` names a further result,
    which says where each item's results begin, as in a CSR matrix.
    """

    dtype: Any
    _: KW_ONLY
    width: int = 1
    most_per_item: int | None = None
    offsets: str | None = None


def _declared(name: str, output: Output) -> tuple[str, int, int, int, bool]:
    dtype = str(output.dtype).removeprefix("torch.")
    dtype = dtype if dtype in BY_NAME else np.dtype(output.dtype).name
    if dtype not in BY_NAME or dtype == "bool":
        raise TypeError(f"gpuemit.Kernel: {name}: cannot emit {dtype}")
    width, most = operator.index(output.width), output.most_per_item
    if not 1 <= width <= 65536:
        raise ValueError(f"gpuemit.Kernel: {name}: width is {width}, not 1 to 65536")
    if most is not None and not 1 <= operator.index(most) <= 2**48:
        raise ValueError(f"gpuemit.Kernel: {name}: most_per_item is not 1 to 2^48")
    return name, BY_NAME[dtype], width, most or 0, output.offsets is not None


def _scalar(name: str, value: object) -> tuple[str, int, bytes]:
    number = np.asarray(value) if isinstance(value, Number) else None
    if number is None or number.dtype.name not in BY_NAME:
        raise TypeError(f"gpuemit.Kernel: {name}: must be an array or a 64-bit number")
    kind = BY_NAME["uint8" if number.dtype == bool else number.dtype.name]
    return name, kind, number.tobytes()


class Kernel:
    """A body in C that runs for each `i`, compiled at its first call on each device.

    `outputs` maps each output's name to an Output, or just to its type. `definitions`
    holds functions and types for the body, and `writes` names the arrays that it
    changes. With `count`, an expression in `i` and the arguments, the body runs for each
    `k` below it, and those runs are shared evenly between threads. The text is trusted
    code: never build it from a user's input.
    """

    def __init__(
        self,
        body: str,
        outputs: Mapping[str, Any] | None = None,
        *,
        definitions: str = "",
        count: str = "",
        writes: Collection[str] = (),
        ordered: bool = True,
    ) -> None:
        wanted = {
            name: output if isinstance(output, Output) else Output(output)
            for name, output in (outputs or {}).items()
        }
        self._body, self._definitions, self._ordered = body, definitions, bool(ordered)
        self._count = count
        self._writes = frozenset([writes] if isinstance(writes, str) else writes)
        self._outputs = [_declared(name, output) for name, output in wanted.items()]
        self._results = [*wanted]
        self._results += [o.offsets for o in wanted.values() if o.offsets is not None]
        if len(set(self._results)) < len(self._results):
            raise ValueError(f"gpuemit.Kernel: a name repeats in {self._results}")
        if self._writes and any(o.most_per_item is None for o in wanted.values()):
            raise ValueError(
                "gpuemit.Kernel: a body that writes an array must run exactly once,"
                " so every output needs a most_per_item"
            )
        self._key = "\0".join([definitions, body, count, repr(self._outputs)])
        if self._key.count("\0") > 3:
            raise ValueError("gpuemit.Kernel: the text has a null character")

    def __call__(self, items: Any, /, **arguments: Any) -> dict[str, Any]:
        """Runs the body `items` times, or once for each row if `items` is an array.

        Each argument is an array or a number that the body names. The results, by
        name, are of the kind and on the device of the first array.
        """
        arrays, scalars = [], []
        for name, value in arguments.items():
            value = adopted(value)
            library = library_of(type(value))
            if name in self._results:
                raise TypeError(f"gpuemit.Kernel: {name}: is also a result's name")
            if name in self._writes and not (
                library and library.prepare_to_write(value)
            ):
                raise ValueError(
                    f"gpuemit.Kernel: {name}: must be a contiguous array that can change"
                )
            if library:
                arrays.append((name, value, name in self._writes))
            else:
                scalars.append(_scalar(name, value))
        if missing := self._writes - arguments.keys():
            raise TypeError(f"gpuemit.Kernel: {min(missing)}: is missing")

        if library_of(type(items := adopted(items))):
            like, items = items, items.shape[0]
        else:
            like, items = arrays[0][1] if arrays else _NUMPY, operator.index(items)
        if not 0 <= items <= 2**48:
            raise ValueError(f"gpuemit.Kernel: items: is {items}, not 0 to 2^48")
        results = _native.run_kernel(
            self._key + repr(list(arguments)),
            self._definitions,
            self._body,
            self._count,
            like,
            items,
            arrays,
            scalars,
            self._outputs,
            self._ordered,
        )
        return dict(zip(self._results, results, strict=True))
