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

int32_t items_of(const CubSelection& call) { return static_cast<int32_t>(call.workload.items); }

const uint8_t* byte_flags(const CubSelection& call) {
  return static_cast<const uint8_t*>(call.mask);
}

auto bit_flags(const CubSelection& call) {
  return thrust::make_transform_iterator(Positions(0),
                                         MaskBit{static_cast<const uint32_t*>(call.mask)});
}

template <class Input, class Flags, class Item>
void select_flagged(CubSelection& call, Input input, Flags flags, Item* output) {
  check(cub::DeviceSelect::Flagged(call.scratch, call.scratch_bytes, input, flags, output,
                                   call.count, items_of(call), call.stream));
}

template <class Item>
void select(CubSelection& call, const Item* input, Item* output) {
  if (call.workload.test == Test::kBits) {
    select_flagged(call, input, bit_flags(call), output);
  } else if (call.workload.test == Test::kBytes) {
    select_flagged(call, input, byte_flags(call), output);
  } else {
    check(cub::DeviceSelect::If(call.scratch, call.scratch_bytes, input, output, call.count,
                                items_of(call), BelowThreshold<Item>{}, call.stream));
  }
}

template <class Item>
void select_in_place(CubSelection& call, Item* items) {
  if (call.workload.test == Test::kBytes) {
    check(cub::DeviceSelect::Flagged(call.scratch, call.scratch_bytes, items, byte_flags(call),
                                     call.count, items_of(call), call.stream));
  } else {
    check(cub::DeviceSelect::If(call.scratch, call.scratch_bytes, items, call.count, items_of(call),
                                BelowThreshold<Item>{}, call.stream));
  }
}

template <class Item>
void partition(CubSelection& call, const Item* input, Item* output) {
  if (call.workload.test == Test::kBytes) {
    check(cub::DevicePartition::Flagged(call.scratch, call.scratch_bytes, input, byte_flags(call),
                                        output, call.count, items_of(call), call.stream));
  } else {
    check(cub::DevicePartition::If(call.scratch, call.scratch_bytes, input, output, call.count,
                                   items_of(call), BelowThreshold<Item>{}, call.stream));
  }
}

template <class Visit>
void with_wide_item_type(const Workload& workload, const Visit& visit) {
  if (workload.item_bytes < 4 || workload.test == Test::kBits) {
    throw std::invalid_argument("this peer is not compiled for " + full_name(workload));
  }
  if (workload.item_bytes == 4) {
    visit(uint32_t{});
  } else {
    visit(uint64_t{});
  }
}

}  // namespace

void cub_select(CubSelection call, const void* input, void* output) {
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
