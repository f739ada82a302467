#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

#include "gpu/cub_select.hpp"

namespace gpuemit::bench {
namespace {

template <class Item>
struct BelowThreshold {
  __device__ bool operator()(Item item) const { return item < limit; }
  Item limit = threshold(sizeof(Item));
};

struct MaskBit {
  __host__ __device__ bool operator()(uint32_t index) const {
    return (words[index / 32] >> index % 32 & 1) != 0;
  }
  const uint32_t* words;
};

using Positions = thrust::counting_iterator<uint32_t>;

struct Record64 {
  uint4 parts[4];
};

// A selection takes its length in 64 bits, but a partition follows the type that it is given.
int32_t narrow_items(const CubSelection& call) { return static_cast<int32_t>(call.workload.items); }

std::invalid_argument not_compiled(const Workload& workload) {
  return std::invalid_argument("this peer is not compiled for " + full_name(workload));
}

const uint8_t* byte_flags(const CubSelection& call) {
  return static_cast<const uint8_t*>(call.mask) + call.workload.skipped;
}

auto bit_flags(const CubSelection& call) {
  return thrust::make_transform_iterator(Positions(call.workload.skipped),
                                         MaskBit{static_cast<const uint32_t*>(call.mask)});
}

template <class Input, class Flags, class Item>
void select_flagged(CubSelection& call, Input input, Flags flags, Item* output) {
  check(cub::DeviceSelect::Flagged(call.scratch, call.scratch_bytes, input, flags, output,
                                   call.count, call.workload.items, call.stream));
}

template <class Item>
void select(CubSelection& call, const Item* input, Item* output) {
  if (call.workload.test == Test::kBits) {
    select_flagged(call, input, bit_flags(call), output);
  } else if (call.workload.test == Test::kBytes) {
    select_flagged(call, input, byte_flags(call), output);
  } else {
    check(cub::DeviceSelect::If(call.scratch, call.scratch_bytes, input, output, call.count,
                                call.workload.items, BelowThreshold<Item>{}, call.stream));
  }
}

template <class Item, class Flag = uint8_t>
void select_masked(CubSelection& call, const void* input, void* output) {
  select_flagged(call, static_cast<const Item*>(input),
                 static_cast<const Flag*>(call.mask) + call.workload.skipped,
                 static_cast<Item*>(output));
}

template <class Item>
void select_changes(CubSelection& call, const void* input, void* output) {
  check(cub::DeviceSelect::Unique(call.scratch, call.scratch_bytes, static_cast<const Item*>(input),
                                  static_cast<Item*>(output), call.count, call.workload.items,
                                  call.stream));
}

// Outside the select grid, only the pairs of a test and a size that some case uses are compiled.
void select_off_grid(CubSelection& call, const void* input, void* output) {
  const auto is = [&](Test test, int item_bytes) {
    return call.workload.test == test && call.workload.item_bytes == item_bytes;
  };
  if (is(Test::kBytes, 3)) return select_masked<uchar3>(call, input, output);
  if (is(Test::kBytes, 12)) return select_masked<uint3>(call, input, output);
  if (is(Test::kBytes, 16)) return select_masked<uint4>(call, input, output);
  if (is(Test::kBytes, 64)) return select_masked<Record64>(call, input, output);
  if (is(Test::kWords, 4)) return select_masked<uint32_t, uint32_t>(call, input, output);
  if (is(Test::kChanges, 1)) return select_changes<uint8_t>(call, input, output);
  if (is(Test::kChanges, 4)) return select_changes<uint32_t>(call, input, output);
  throw not_compiled(call.workload);
}

template <class Item>
void select_in_place(CubSelection& call, Item* items) {
  if (call.workload.test == Test::kBytes) {
    check(cub::DeviceSelect::Flagged(call.scratch, call.scratch_bytes, items, byte_flags(call),
                                     call.count, call.workload.items, call.stream));
  } else {
    check(cub::DeviceSelect::If(call.scratch, call.scratch_bytes, items, call.count,
                                call.workload.items, BelowThreshold<Item>{}, call.stream));
  }
}

template <class Item>
void partition(CubSelection& call, const Item* input, Item* output) {
  if (call.workload.test == Test::kBytes) {
    check(cub::DevicePartition::Flagged(call.scratch, call.scratch_bytes, input, byte_flags(call),
                                        output, call.count, narrow_items(call), call.stream));
  } else {
    check(cub::DevicePartition::If(call.scratch, call.scratch_bytes, input, output, call.count,
                                   narrow_items(call), BelowThreshold<Item>{}, call.stream));
  }
}

template <class Visit>
void with_wide_item_type(const Workload& workload, const Visit& visit) {
  if (workload.item_bytes < 4 || workload.test == Test::kBits) throw not_compiled(workload);
  if (workload.item_bytes == 4) {
    visit(uint32_t{});
  } else {
    visit(uint64_t{});
  }
}

}  // namespace

void cub_select(CubSelection call, const void* input, void* output) {
  if (is_record(call.workload.item_bytes) || call.workload.test > Test::kCompare) {
    return select_off_grid(call, input, output);
  }
  with_item_type(call.workload.item_bytes, [&]<class Item>(Item) {
    select(call, static_cast<const Item*>(input), static_cast<Item*>(output));
  });
}

void cub_indices(CubSelection call, void* output) {
  select_flagged(call, Positions(0), byte_flags(call), static_cast<uint32_t*>(output));
}

void cub_select_in_place(CubSelection call, void* items) {
  with_wide_item_type(call.workload,
                      [&]<class Item>(Item) { select_in_place(call, static_cast<Item*>(items)); });
}

void cub_partition(CubSelection call, const void* input, void* output) {
  with_wide_item_type(call.workload, [&]<class Item>(Item) {
    partition(call, static_cast<const Item*>(input), static_cast<Item*>(output));
  });
}

}  // namespace gpuemit::bench
