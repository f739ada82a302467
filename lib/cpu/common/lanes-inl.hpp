// What the vector kernels share. Like them, it is compiled once for each of Highway's targets.
#if defined(GPUEMIT_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GPUEMIT_CPU_LANES_INL
#undef GPUEMIT_CPU_LANES_INL
#else
#define GPUEMIT_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "cpu/common/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace gpuemit::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Each target gives a Tag for the lanes it rearranges at once. pack() moves the kept lanes to the
// front, and unpack() moves the front lanes to the kept places. Other lanes are unspecified.
#if HWY_TARGET == HWY_AVX3_DL

template <class Lane>
using Tag = hn::ScalableTag<Lane>;

// Highway's packing zeroes the other lanes, which on Zen 4 and 5 waits for the last one's result.
template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> pack(hn::Vec<Tag<Lane>> lanes, Word kept) {
  const __m512i raw = lanes.raw;
  if constexpr (sizeof(Lane) == 1) {
    return {_mm512_mask_compress_epi8(raw, kept, raw)};
  } else if constexpr (sizeof(Lane) == 2) {
    return {_mm512_mask_compress_epi16(raw, static_cast<__mmask32>(kept), raw)};
  } else if constexpr (sizeof(Lane) == 4) {
    return {_mm512_mask_compress_epi32(raw, static_cast<__mmask16>(kept), raw)};
  } else {
    return {_mm512_mask_compress_epi64(raw, static_cast<__mmask8>(kept), raw)};
  }
}

// Highway 1.0.3 has no such operation.
template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> unpack(hn::Vec<Tag<Lane>> lanes, Word kept) {
  const __m512i raw = lanes.raw;
  if constexpr (sizeof(Lane) == 1) {
    return {_mm512_mask_expand_epi8(raw, kept, raw)};
  } else if constexpr (sizeof(Lane) == 2) {
    return {_mm512_mask_expand_epi16(raw, static_cast<__mmask32>(kept), raw)};
  } else if constexpr (sizeof(Lane) == 4) {
    return {_mm512_mask_expand_epi32(raw, static_cast<__mmask16>(kept), raw)};
  } else {
    return {_mm512_mask_expand_epi64(raw, static_cast<__mmask8>(kept), raw)};
  }
}

#elif HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

// Eight lanes at most keep the tables small. Highway's own packing of narrow lanes goes through
// memory.
template <class Lane>
using Tag = hn::CappedTag<Lane, 8>;

// For each set of kept lanes, where each part of the result comes from.
template <class Position, size_t kLanes, size_t kParts, bool kPacks>
alignas(64) constexpr auto kShuffles = [] {
  std::array<std::array<Position, kLanes * kParts>, size_t{1} << kLanes> shuffles{};
  for (size_t kept = 0; kept < shuffles.size(); ++kept) {
    size_t filled = 0;
    for (size_t part = 0; part < kLanes * kParts; ++part) {
      if ((kept >> part / kParts & 1) == 0) continue;
      shuffles[kept][kPacks ? filled : part] = static_cast<Position>(kPacks ? part : filled);
      ++filled;
    }
  }
  return shuffles;
}();

template <class Lane, bool kPacks>
HWY_INLINE hn::Vec<Tag<Lane>> shuffle(hn::Vec<Tag<Lane>> lanes, Word kept) {
  constexpr size_t kLanes = hn::MaxLanes(Tag<Lane>());
  using Part = std::conditional_t<kLanes * sizeof(Lane) <= 16, uint8_t, uint32_t>;
  // Widening the positions is a second shuffle, which only a long table repays.
  using Position = std::conditional_t<kLanes <= 4, Part, uint8_t>;
  const hn::Repartition<Part, Tag<Lane>> parts;
  const auto& table = kShuffles<Position, kLanes, sizeof(Lane) / sizeof(Part), kPacks>;
  const auto stored = hn::LoadU(hn::Rebind<Position, decltype(parts)>(), table[kept].data());
  auto bits = hn::BitCast(parts, lanes);
#if HWY_TARGET == HWY_AVX2
  asm("" : "+x"(bits.raw));  // AMD's cores permute a register faster than memory.
#endif
  if constexpr (sizeof(Part) == 1) {
    return hn::BitCast(Tag<Lane>(), hn::TableLookupBytes(bits, stored));
  } else if constexpr (sizeof(Position) == sizeof(Part)) {
    return hn::BitCast(Tag<Lane>(), hn::TableLookupLanes(bits, hn::IndicesFromVec(parts, stored)));
  } else {
    const auto indices = hn::IndicesFromVec(parts, hn::PromoteTo(parts, stored));
    return hn::BitCast(Tag<Lane>(), hn::TableLookupLanes(bits, indices));
  }
}

template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> pack(hn::Vec<Tag<Lane>> lanes, Word kept) {
  return shuffle<Lane, true>(lanes, kept);
}

template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> unpack(hn::Vec<Tag<Lane>> lanes, Word kept) {
  return shuffle<Lane, false>(lanes, kept);
}

#else

template <class Lane>
using Tag = hn::CappedTag<Lane, 1>;

template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> pack(hn::Vec<Tag<Lane>> lanes, Word /*kept*/) {
  return lanes;
}

template <class Lane>
HWY_INLINE hn::Vec<Tag<Lane>> unpack(hn::Vec<Tag<Lane>> lanes, Word /*kept*/) {
  return lanes;
}

#endif

static_assert(hn::MaxLanes(Tag<uint64_t>()) > 1 || HWY_TARGET == HWY_SCALAR ||
                  HWY_TARGET == HWY_EMU128,
              "a vector target must not take the one-lane branch");

#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_AVX2

HWY_INLINE Word pack_bits(Word bits, Word kept) { return _pext_u64(bits, kept); }
HWY_INLINE Word unpack_bits(Word bits, Word kept) { return _pdep_u64(bits, kept); }

#else

HWY_INLINE Word pack_bits(Word bits, Word kept) {
  Word packed = 0;
  for (int filled = 0; kept != 0; kept &= kept - 1, ++filled) {
    packed |= (bits >> std::countr_zero(kept) & 1) << filled;
  }
  return packed;
}

HWY_INLINE Word unpack_bits(Word bits, Word kept) {
  Word unpacked = 0;
  for (; kept != 0; kept &= kept - 1, bits >>= 1) unpacked |= (bits & 1) << std::countr_zero(kept);
  return unpacked;
}

#endif

HWY_INLINE int64_t count_bits(Word word) { return static_cast<int64_t>(hwy::PopCount(word)); }

// An item of several scalars need not be aligned as a lane, in an output or in Items.
template <class Lane>
HWY_INLINE void store_lane(Lane lane, Lane* to) {
  std::memcpy(static_cast<void*>(to), &lane, sizeof(Lane));
}

template <class Lane>
struct Items {
  const std::byte* data;

  [[nodiscard]] HWY_INLINE const std::byte* address(int64_t row) const {
    return data + row * int64_t{sizeof(Lane)};
  }
  [[nodiscard]] HWY_INLINE Lane one(int64_t row) const {
    Lane lane;
    std::memcpy(&lane, address(row), sizeof(Lane));
    return lane;
  }
  template <class Lanes = Tag<Lane>>
  [[nodiscard]] HWY_INLINE auto several(int64_t row, Lanes tag = {}) const {
    return hn::LoadU(tag, reinterpret_cast<const Lane*>(data) + row);
  }
  HWY_INLINE void look_past(int64_t row, int64_t bytes) const {
    prefetch_into_l2(address(row) + bytes);
  }
};

}  // namespace gpuemit::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
