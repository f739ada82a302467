#include "support/sweeps.hpp"

#include <algorithm>

#include "support/fixture.hpp"

namespace gpuemit::test {

std::ostream& operator<<(std::ostream& out, Room room) {
  constexpr std::array kNames{"ample", "exact", "short"};
  return out << kNames.at(static_cast<size_t>(room));
}

const std::vector<Shape>& item_shapes() {
  static const std::vector<Shape> all{
      GPUEMIT_BIT,        GPUEMIT_UINT8,       GPUEMIT_INT16,
      records(3),         GPUEMIT_FLOAT32,     records(4),
      GPUEMIT_INT64,      {GPUEMIT_UINT16, 4}, {GPUEMIT_FLOAT32, 3},
      {GPUEMIT_INT32, 4}, records(16),         {GPUEMIT_FLOAT64, 3},
      records(129),       records(4096),       records(kMaxNarrowBytes)};
  return all;
}

std::vector<int64_t> edge_lengths(Shape shape) {
  const int64_t most =
      std::min(scaled(1 << 17, 1 << 15), scaled(1 << 21, 1 << 18) / shape.item_bytes());
  std::vector<int64_t> lengths{0, 1, 2};
  for (int64_t power = 4; power <= most; power *= 2) {
    lengths.insert(lengths.end(), {power - 1, power, power + 1});
  }
  return lengths;
}

int64_t draw_length(Random& random, Shape shape) {
  const int64_t edge = random.pick(edge_lengths(shape));
  return random.chance(0.5) ? edge : random.below(edge + 1);
}

Place draw_place(Random& random, int64_t offsets) {
  // Mostly the device's memory: pinned memory is slow to allocate.
  constexpr std::array kLikely{Memory::kCreated, Memory::kCreated, Memory::kSlice,
                               Memory::kSlice,   Memory::kSlice,   Memory::kSlice,
                               Memory::kSlice,   Memory::kDevice,  Memory::kDevice,
                               Memory::kDevice,  Memory::kPageable};
  const Memory memory = random.chance(0.03) ? Memory::kPinned : random.pick(kLikely);
  return {memory, random.chance(0.25) ? 0 : random.below(offsets)};
}

Place at_byte(Random& random, int64_t byte, Shape shape) {
  if (shape.is_bits()) return {Memory::kSlice, 8 * byte + random.below(8)};
  return {shape.item_bytes() == 1 ? Memory::kSlice : Memory::kDevice, byte};
}

int64_t draw_room(Random& random, Room room, int64_t need, Shape shape) {
  if (room == Room::kAmple) return need + random.below(2 * offsets_for(shape.item_bytes()));
  if (room == Room::kExact || need == 0) return need;
  return random.chance(0.3) ? need - 1 : random.below(need);
}

int64_t draw_base(Random& random) {
  constexpr std::array<int64_t, 10> kBases{0, 0, 0, 1, 1, -1, -128, 1000, INT64_MIN + 1, INT64_MAX};
  return random.pick(kBases);
}

gpuemit_type draw_type(Random& random, Exact least, Exact most) {
  std::vector<gpuemit_type> fitting;
  for (const gpuemit_type type : kIntegerTypes) {
    if (facts(type).lowest <= least && most <= facts(type).highest) fitting.push_back(type);
  }
  return random.pick(fitting);
}

int64_t draw_position(Random& random, int64_t length) {
  return random.pick(std::array{int64_t{0}, length - 1, random.below(length)});
}

bool is_sampled(Random& random, int64_t light) { return random.below(scaled(1, light)) == 0; }

void run_described(const std::string& description, const std::function<void()>& test_case) {
  SCOPED_TRACE(description);
  test_case();
  if (testing::Test::HasFailure()) stop("the first case to fail is the last to run", Line());
}

}  // namespace gpuemit::test
