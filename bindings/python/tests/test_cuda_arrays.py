"""Arrays on a GPU from producers that gpuemit knows only by a protocol."""

import importlib
import unittest

import gpuemit
import numpy as np
from test_streams import CuPyStream, setUpModule  # noqa: F401
from test_support import main, needs

X = np.arange(100_000)


class Interface:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


class DLPack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        if options.get("stream") is None:
            options["stream"] = -1  # As a producer may: no stream, so no ordering.
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@needs("cupy")
class Protocols(unittest.TestCase):
    def setUp(self):
        self.cupy = importlib.import_module("cupy")

    def same(self, result, expected):
        read = (
            self.cupy.from_dlpack
            if hasattr(result, "__dlpack__")
            else self.cupy.asarray
        )
        np.testing.assert_array_equal(read(result).get(), expected, strict=True)

    def test_every_function(self):
        for wrap in (Interface, DLPack):
            x, keys = wrap(self.cupy.asarray(X)), wrap(self.cupy.asarray(X % 3))
            self.same(gpuemit.compact(x, keys), X[X % 3 != 0])
            self.same(gpuemit.compact([x], gpuemit.column(x) < 0)[0], X[:0])
            self.same(gpuemit.indices(gpuemit.column(keys) == x), X[:3])
            self.same(gpuemit.split(x, keys, 3)[0], (X % 3).argsort(stable=True))
            self.same(gpuemit.repeat(x, keys), X.repeat(X % 3))
            self.same(gpuemit.take(gpuemit.roll(x, 1), keys), np.roll(X, 1)[X % 3])
        x, keys = Interface(x.array), Interface(keys.array)
        self.same(gpuemit.where(keys, x, keys), np.where(X % 3, X, 0))
        self.assertRaisesRegex(TypeError, "with numbers", gpuemit.where, keys, x, 0)

    def test_strided_arrays(self):
        x = X.reshape(100, 10, 100)
        for wrap in (Interface, DLPack):
            for view in (lambda a: a.T, lambda a: a[::-3, 2, 1::2]):
                rolled = gpuemit.roll(wrap(view(self.cupy.asarray(x))), 1)
                self.same(rolled, np.roll(view(x), 1, 0))

    def test_a_call_waits_for_the_producers_stream(self):
        for wrap in (Interface, DLPack, Interface, DLPack):
            side = CuPyStream()
            with side.current():
                rolled = gpuemit.roll(wrap(*side.late(X)), 5)
            self.same(rolled, np.roll(X, 5))

    def test_a_kernel_writes_only_what_it_may(self):
        x = Interface(self.cupy.asarray(X))
        double = gpuemit.Kernel("x[i] *= 2;", writes=["x"])
        double(x, x=x)
        self.same(x, 2 * X)
        x.__cuda_array_interface__["data"] = (x.array.data.ptr, True)
        self.assertRaisesRegex(ValueError, "can change", double, x, x=x)
        x.__cuda_array_interface__["mask"] = x
        self.assertRaisesRegex(TypeError, "mask", gpuemit.roll, x, 1)

    @needs("numba")
    def test_numba_gets_its_own_arrays(self):
        cuda = importlib.import_module("numba.cuda")
        records = np.zeros(len(X), [("a", "i1"), ("b", "f8")])
        records["b"] = X
        for host in (X, records):
            data = cuda.to_device(host, stream=cuda.stream())
            kept = gpuemit.compact(data, cuda.to_device(X % 2 == 0))
            self.assertIs(type(kept), type(data))
            np.testing.assert_array_equal(kept.copy_to_host(), host[::2], strict=True)


if __name__ == "__main__":
    main()
