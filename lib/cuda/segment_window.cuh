// A run of outputs in one warp's shared memory, as the segments that they belong to.
//
// A bit marks each segment's first output, so any output finds its segment by counting bits, and
// the work of writing does not depend on how the counts are spread.
#pragma once

#include "cuda/copy_items.cuh"

namespace gpuemit::gpu {

class SegmentWindow {
 public:
  static constexpr int kRows = 16;
  static constexpr int kItems = kRows * kLanes;
  static constexpr int kMostOutputs = 16384;

  // Calls visit(row, position) with the sum of the counts before each of the lane's items.
  template <class Visit>
  __device__ static void scan(const uint64_t (&counts)[kRows], uint64_t total, Visit visit) {
    if (total <= INT32_MAX) {
      scan_as<uint32_t>(counts, visit);
    } else {
      scan_as<uint64_t>(counts, visit);
    }
  }

  // Takes outputs `begin` to `begin + size - 1` of a warp's items. Each segment that has some gets
  // entry_of(row, head), where `head` is its first output's place in the window, or before it.
  template <class EntryOf>
  __device__ void build(const uint64_t (&counts)[kRows], uint64_t total, int64_t begin, int size,
                        EntryOf entry_of) {
    const int words = size / 32 + 2;
    for (int word = lane_index(); word < words; word += kLanes) heads_[word] = 0;
    __syncwarp();
    int listed = 0;
    scan(counts, total, [&](int row, auto position) {
      using Signed = std::make_signed_t<decltype(position)>;
      const Signed head = static_cast<Signed>(position) - static_cast<Signed>(begin);
      const auto count = static_cast<Signed>(counts[row]);
      const bool inside = count != 0 && head < size && head + count > 0;
      const uint32_t lanes = __ballot_sync(kAllLanes, inside);
      if (inside) {
        const auto place = static_cast<int>(greater<Signed>(head, 0));
        entries[listed + __popc(lanes & first_bits(lane_index()))] = entry_of(row, int64_t{head});
        atomicOr(&heads_[place >> 5], 1U << (place & 31));
      }
      listed += __popc(lanes);
    });
    __syncwarp();
    for (int first = 0, before = -1; first < words; first += kLanes) {
      const int word = first + lane_index();
      const int mine = word < words ? __popc(heads_[word]) : 0;
      const int inclusive = warp_inclusive_sum(mine);
      if (word < words) before_[word] = static_cast<int16_t>(before + inclusive - mine);
      before += __shfl_sync(kAllLanes, inclusive, kLanes - 1);
    }
  }

  __device__ uint64_t entry_at(int output) const { return entries[segment_of(output)]; }

  // Stores value_of(entry, output) for the first `count` outputs, a vector a thread.
  template <class T, class ValueOf>
  __device__ void store_values(T* to, int count, ValueOf value_of) const {
    constexpr int kEach = kPerVector<T>;
    const int head = lesser<int>(count, (-skew_of(to) & (kVectorBytes - 1)) / sizeof(T));
    const int vectors = (count - head) / kEach;
    store_vectors<4>(reinterpret_cast<uint4*>(to + head), vectors, lane_index(), kLanes,
                     [&](int index) {
                       const int first = head + index * kEach;
                       const uint32_t heads =
                           __funnelshift_r(heads_[first >> 5], heads_[(first >> 5) + 1], first);
                       const uint64_t* entry = entries + segment_of(first);
                       T values[kEach];
#pragma unroll
                       for (int i = 0; i < kEach; ++i) {
                         if (i > 0 && (heads >> i & 1) != 0) ++entry;
                         values[i] = static_cast<T>(value_of(*entry, first + i));
                       }
                       return vector_of(values);
                     });
    const int edge = lane_index() < head ? lane_index() : lane_index() + vectors * kEach;
    if (edge < count) to[edge] = static_cast<T>(value_of(entry_at(edge), edge));
  }

  // Copies item source_of(entry, output) of `from` for the first `count` outputs.
  template <class SourceOf>
  __device__ void store_items(const Target& to, const Array& from, int count, uint32_t* byte_locks,
                              SourceOf source_of) const {
    gather_items<16>(to, from, count, lane_index(), kLanes, byte_locks,
                     [&](int output) { return source_of(entry_at(output), output); });
  }

  uint64_t entries[kItems];

 private:
  template <class Sum, class Visit>
  __device__ static void scan_as(const uint64_t (&counts)[kRows], Visit visit) {
    Sum before = 0;
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const auto count = static_cast<Sum>(counts[row]);
      const Sum inclusive = warp_inclusive_sum(count);
      visit(row, before + inclusive - count);
      before += __shfl_sync(kAllLanes, inclusive, kLanes - 1);
    }
  }

  __device__ int segment_of(int output) const {
    return before_[output >> 5] + __popc(heads_[output >> 5] << (~output & 31));
  }

  uint32_t heads_[kMostOutputs / 32 + 4];
  int16_t before_[kMostOutputs / 32 + 4];  // The last segment to begin in an earlier word.
};

}  // namespace gpuemit::gpu
