"""How each array library's arrays are read, and how its results are made.

The compiled part calls these methods for every array, so they do as little as they can.
"""

import functools
import importlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._types import BY_DLPACK, BY_NAME, DLPACK, HOST, INDEX, NAMES, OTHER

Shape = tuple[int, ...]
# Contiguous items: their owner, address, shape, size in bytes, type and device.
Description = tuple[Any, int, Shape, int, int, int]

# A stream, its owner, whether the library's later work follows it, and whether it is being captured.
Stream = tuple[int, object, bool, bool]

_ON_CUDA = (2, 13)  # DLPack's device types.
_LEGACY_STREAM = 1


def _open(array: Any, **stream: int) -> tuple[object, int, Shape, int, int, int, Shape]:
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **stream)
    except TypeError:  # It predates DLPack 1.0.
        capsule = array.__dlpack__(**stream)
    return _native.open_capsule(capsule)


def _open_for_work(array: Any) -> tuple[object, int, Shape, int, int, int, Shape]:
    """Has a producer on a GPU order its work before the stream that the call will use."""
    if hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _ON_CUDA:
        return _open(array, stream=_LEGACY_STREAM)
    return _open(array)


def _cuda_arrays() -> Any:
    return importlib.import_module("._cuda_arrays", __package__)


@functools.lru_cache(maxsize=64)
def kind_of(dtype: np.dtype[Any]) -> int:
    return BY_NAME.get(dtype.name, OTHER) if dtype.isbuiltin != 2 else OTHER


class _Unfinished(NamedTuple):
    """A result in gpuemit's own memory."""

    like: Any
    owner: object
    address: int
    shape: Shape
    dlpack_type: tuple[int, int]
    device: int


