// Turns indices and keys into places, on every device.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/integers.hpp"

namespace gpuemit::core {

constexpr int64_t kNoPlace = -1;

// The integers that work on a scalar of Bits takes: no wider than they must be, as that is slow on
// a GPU.
template <class Bits>
using Widened = std::common_type_t<Bits, uint32_t>;

// The places that indices of one type can name from `base`, in an array of any length.
struct IndexLimits {
  GPUEMIT_HOST_DEVICE IndexLimits(Scalar scalar, int64_t index_base, bool counts_from_end = false)
      : base(index_base), from_end(counts_from_end) {
    __extension__ using Wide = __int128;
    const Wide values = Wide{1} << greater(8 * scalar.bytes, 1);
    const Wide lowest = (scalar.number == Number::kSigned ? -(values >> 1) : 0) - base;
    const Wide far = Wide{2} * kMaxItems;
    least = static_cast<int64_t>(lesser(greater(lowest, -far), far));
    end = static_cast<int64_t>(lesser(greater(lowest + values, -far), far));
  }

  int64_t base;
  bool from_end;
  int64_t least = 0;
  int64_t end = 0;
};

// The places from 0 to `length - 1`, as indices of one type name them from `base`. Those indices
// are consecutive, so each is some steps from the first.
class Places {
 public:
  GPUEMIT_HOST_DEVICE Places(Scalar scalar, int64_t base, int64_t length, bool from_end = false)
      : Places(IndexLimits(scalar, base, from_end), length) {}
  GPUEMIT_HOST_DEVICE Places(const IndexLimits& limits, int64_t length)
      : length_(length), first_place_(greater(limits.from_end ? -length : 0, limits.least)) {
    const int64_t end = lesser(length, limits.end);
    has_any_ = first_place_ < end;
    first_ = static_cast<uint64_t>(limits.base) + first_place_;
    last_steps_ = static_cast<uint64_t>(end - first_place_ - 1);
  }

  // `index` is as it is stored, or widened by its own signedness.
  template <class Bits>
  [[nodiscard]] GPUEMIT_HOST_DEVICE Widened<Bits> steps_to(Bits index) const {
    return static_cast<Bits>(index - static_cast<Bits>(first_));
  }
  template <class Steps>
  [[nodiscard]] GPUEMIT_HOST_DEVICE bool has(Steps steps) const {
    return has_any_ && steps <= static_cast<Steps>(last_steps_);
  }
  // That of the first index. It is negative if that counts from the end.
  [[nodiscard]] GPUEMIT_HOST_DEVICE int64_t first_place() const { return first_place_; }

  template <class Bits>
  [[nodiscard]] GPUEMIT_HOST_DEVICE int64_t of(Bits index) const {
    const auto steps = steps_to(index);
    if (!has(steps)) return kNoPlace;
    const int64_t place = first_place_ + static_cast<int64_t>(steps);
    return place < 0 ? place + length_ : place;
  }

 private:
  int64_t length_;
  int64_t first_place_;
  bool has_any_ = false;
  uint64_t first_ = 0;
  uint64_t last_steps_ = 0;
};

// As load_widened(), for a field or BIT too.
GPUEMIT_HOST_DEVICE uint64_t load_key(const Array& keys, int64_t index) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(keys.data);
  if (keys.is_bits())
    return bytes[(keys.first_bit + index) / 8] >> (keys.first_bit + index) % 8 & 1;
  uint64_t raw = 0;
  for (int i = 0; i < keys.item_bytes; ++i)
    raw |= uint64_t{bytes[index * keys.stride + i]} << 8 * i;
  return widened(raw, keys.scalar);
}

GPUEMIT_HOST_DEVICE BadIndex bad_index_at(const Array& indices, int64_t position, Fault fault) {
  return {fault, position, load_key(indices, position), indices.scalar.number};
}

}  // namespace gpuemit::core
