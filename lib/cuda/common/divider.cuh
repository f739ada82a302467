// Division by a number that is fixed for a loop.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit::gpu {

// Divides numbers that are not negative, in a few instructions.
class Divider {
 public:
  __device__ explicit Divider(int divisor)
      : divisor_(divisor), inverse_(0xffffffff / static_cast<uint32_t>(divisor)) {}

  __device__ int quotient(int value) const {
    const auto low = static_cast<int>(__umulhi(value, inverse_));
    return value - low * divisor_ >= divisor_ ? low + 1 : low;
  }

 private:
  int divisor_;
  uint32_t inverse_;
};

}  // namespace gpuemit::gpu
