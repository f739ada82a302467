// An item with no more than the headers may ask of it: it has no default constructor or assignment.
#pragma once

#include <cstdint>

namespace gpuemit::test {

template <class Scalar, int kWidth = 1>
struct Record {
  Record() = delete;

  const Scalar scalars[kWidth];
};

}  // namespace gpuemit::test