class Library:
    """Any producer of DLPack, such as JAX, whose arrays may be immutable."""

    def namespace(self, like: Any) -> Any:
        return getattr(like, "__array_namespace__", lambda: np)()

    def describe(self, array: Any) -> Description:
        owner, address, shape, code, bits, device, strides = _open_for_work(array)
        if strides and device != HOST:
            # CuPy 14 gives a negative stride as one that only wraps round to it.
            strides = tuple((np.array(strides, np.int64) * (bits // 8)).tolist())
            owner, address = _cuda_arrays().gathered(
                address, shape, strides, bits // 8, device
            )
        elif strides:
            xp = self.namespace(array)
            flat = xp.reshape(np.from_dlpack(array) if xp is np else array, (-1,))
            owner, address, *_, strides = _open(xp.asarray(flat, copy=True))
            if strides:
                raise ValueError(f"gpuemit: cannot make a {type(array)} contiguous")
        kind = BY_DLPACK.get((code, bits), OTHER)
        return owner, address, shape, bits // 8, kind, device

    def empty(self, like: Any, shape: Shape, kind: int) -> Description:
        *_, code, bits, device, _ = _open_for_work(like)
        if kind == INDEX:
            xp = self.namespace(like)
            dtype = xp.__array_namespace_info__().default_dtypes()["indexing"]
            kind = BY_NAME[f"int{xp.iinfo(dtype).bits}"]
        code, bits = DLPACK.get(kind, (code, bits))
        owner, address = _native.allocate(device, math.prod(shape) * bits // 8)
        made = _Unfinished(like, owner, address, shape, (code, bits), device)
        kind = BY_DLPACK.get((code, bits), OTHER)
        return made, address, shape, bits // 8, kind, device

    def finish(self, made: Any, rows: int) -> Any:
        """Turns what empty() made into a result, cut to `rows` unless that is negative."""
        like, owner, address, shape, (code, bits), device = made
        shape = shape if rows < 0 else (rows, *shape[1:])
        shared = _native.share(owner, address, shape, code, bits, device)
        xp = self.namespace(like)
        return shared if xp is np and device != HOST else xp.from_dlpack(shared)

    def stream(self, device: int) -> Stream:
        return 0, None, False, False

    def prepare_to_write(self, array: Any) -> bool:
        """Returns whether describe() gives the array's own memory, and that may be written."""
        return False

    def broadcast(self, value: Any, like: Any, shape: Shape, dtype: Any) -> Any:
        xp = self.namespace(like)
        return xp.broadcast_to(xp.asarray(value, dtype, device=like.device), shape)


class _Numbered(NamedTuple):
    """A result of NumPy's strings of any length, as their numbers from 1. 0 is padding."""

    strings: Any
    numbers: Any


class _NumPy(Library):
    def describe(self, array: Any) -> Description:
        dtype = array.dtype
        if dtype.hasobject:
            if dtype.kind != "T":
                raise TypeError(f"gpuemit: cannot move items of the type {dtype}")
            numbers = np.arange(1, array.size + 1).reshape(array.shape)
            return *self.describe(numbers)[:4], OTHER, HOST
        if not dtype.itemsize:
            return array, 0, array.shape, 0, OTHER, HOST
        if not (dtype.isnative and array.flags.c_contiguous and array.flags.aligned):
            array = np.array(array, self._native_order(dtype), order="C")
        # Dates, strings and records have no DLPack type.
        kind = kind_of(array.dtype)
        plain = array if kind else np.asarray(array).reshape(-1).view(np.uint8)
        return array, _open(plain)[1], array.shape, dtype.itemsize, kind, HOST

    @staticmethod
    def _native_order(dtype: np.dtype[Any]) -> np.dtype[Any]:
        return dtype if dtype.isnative else dtype.newbyteorder("=")

    def empty(self, like: Any, shape: Shape, kind: int) -> Description:
        if not kind and like.dtype.kind == "T":
            numbers, address, *_ = self.describe(np.empty(shape, np.int64))
            return _Numbered(like, numbers), address, shape, 8, OTHER, HOST
        dtype = NAMES[kind] if kind else self._native_order(like.dtype)
        return _NumPy.describe(self, np.ndarray(shape, dtype))

    def finish(self, made: Any, rows: int) -> Any:
        if type(made) is not _Numbered:
            return made if rows < 0 else made[:rows]
        numbers = self.finish(made.numbers, rows)
        result = np.zeros(numbers.shape, made.strings.dtype)
        result[numbers > 0] = made.strings.reshape(-1)[numbers[numbers > 0] - 1]
        return result

    def prepare_to_write(self, array: Any) -> bool:
        return bool(array.flags.carray and array.dtype.isnative)


def _may_carry_meaning(kind: type) -> bool:
    """Whether a subclass of ndarray may keep something beside its items, such as a unit."""
    hooks = {
        "__array_finalize__",
        "__array_ufunc__",
        "__array_function__",
        "__array_wrap__",
    }
    return any(
        hooks & vars(base).keys() and base.__module__.split(".")[0] != "numpy"
        for base in kind.__mro__
    )


class _Torch(Library):
    """A tensor's attributes give what __dlpack__ does, in a third of the time."""

    def __init__(self) -> None:
        self.torch: Any = importlib.import_module("torch")
        self.forward: Any = importlib.import_module("torch.autograd.forward_ad")
        self.dtypes = {kind: getattr(self.torch, name) for kind, name in NAMES.items()}
        self.kinds = {self.dtypes[kind]: kind for kind in DLPACK}

    def namespace(self, like: Any) -> Any:
        return self.torch

    def describe(self, array: Any) -> Description:
        if array.requires_grad and self.torch.is_grad_enabled():
            raise ValueError("gpuemit: has no gradients, so pass tensor.detach()")
        if (
            self.forward._current_level >= 0
            and self.forward.unpack_dual(array).tangent is not None
        ):
            raise ValueError("gpuemit: has no tangents, so pass the tensor's primal")
        if not (array.is_cuda or array.is_cpu):
            raise ValueError(f"gpuemit: cannot use a tensor on {array.device}")
        kind = self.kinds.get(array.dtype, OTHER)
        if (
            not array.is_contiguous()
            or array.is_neg()
            or (not kind and array.is_conj())
        ):
            array = array.resolve_conj().resolve_neg().contiguous()
        size = array.element_size()
        return array, array.data_ptr(), array.shape, size, kind, array.get_device()

    def empty(self, like: Any, shape: Shape, kind: int) -> Description:
        extents = shape or ((),)  # torch reads a tuple more slowly.
        if kind:
            made = like.new_empty(*extents, dtype=self.dtypes[kind])
        else:
            made = like.new_empty(*extents)
        kind = self.kinds.get(made.dtype, OTHER)
        size = made.element_size()
        return made, made.data_ptr(), shape, size, kind, made.get_device()

    def finish(self, made: Any, rows: int) -> Any:
        if rows < 0:
            return made
        if made.ndim == 1:
            return made.resize_(rows)
        return made.resize_(rows, *made.shape[1:])

    def stream(self, device: int) -> Stream:
        # torch.cuda.current_stream() takes a third as long as a short call.
        handle = self.torch._C._cuda_getCurrentRawStream(device)
        return (
            handle,
            None,
            True,
            bool(handle and self.torch.cuda.is_current_stream_capturing()),
        )

    def prepare_to_write(self, array: Any) -> bool:
        # So autograd finds out, if it has saved the tensor for a gradient.
        self.torch.autograd.graph.increment_version(array)
        return bool(array.is_contiguous() and not array.is_neg())

    def broadcast(self, value: Any, like: Any, shape: Shape, dtype: Any) -> Any:
        if isinstance(value, self.torch.Tensor):
            return value.to(like.device, dtype).expand(shape)
        return like.new_full(shape, value, dtype=dtype)


class _CuPy(Library):
    """An array's attributes give what __dlpack__ does, with no call to CUDA."""

    def __init__(self) -> None:
        self.cupy: Any = importlib.import_module("cupy")
        self.kinds = {np.dtype(n): k for n, k in BY_NAME.items() if n != "bfloat16"}

    def namespace(self, like: Any) -> Any:
        return self.cupy

    def describe(self, array: Any) -> Description:
        if not array.flags.c_contiguous:
            with array.device:
                array = array.copy(order="C")
        memory = array.data
        kind = self.kinds.get(array.dtype) or BY_NAME.get(array.dtype.name, OTHER)
        return array, memory.ptr, array.shape, array.itemsize, kind, memory.device_id

    def empty(self, like: Any, shape: Shape, kind: int) -> Description:
        dtype = NAMES[kind] if kind else like.dtype
        if like.data.device_id == self.cupy.cuda.runtime.getDevice():
            return self.describe(self.cupy.ndarray(shape, dtype))
        with like.device:
            return self.describe(self.cupy.ndarray(shape, dtype))

    def finish(self, made: Any, rows: int) -> Any:
        return made if rows < 0 else made[:rows]

    def stream(self, device: int) -> Stream:
        stream = self.cupy.cuda.get_current_stream(device)
        return stream.ptr, stream, True, bool(stream.ptr and stream.is_capturing())

    def prepare_to_write(self, array: Any) -> bool:
        return bool(array.flags.c_contiguous)

    def broadcast(self, value: Any, like: Any, shape: Shape, dtype: Any) -> Any:
        with like.device:
            if isinstance(value, int | float | complex):
                return self.cupy.full(shape, value, dtype)
            return self.cupy.broadcast_to(self.cupy.asarray(value, dtype), shape)


def ancestry(kind: type) -> set[str]:
    """The names of a class and its bases, as "package.Class", with no import."""
    return {f"{each.__module__.split('.')[0]}.{each.__name__}" for each in kind.__mro__}


def _is_arrow(kind: type) -> bool:
    methods = ("__arrow_c_stream__", "__arrow_c_array__", "__arrow_c_device_array__")
    return any(hasattr(kind, method) for method in methods)


_KNOWN = {"numpy.ndarray": _NumPy, "torch.Tensor": _Torch, "cupy.ndarray": _CuPy}


@functools.cache
def _instance(kind: type[Library]) -> Library:
    return kind()


def _library_of(kind: type) -> Library | None:
    """The library of an array's class; None for any other class."""
    names = ancestry(kind)
    # A masked array would lose its mask.
    if _is_arrow(kind) or names & {"numpy.MaskedArray", "numpy.generic"}:
        return None
    if "numpy.ndarray" in names and _may_carry_meaning(kind):
        raise TypeError(
            f"gpuemit: a {kind.__name__} may mean more than its items, which a result would lose;"
            " if they are all that matters, pass numpy.asarray() of it"
        )
    if names & {"numba.DeviceNDArrayBase", "gpuemit.CudaArray"}:
        return _instance(_cuda_arrays().CudaArrays)
    for name in names & _KNOWN.keys():
        return _instance(_KNOWN[name])
    return _instance(Library) if hasattr(kind, "__dlpack__") else None


def adopted(value: Any) -> Any:
    """Wraps what has only `__cuda_array_interface__`, which its class need not show."""
    if library_of(type(value)) or not hasattr(value, "__cuda_array_interface__"):
        return value
    return _cuda_arrays().CudaArray(value, value.__cuda_array_interface__)


is_arrow: Callable[[type], bool] = functools.cache(_is_arrow)
library_of: Callable[[type], Library | None] = functools.cache(_library_of)
_native.set_library_finder(library_of)
