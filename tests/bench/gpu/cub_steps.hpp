// Peers for whole steps: CUB's sort and selections, with kernels by hand between them. Each
// function allocates its scratch, and gives the work to time. Counts and indices have 32 bits.
#pragma once

#include "gpu/columns.hpp"

namespace gpuemit::bench {

// Radix sorts on just the bits of keys below `end`.
class Sorter {
 public:
  Sorter(GpuCase& gpu, int64_t most_rows);

  // Bits below `first_bit` are not sorted by.
  void sort(const uint32_t* keys, const uint32_t* values, uint32_t* sorted_values, int64_t rows,
            int64_t end, int first_bit = 0) const;
  // Sorts each column, of 4- or 8-byte items, by a copy of the keys as bytes.
  void sort_each_column(Integers keys, const Table& from, const Table& to, int64_t rows,
                        int64_t end) const;

  // These two are about the last sort().
  [[nodiscard]] const uint32_t* sorted_keys() const { return sorted_keys_; }
  // Where each of `parts` parts begins, and one more.
  void find_offsets(int64_t rows, uint32_t parts, uint32_t* offsets) const;

 private:
  cudaStream_t stream_;
  uint32_t* sorted_keys_;
  uint8_t* byte_keys_;
  int64_t scratch_bytes_;
  void* scratch_;
};

// Lists rows by key with a histogram, in which a row's atomic gives its rank. To be stable, each
// row then counts the earlier ones in its part, so parts have to be small.
Work order_by_histogram(GpuCase& gpu, Integers keys, int64_t rows, uint32_t parts, bool is_stable,
                        uint32_t* order);

// A histogram in shared memory and an atomic for each queue. Queue q begins at `q * rows`.
constexpr int kQueues = 8;
void fill_queues_by_hand(const uint32_t* keys, int64_t rows, uint32_t* queues, uint32_t* lengths,
                         cudaStream_t stream);

// Lists the rows whose key is, or is not, `none`; and leaves their number in `count`.
template <class Key>
Work cub_list(GpuCase& gpu, const Key* keys, int64_t rows, Key none, bool are_equal, uint32_t* list,
              uint32_t* count);
// The keys and rows of a list, side by side.
template <class Key>
void look_up_keys(const Key* keys, const uint32_t* list, int64_t count, uint32_t* found,
                  cudaStream_t stream);

void look_up_ranges(const uint32_t* offsets, const uint32_t* list, int64_t count, uint32_t* starts,
                    uint32_t* ends, cudaStream_t stream);

// For kSevenColumns. Lists the dead rows, and then each live row past the new end takes one's
// place.
Work fill_holes_by_hand(GpuCase& gpu, const uint8_t* alive, int64_t rows, Table table);

}  // namespace gpuemit::bench
