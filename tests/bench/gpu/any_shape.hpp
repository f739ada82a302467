// Peers by hand that take any columns, item size, alignment, index type and condition. None checks
// its arguments, and each is told every length. Items have 1, 2, 3, 4, 8, 12, 16 or 64 bytes.
#pragma once

#include "gpu/columns.hpp"
#include "gpu/cub_emission.hpp"
#include "gpu/plain_kernels.hpp"

namespace gpuemit::bench {

// A condition as a kernel tests it. Only Test::kTerms has more than one column.
struct Predicate {
  Test test;
  int item_bytes;
  int terms;
  uint32_t first_bit;
  const std::byte* columns[kMostTerms];
};

enum class Packing {
  kKeep,       // With no input, the kept rows' indices.
  kPartition,  // One column into two, of which the second gets the rejected rows.
  kUnpack,
};

// Count, scan and pack: one kernel turns the condition into bits and counts them by tiles, and
// another reads only the rows that are kept.
class Packer {
 public:
  // The kernels' view.
  struct Marks {
    uint32_t items;
    uint32_t* bits;
    uint32_t* counts;  // Of each tile, or of all before it once they are scanned.
    bool are_scanned;
    uint32_t* ranks;  // How many are kept before each word; may be null.
    int32_t* total;
  };

  Packer(GpuCase& gpu, const Predicate& predicate, int64_t items, int32_t* count);

  // Writes the condition to any bits.
  void mark(uint32_t* bits) const;
  void pack(const Table& from, const Table& to, Packing packing = Packing::kKeep) const;
  void list(Integers kept) const { pack(table_of(nullptr), table_of(kept.data, kept.bytes)); }
  // Packs, and gives the number of kept rows before each offset.
  void pack_segments(const Table& from, const Table& to, Integers offsets, int64_t segments,
                     uint32_t* new_offsets) const;

 private:
  void count_and_pack(Marks marks, const Table& from, const Table& to, Packing packing) const;

  Predicate predicate_;
  cudaStream_t stream_;
  uint32_t tiles_;
  Scanner scanner_;
  Marks marks_;
};

// What becomes of the places that a condition rejects: they get `otherwise`, or zero if that is
// null, unless they are left alone. Kept places get `kept`, or bytes of 1 if that is null.
struct Choice {
  const std::byte* kept;
  const std::byte* otherwise;
  bool leaves_others;
};

void choose_by_hand(const Predicate& predicate, const Choice& choice, int item_bytes, int64_t items,
                    std::byte* output, cudaStream_t stream);

// How to move rows by index.
struct Moving {
  bool scatters = false;
  // Each column has blocks of its own, so the cache holds one column at a time.
  bool by_column = false;
  // Neighbouring blocks serve this many stretches of the indices. After a split, they then read one
  // stretch of the input together.
  uint32_t ways = 1;
  const uint32_t* limit = nullptr;    // Points to a smaller number of rows.
  const uint32_t* winners = nullptr;  // From find_winners(). Other rows are not scattered.
};

void move_by_hand(const Table& from, Integers indices, int64_t rows, const Table& to,
                  cudaStream_t stream, const Moving& moving = {});
// For each place, one more than the last row that goes there.
void find_winners(Integers indices, int64_t rows, uint32_t* winners, int64_t places,
                  cudaStream_t stream);
void gather_bits(const uint32_t* from, const uint32_t* indices, int64_t rows, uint32_t* to,
                 cudaStream_t stream);

// Toward the front, by fewer steps than the extent. Unless it rotates, the last steps get zeros.
void move_axis_by_hand(Axis axis, int64_t steps, bool rotates, int item_bytes,
                       const std::byte* input, std::byte* output, cudaStream_t stream);
void count_axis_by_hand(Axis axis, const Predicate& predicate, uint32_t* counts,
                        cudaStream_t stream);

}  // namespace gpuemit::bench
