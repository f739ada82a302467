// The launch of a pass that counts digits.
#include "cuda/common/bad_index.cuh"
#include "cuda/common/bits.cuh"
#include "cuda/common/integers.cuh"
#include "cuda/common/sampling.cuh"
#include "cuda/split/pass.cuh"

namespace gpuemit::gpu {
namespace {

// Counts the digits of keys of one size. A key with no part is counted after the last digit.
template <class Key>
class Counter {
 public:
  static constexpr int kSlots = sizeof(Key) == 8 ? 8 : 16;
  static constexpr int kPartItems = kSlots * kWarpSize;

  // A later pass has the parts as its keys.
  __device__ Counter(const Pass& pass, uint32_t* counts)
      : pass_(pass),
        keys_(pass.is_first ? pass.job.operands[pass.keys.operand].array : pass.parts),
        counts_(counts),
        length_(pass.keys.length_of == kNoOperand ? pass.keys.parts
                                                  : length_of(pass.job.args[pass.keys.length_of])),
        places_(pass.keys.limits, length_) {}

  __device__ const Array& keys() const { return keys_; }

  // The first pass also writes the keys as narrow parts, for all that follows.
  __device__ void count(Pass::Chunk chunk, bool tallies) const {
    const bool is_plain = is_one_word(keys_);
    const auto no_part = static_cast<uint32_t>(pass_.keys.parts);
    const auto first_part = static_cast<uint32_t>(places_.first_place());
    const auto rows = static_cast<int>(greater<int64_t>(chunk.end - chunk.begin, 0));
    const Key* keys = reinterpret_cast<const Key*>(keys_.data) + chunk.begin;
    for (int first = warp_index() * kPartItems; first < rows; first += kSplitWarps * kPartItems) {
      const int valid = lesser(rows - first, kPartItems);
      Widened<Key> loaded[kSlots];
      is_plain ? load_runs(loaded, keys + first, valid)
               : load_loose(loaded, chunk.begin + first, valid);
      uint32_t parts[kSlots];
      const auto count_up_to = [&](int left) {
#pragma unroll
        for (int slot = 0; slot < kSlots; ++slot) {
          const auto steps = places_.steps_to(static_cast<Key>(loaded[slot]));
          const bool has_part = places_.has(steps);
          const uint32_t part = first_part + static_cast<uint32_t>(steps);
          // One that counts from the end has wrapped.
          parts[slot] = has_part ? lesser(part, part + static_cast<uint32_t>(length_)) : no_part;
          const uint32_t digit =
              has_part ? parts[slot] >> pass_.shift & (pass_.bins() - 1) : kMaxBins;
          if (past_first_slot(slot) < left) atomicAdd(&counts_[digit], 1);
        }
      };
      valid == kPartItems ? count_up_to(kPartItems) : count_up_to(valid - item_in_slot(0));
      if (!pass_.is_first) continue;
      if (tallies) tally(parts, valid - item_in_slot(0));
      with_part(pass_.parts, [&](auto zero) {
        store_runs(reinterpret_cast<decltype(zero)*>(pass_.parts.data) + chunk.begin + first, valid,
                   parts);
      });
    }
  }

  __device__ void record_first_bad(Pass::Chunk chunk) const {
    for (int64_t row = chunk.begin + thread_index(); row < chunk.end; row += kSplitThreads) {
      if (places_.of(load_key(keys_, row)) == kNoPlace) return record_bad_index(pass_.job, row);
    }
  }

 private:
  // Neighbouring rows share a few parts, and each of those takes one atomic.
  __device__ void tally(const uint32_t (&parts)[kSlots], int left) const {
    const auto no_part = static_cast<uint32_t>(pass_.keys.parts);
#pragma unroll
    for (int slot = 0; slot < kSlots; ++slot) {
      const uint32_t part = past_first_slot(slot) < left ? parts[slot] : no_part;
      const uint32_t alike = __match_any_sync(kFullMask, part);
      if (part != no_part && alike >> lane_index() == 1)
        atomicAdd(pass_.tally + part, __popc(alike));
    }
  }

  // As load_runs(), for a field or BIT.
  __device__ void load_loose(Widened<Key> (&loaded)[kSlots], int64_t first, int valid) const {
    const auto load_each = [&](auto load) {
#pragma unroll
      for (int slot = 0; slot < kSlots; ++slot)
        loaded[slot] = load(first + lesser(item_in_slot(slot), valid - 1));
    };
    if (sizeof(Key) == 1 && keys_.is_bits())
      return load_each([this](int64_t row) { return load_bits(keys_, row, 1); });
    if (is_aligned(keys_, sizeof(Key))) {
      return load_each([this](int64_t row) {
        return *reinterpret_cast<const Key*>(keys_.data + row * keys_.stride);
      });
    }
    load_each([this](int64_t row) {
      Key key;
      memcpy(&key, keys_.data + row * keys_.stride, sizeof key);
      return key;
    });
  }

  const Pass& pass_;
  Array keys_;
  uint32_t* counts_;
  int64_t length_;
  Places places_;
};

template <class Key>
__global__ void __launch_bounds__(kSplitThreads, tuning::Split::kBlocks)
    count_kernel(const __grid_constant__ Pass pass) {
  __shared__ uint32_t counts[kMaxBins + 1];
  await_earlier_launch();
  if (pass.is_skipped()) return;
  for (int bin = thread_index(); bin <= kMaxBins; bin += kSplitThreads) counts[bin] = 0;
  const int64_t rows = pass.rows();
  const Pass::Chunk chunk = pass.chunk_of(rows);
  const Counter<Key> counter(pass, &in_shared(counts[0]));
  bool tallies = false;
  if (pass.tally != nullptr) {
    const Sample sample = sample_of(counter.keys(), rows, pass.near);
    tallies = rows > 0 && !sample.is_shuffled && !sample.is_hot;
    if (blockIdx.x == 0 && thread_index() == 0) pass.job.handoff->skips_passes = tallies;
  }
  __syncthreads();
  counter.count(chunk, tallies);
  __syncthreads();
  if (counts[kMaxBins] != 0 && !pass.keys.drops_outside) counter.record_first_bad(chunk);
  for (int bin = thread_index(); bin < pass.bins(); bin += kSplitThreads) {
    pass.chunk_counts[blockIdx.x * pass.bins() + bin] = counts[bin];
    if (counts[bin] != 0)
      atomicAdd(&pass.group_counts[blockIdx.x / kGroupChunks * pass.bins() + bin], counts[bin]);
  }
}

}  // namespace

void launch_count(Device& device, const Pass& pass) {
  with_scalar_bits(greater(pass.key_bytes, 1), [&](auto zero) {
    device.launch(shape_of(count_kernel<decltype(zero)>, kSplitThreads), pass.chunks, pass);
  });
}

}  // namespace gpuemit::gpu
