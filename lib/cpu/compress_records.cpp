#include "cpu/compress_records.hpp"

#include <array>
#include <cstring>

#include "core/bits.hpp"

namespace gpuemit::cpu {
namespace {

// An item of kPiece to 2 * kPiece bytes is two overlapping moves, which cost far less than a call.
template <size_t kPiece>
void copy_in_two_pieces(const Mask& mask, const std::byte* from, int64_t item_bytes, std::byte* to,
                        int64_t count) {
  const size_t second = static_cast<size_t>(item_bytes) - kPiece;
  for_each_kept(mask.data(), count, [&](int64_t row) {
    const std::byte* item = from + row * item_bytes;
    std::array<std::byte, kPiece> head;
    std::array<std::byte, kPiece> tail;
    std::memcpy(head.data(), item, kPiece);
    std::memcpy(tail.data(), item + second, kPiece);
    std::memcpy(to, head.data(), kPiece);
    std::memcpy(to + second, tail.data(), kPiece);
    to += item_bytes;
  });
}

void copy_runs(const Mask& mask, const std::byte* from, int64_t item_bytes, std::byte* to,
               int64_t count) {
  for (const Word* words = mask.data(); count > 0; from += kWordRows * item_bytes) {
    for (Word word = *words++; word != 0 && count > 0;) {
      const int first = std::countr_zero(word);
      const int64_t run = std::min<int64_t>(std::countr_one(word >> first), count);
      std::memmove(to, from + first * item_bytes, static_cast<size_t>(run * item_bytes));
      to += run * item_bytes;
      count -= run;
      word &= ~core::low_bits(first + run);
    }
  }
}

}  // namespace

void compress_records(const Mask& mask, const std::byte* from, int64_t item_bytes, std::byte* to,
                      int64_t count) {
  if (item_bytes <= 4) return copy_in_two_pieces<2>(mask, from, item_bytes, to, count);
  if (item_bytes <= 8) return copy_in_two_pieces<4>(mask, from, item_bytes, to, count);
  if (item_bytes <= 16) return copy_in_two_pieces<8>(mask, from, item_bytes, to, count);
  if (item_bytes <= 32) return copy_in_two_pieces<16>(mask, from, item_bytes, to, count);
  if (item_bytes <= 64) return copy_in_two_pieces<32>(mask, from, item_bytes, to, count);
  copy_runs(mask, from, item_bytes, to, count);
}

}  // namespace gpuemit::cpu
