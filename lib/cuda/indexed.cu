// Gather and scatter.
#include "core/segments.hpp"
#include "cuda/copy_items.cuh"
#include "cuda/divider.cuh"
#include "cuda/integers.cuh"

namespace gpuemit::gpu {
namespace {

constexpr int kWarps = 8;
constexpr int kRows = 8;
constexpr int kMostPartItems = kRows * kLanes;
constexpr int kPartBytes = 64 << 10;

enum class Task : uint8_t { kGather, kCheck, kScatter };

struct Parameters {
  Frame frame;
  Indexed indexed;
  int part_items;  // A warp takes this many indices at a time.
};

// A word that lies wholly inside the array can take an atomic. All its bits must go one way.
__device__ void store_one_bit(const Target& to, int64_t item, bool set, uint32_t* byte_locks) {
  const int64_t bit = to.array.first_bit + item;
  auto* byte = reinterpret_cast<uint8_t*>(to.array.data) + bit / 8;
  const int skew = skew_of(byte) % 4;
  const int64_t word_item = item - (skew * 8 + bit % 8);
  if (word_item < 0 || word_item + 32 > to.room) {
    return merge_into_byte(byte, uint32_t{set} << bit % 8, 1U << bit % 8, byte_locks);
  }
  auto* word = reinterpret_cast<uint32_t*>(byte - skew);
  const uint32_t mask = 1U << (skew * 8 + bit % 8);
  if (set) {
    atomicOr(word, mask);
  } else {
    atomicAnd(word, ~mask);
  }
}

__device__ void scatter_items(const Target& to, const Array& from, int64_t first, int count,
                              const int64_t* places, uint32_t* byte_locks) {
  if (from.is_bits()) {
    for (int i = lane_index(); i < count; i += kLanes) {
      store_one_bit(to, places[i], load_bits(from, first + i, 1) != 0, byte_locks);
    }
    return;
  }
  with_unit(unit_of(from, to.array), [&](auto zero) {
    using Unit = decltype(zero);
    const int units = from.item_bytes / int{sizeof(Unit)};
    const Unit* source = reinterpret_cast<const Unit*>(from.data) + first * units;
    const Divider by_units(units);
#pragma unroll 4
    for (int i = lane_index(); i < count * units; i += kLanes) {
      const int item = by_units.quotient(i);
      reinterpret_cast<Unit*>(to.array.data)[(places[item] - item) * units + i] = source[i];
    }
  });
}

template <Task kTask>
__global__ void __launch_bounds__(kWarps* kLanes)
    indexed_kernel(const __grid_constant__ Parameters with) {
  __shared__ int64_t all_places[kWarps][kMostPartItems];
  int64_t* places = all_places[warp_index()];
  const Frame& frame = with.frame;
  const TileChain chain(frame.chain);
  const Flaw checked = kTask == Task::kScatter ? frame.carry->flaw : 0;
  const int64_t items = checked == 0 ? open(frame).items : 0;
  const ColumnPair column = frame.columns[0];
  const int64_t length =
      length_of(frame.accounts[kTask == Task::kGather ? column.input : column.output]);
  const Array indices = frame.operands[with.indexed.indices].array;
  const Array input = frame.operands[column.input].array;

  for (int64_t first = (int64_t{blockIdx.x} * kWarps + warp_index()) * with.part_items;
       first < items; first += int64_t{gridDim.x} * kWarps * with.part_items) {
    const auto count = static_cast<int>(lesser<int64_t>(items - first, with.part_items));
    uint64_t raw[kRows];
    load_scalars(raw, indices, first, count);
    bool outside = false;
    __syncwarp();
#pragma unroll
    for (int row = 0; row < kRows; ++row) {
      const int i = item_in_slot(row);
      const int64_t place =
          position_of(widened(raw[row], indices.scalar), indices.scalar.number, with.indexed.base);
      outside |= i < count && (place < 0 || place >= length);
      if (kTask != Task::kCheck) places[i] = place;
    }
    __syncwarp();
    if (__any_sync(kAllLanes, outside)) {
      if (lane_index() == 0) chain.record(flaw_of(Argument::kIndices, Cause::kOutOfRange));
      break;
    }
    if constexpr (kTask == Task::kGather) {
      const Target to(frame, column.output, first);
      gather_items<8>(to, input, to.fitting(count), lane_index(), kLanes, frame.byte_locks,
                      [places](int i) { return places[i]; });
    } else if constexpr (kTask == Task::kScatter) {
      scatter_items(Target(frame, column.output, 0), input, first, count, places, frame.byte_locks);
    }
  }
  if (const auto ending = chain.finish(); ending.is_last)
    close(frame, checked | ending.flaw, items);
}

template <Task kTask>
void run(const Launch& launch, const Parameters& with) {
  const KernelShape kernel = shape_of(indexed_kernel<kTask>, kWarps * kLanes);
  const int64_t blocks = divide_up<int64_t>(launch.job.bound, kWarps * with.part_items);
  launch.device.launch(kernel, lesser<int64_t>(blocks, 8 * launch.device.resident_blocks(kernel)),
                       with);
}

}  // namespace

void move_indexed(const Launch& launch, const Indexed& indexed) {
  Parameters with{frame_of(launch), indexed,
                  lesser(kPartBytes / widest_item(launch.job), kMostPartItems)};
  if (!indexed.scatters) return run<Task::kGather>(launch, with);
  with.frame.is_last = false;
  run<Task::kCheck>(launch, with);
  with.frame.is_last = true;
  run<Task::kScatter>(launch, with);
}

}  // namespace gpuemit::gpu
