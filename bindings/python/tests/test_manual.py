"""The code of the README and of docs/python.md, with the results that they state."""

import unittest

import gpuemit
import numpy
from test_support import main, needs


class Manual(unittest.TestCase):
    def test_filter(self):
        values = numpy.array([1, 300, 2, 4000])
        large = gpuemit.compact(values, gpuemit.column(values) > 100)
        self.assertEqual(large.tolist(), [300, 4000])

        rows, count = gpuemit.compact(values, values > 100, size=3)  # [300, 4000, 0], 2
        self.assertEqual((rows.tolist(), count), ([300, 4000, 0], 2))

    def test_split(self):
        ids, cells = numpy.array([50, 51, 52]), numpy.array([1, 0, 1])
        grouped, offsets = gpuemit.split(ids, cells, 2)  # [51, 50, 52], [0, 1, 3]
        self.assertEqual(grouped.tolist(), [51, 50, 52])
        self.assertEqual(offsets.tolist(), [0, 1, 3])

    @needs("pyarrow")
    def test_table(self):
        import pyarrow

        orders = pyarrow.table({"price": [120, None, 80], "city": ["A", "B", "C"]})
        dear = gpuemit.compact(orders, gpuemit.column("price") >= 100)  # 120 in A
        self.assertEqual(dear.to_pylist(), [{"price": 120, "city": "A"}])

    def test_kernel(self):
        pairs = gpuemit.Kernel(
            "for (int j = 0; j < x.size(); ++j) if (abs(x[i] - x[j]) < r) near.emit(j);",
            {"near": gpuemit.Output("int32", offsets="starts")},
        )
        made = pairs(3, x=numpy.array([0.0, 0.5, 9.0]), r=1.0)
        near, starts = made["near"], made["starts"]  # [0, 1, 0, 1, 2], [0, 2, 4, 5]
        self.assertEqual(near.tolist(), [0, 1, 0, 1, 2])
        self.assertEqual(starts.tolist(), [0, 2, 4, 5])


if __name__ == "__main__":
    main()
