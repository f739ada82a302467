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

struct IsWanted {
  __host__ __device__ bool operator()(uint32_t row) const {
    const uint32_t date = sales.date[row];
    const uint32_t discount = sales.discount[row];
    return (date >= Sales::kFirstDate) & (date < Sales::kEndDate) &
           (discount >= Sales::kFirstDiscount) & (discount < Sales::kEndDiscount) &
           (sales.quantity[row] < Sales::kEndQuantity);
  }
  Sales sales;
};

// CUB is tuned for 128-bit integers, and not for records of that size.
using Record16 = unsigned __int128;

struct FirstWordBelowThreshold {
  __device__ bool operator()(Record16 item) const {
    return static_cast<uint32_t>(item) < threshold(4);
  }
};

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

template <class Item>
void select_on_grid(CubSelection& call, const void* input, void* output) {
  select(call, static_cast<const Item*>(input), static_cast<Item*>(output));
}

void select_records_below(CubSelection& call, const void* input, void* output) {
  check(cub::DeviceSelect::If(call.scratch, call.scratch_bytes, static_cast<const Record16*>(input),
                              static_cast<Record16*>(output), call.count, call.workload.items,
                              FirstWordBelowThreshold{}, call.stream));
}

void select_records_by_bits(CubSelection& call, const void* input, void* output) {
  select_flagged(call, static_cast<const Record16*>(input), bit_flags(call),
                 static_cast<Record16*>(output));
}

using Select = void (*)(CubSelection&, const void*, void*);

// Outside the select grid, only some pairs of a test and a size are compiled.
Select selection_for(const Workload& workload) {
  if (!is_record(workload.item_bytes) && workload.test <= Test::kCompare) {
    return with_item_type(workload.item_bytes,
                          []<class Item>(Item) -> Select { return select_on_grid<Item>; });
  }
  const auto is = [&](Test test, int item_bytes) {
    return workload.test == test && workload.item_bytes == item_bytes;
  };
  if (is(Test::kBytes, 3)) return select_masked<uchar3>;
  if (is(Test::kBytes, 12)) return select_masked<uint3>;
  if (is(Test::kBits, 16)) return select_records_by_bits;
  if (is(Test::kBytes, 16)) return select_masked<Record16>;
  if (is(Test::kCompare, 16)) return select_records_below;
  if (is(Test::kBytes, 64)) return select_masked<Record64>;
  if (is(Test::kWords, 4)) return select_masked<uint32_t, uint32_t>;
  if (is(Test::kChanges, 1)) return select_changes<uint8_t>;
  if (is(Test::kChanges, 4)) return select_changes<uint32_t>;
  return nullptr;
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
  if (!cub_partitions(workload)) throw not_compiled(workload);
  if (workload.item_bytes == 4) {
    visit(uint32_t{});
  } else {
    visit(uint64_t{});
  }
}

}  // namespace

bool cub_selects(const Workload& workload) { return selection_for(workload) != nullptr; }

void cub_select(CubSelection call, const void* input, void* output) {
  const Select select = selection_for(call.workload);
  if (select == nullptr) throw not_compiled(call.workload);
  select(call, input, output);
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

void cub_partition_in_three(CubSelection call, const uint32_t* input,
                            const std::array<uint32_t*, 3>& outputs) {
  check(cub::DevicePartition::If(call.scratch, call.scratch_bytes, input, outputs[0], outputs[1],
                                 outputs[2], call.count, narrow_items(call),
                                 BelowThreshold<uint32_t>{threshold(4) / 2},
                                 BelowThreshold<uint32_t>{}, call.stream));
}

void cub_select_sales(const Sales& sales, uint32_t* output, int32_t* count, void* scratch,
                      size_t scratch_bytes, cudaStream_t stream) {
  const auto flags =
      thrust::make_transform_iterator(thrust::counting_iterator<uint32_t>(0), IsWanted{sales});
  check(cub::DeviceSelect::Flagged(scratch, scratch_bytes, sales.price, flags, output, count,
                                   sales.rows, stream));
}

}  // namespace gpuemit::bench
