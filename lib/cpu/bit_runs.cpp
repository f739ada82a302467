#include "cpu/bit_runs.hpp"

#include <atomic>
#include <cstring>

#include "core/bits.hpp"

namespace gpuemit::cpu {
namespace {

std::atomic_ref<uint8_t> shared_byte(std::byte* data, int64_t bit) {
  return std::atomic_ref(reinterpret_cast<uint8_t*>(data)[bit >> 3]);
}

// Copies bits that land within one byte.
void store_edge(std::byte* to, int64_t to_bit, const std::byte* from, int64_t from_bit,
                int64_t count) {
  if (count == 0) return;
  const int64_t shift = to_bit & 7;
  const Word changed = core::low_bits(count) << shift;
  const Word bits = core::load_bits(from, from_bit, count) << shift;
  const auto target = shared_byte(to, to_bit);
  uint8_t old = target.load(std::memory_order_relaxed);
  while (!target.compare_exchange_weak(old, static_cast<uint8_t>((old & ~changed) | bits),
                                       std::memory_order_relaxed)) {
  }
}

}  // namespace

void load_bit_run(const core::Array& column, Rows rows, Word* words) {
  const int64_t first = column.first_bit + rows.first;
  const int64_t shift = first & 7;
  const int64_t last_byte = (shift + rows.count - 1) >> 3;
  const int64_t last_word = words_for(rows.count) - 1;
  const uint8_t tail =
      shared_byte(column.data, first + rows.count - 1).load(std::memory_order_relaxed);
  const bool tail_fits = last_byte >> 3 == last_word;

  auto* bytes = reinterpret_cast<uint8_t*>(words);
  words[last_word] = 0;
  bytes[0] = shared_byte(column.data, first).load(std::memory_order_relaxed);
  if (last_byte > 1) {
    std::memcpy(bytes + 1, column.data + (first >> 3) + 1, static_cast<size_t>(last_byte - 1));
  }
  if (tail_fits) bytes[last_byte] = tail;
  if (shift == 0) return;

  const auto joined = [shift](Word low, Word high) { return low >> shift | high << (64 - shift); };
  for (int64_t i = 0; i < last_word; ++i) words[i] = joined(words[i], words[i + 1]);
  words[last_word] = joined(words[last_word], tail);
}

void store_bit_run(const core::Array& column, Rows rows, const Word* words) {
  const auto* from = reinterpret_cast<const std::byte*>(words);
  const int64_t first = column.first_bit + rows.first;
  const int64_t head = std::min(rows.count, -first & 7);
  const int64_t tail = (rows.count - head) & 7;
  const int64_t before_tail = rows.count - tail;
  store_edge(column.data, first, from, 0, head);
  core::copy_bits(column.data, first + head, from, head, before_tail - head);
  store_edge(column.data, first + before_tail, from, before_tail, tail);
}

}  // namespace gpuemit::cpu
