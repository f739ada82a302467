// Tiles, through a shift by up to the halo.
#include <array>
#include <cstring>

#include "device/tile_kernels.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

constexpr std::array<dim3, 5> kTileBlocks{{{256}, {32}, {5}, {7, 5, 3}, {1024}}};

class Tiles : public DeviceTest {
 protected:
  // The input has no guards, so a sanitizer sees a read past its end.
  void check(void (*shift)(const Shifting&), Shape shape, int64_t length, int64_t from_offset,
             int64_t to_offset) {
    const Items items = random().items(shape, length);
    const GuardedBuffer from = input(items, {Memory::kDevice, from_offset, false});
    GuardedBuffer to = holding(random().items(shape, length), 20, {Memory::kDevice, to_offset});
    const std::array distances{-kTileHalo, -6, -1, 0, 1, 4, kTileHalo};
    const std::array leads{0, 0, 3, 2 * kTileItems};
    const Shifting work{random().pick(kTileBlocks), data_of(from),       data_of(to), length,
                        random().pick(distances),   random().pick(leads)};
    SCOPED_TRACE(testing::Message() << length << " items from " << from_offset << " to "
                                    << to_offset << ", by " << work.distance);
    shift(work);

    Items expected(shape, Bytes(items.bytes().size(), kOutside));
    for (int64_t i = 0; i < length; ++i) {
      const int64_t source = i + work.distance;
      if (source < 0 || source >= length) continue;
      std::memcpy(expected.at(i), items.at(source), items.item_bytes());
    }
    to.expect(expected);
  }
};
GPUEMIT_ON_DEVICES(Tiles, "cuda");

TEST_P(Tiles, MoveBytesAtEveryPairOfAlignments) {
  for (int from = 0; from < 16; ++from) {
    for (int64_t to = 0; to < 16; to += scaled(1, 5)) {
      check(shift_bytes, GPUEMIT_UINT8, int64_t{3} * kTileItems + random().below(40), from, to);
    }
  }
}

TEST_P(Tiles, TakeEveryLengthNearAnEdge) {
  for (const int edge : {0, kTileItems - 25}) {
    for (int64_t length = edge; length < edge + 50; length += scaled(1, 7)) {
      check(shift_bytes, GPUEMIT_UINT8, length, random().below(16), random().below(16));
      check(shift_bytes_by_words, GPUEMIT_UINT8, length, random().below(16), random().below(16));
      check(shift_triples, {GPUEMIT_INT32, 3}, length, random().below(4), random().below(4));
    }
  }
}

}  // namespace
}  // namespace gpuemit::test
