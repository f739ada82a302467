"""Arrays that have only `__cuda_array_interface__`, as Numba's do."""

import ctypes
import functools
import importlib
import math
from typing import Any

import numpy as np

from . import _native
from ._libraries import Description, Library, Shape, ancestry, kind_of
from ._types import NAMES

_DEVICE_ORDINAL = 9  # CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL
# The legacy and per-thread streams, which a call's own stream waits for in any case.
_DEFAULT_STREAMS = (None, 1, 2)


class CudaArray:
    """Memory on a GPU, for any consumer of `__cuda_array_interface__`."""

    def __init__(
        self, owner: object, interface: dict[str, Any], device: int | None = None
    ) -> None:
        self._owner, self._device = owner, device
        self.__cuda_array_interface__ = interface
        self.shape: Shape = tuple(interface["shape"])
        self.dtype = np.dtype(interface["typestr"])
        if self.dtype.kind == "V" and len(interface.get("descr") or ()) > 1:
            self.dtype = np.dtype(interface["descr"])

    def __len__(self) -> int:
        return self.shape[0]


def _over(
    owner: object, address: int, shape: Shape, dtype: np.dtype[Any], device: int
) -> CudaArray:
    interface = {
        "version": 3,
        "shape": shape,
        "typestr": dtype.str,
        "descr": dtype.descr,
        "data": (address if math.prod(shape) else 0, False),
    }
    return CudaArray(owner, interface, device)


@functools.cache
def _driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def _check(status: int, doing: str) -> None:
    if status != 0:
        raise ValueError(
            f"gpuemit: CUDA gave error {status} for {doing} of a __cuda_array_interface__"
        )


def _device_of(array: CudaArray) -> int:
    address = array.__cuda_array_interface__["data"][0]
    if array._device is not None or not address:
        return array._device or 0
    ordinal = ctypes.c_int()
    _check(
        _driver().cuPointerGetAttribute(
            ctypes.byref(ordinal), _DEVICE_ORDINAL, ctypes.c_uint64(address)
        ),
        "the address",
    )
    return ordinal.value


def gathered(
    address: int, shape: Shape, strides: Shape, size: int, device: int
) -> tuple[object, int]:
    """The owner and the address of a contiguous copy of strided items, of `size` bytes."""
    unit = math.gcd(size, *strides)
    places = np.zeros((), np.int64)
    for extent, stride in zip((*shape, size // unit), (*strides, unit), strict=True):
        places = places[..., None] + np.arange(extent) * (stride // unit)
    first, last = int(places.min()), int(places.max())
    span = _over(
        None, address + first * unit, (last + 1 - first,), np.dtype(f"V{unit}"), device
    )
    copy = _native.take((span,), places - first)[0]
    return copy, copy.__cuda_array_interface__["data"][0]


def _wrapped(array: Any) -> CudaArray:
    return (
        array
        if isinstance(array, CudaArray)
        else CudaArray(array, array.__cuda_array_interface__)
    )


def _strides(array: CudaArray) -> Shape:
    """Empty if the items are contiguous."""
    strides = tuple(array.__cuda_array_interface__.get("strides") or ())
    step = array.dtype.itemsize
    for extent, stride in zip(array.shape[::-1], strides[::-1], strict=False):
        if extent > 1 and stride != step and math.prod(array.shape):
            return strides
        step *= extent
    return ()


class CudaArrays(Library):
    def describe(self, array: Any) -> Description:
        array = _wrapped(array)
        interface, dtype = array.__cuda_array_interface__, array.dtype
        if interface.get("mask") is not None or dtype.hasobject or not dtype.isnative:
            raise TypeError(
                "gpuemit: cannot use a CUDA array with a mask, objects or swapped bytes"
            )
        if (stream := interface.get("stream")) not in _DEFAULT_STREAMS:
            _check(_driver().cuStreamSynchronize(ctypes.c_void_p(stream)), "the stream")
        owner, address, device = array, interface["data"][0] or 0, _device_of(array)
        if strides := _strides(array):
            owner, address = gathered(
                address, array.shape, strides, dtype.itemsize, device
            )
        return owner, address, array.shape, dtype.itemsize, kind_of(dtype), device

    def empty(self, like: Any, shape: Shape, kind: int) -> Description:
        source = _wrapped(like)
        dtype, device = (
            np.dtype(NAMES[kind]) if kind else source.dtype,
            _device_of(source),
        )
        owner, address = _native.allocate(device, math.prod(shape) * dtype.itemsize)
        made = like, owner, address, shape, dtype, device
        return made, address, shape, dtype.itemsize, kind_of(dtype), device

    def finish(self, made: Any, rows: int) -> Any:
        like, owner, address, shape, dtype, device = made
        result = _over(
            owner, address, shape if rows < 0 else (rows, *shape[1:]), dtype, device
        )
        if "numba.DeviceNDArrayBase" not in ancestry(type(like)):
            return result
        array = importlib.import_module("numba.cuda").as_cuda_array(result)
        # Numba's interface leaves out the fields of records.
        return array.view(like.dtype) if dtype.kind == "V" else array

    def prepare_to_write(self, array: Any) -> bool:
        array = _wrapped(array)
        return not (array.__cuda_array_interface__["data"][1] or _strides(array))

    def broadcast(self, value: Any, like: Any, shape: Shape, dtype: Any) -> Any:
        raise TypeError(
            "gpuemit.where: arrays that have only __cuda_array_interface__"
            " must agree in shape and type, and cannot be mixed with numbers"
        )
