#include "gpu/balanced.cuh"
#include "gpu/by_hand.cuh"

namespace gpuemit::bench {
namespace {

// Enough for all but a rare block of 256 counts from 0 to 16, or 1,024 from 0 to 3.
constexpr int kStage = 2560;

template <class Item>
struct Repeated {
  struct Row {
    __device__ Item operator()(uint32_t /*k*/, int /*column*/) const { return item; }
    Item item;
  };
  __device__ Row operator()(uint32_t i) const { return {items[i]}; }
  const Item* items;
};

struct OwnerAndRank {
  struct Row {
    __device__ uint32_t operator()(uint32_t k, int column) const { return column == 0 ? i : k; }
    uint32_t i;
  };
  __device__ Row operator()(uint32_t i) const { return {i}; }
};

struct Numbered {
  struct Row {
    __device__ uint32_t operator()(uint32_t k, int column) const {
      return column == 0 ? item + k : i;
    }
    uint32_t item;
    uint32_t i;
  };
  __device__ Row operator()(uint32_t i) const { return {input[i], i}; }
  const uint32_t* input;
};

template <class Item>
struct StridedRow {
  __device__ Item operator()(uint32_t k, int /*column*/) const { return __ldg(first + k * step); }
  const Item* first;
  uint32_t step;
};

struct Slotted {
  __device__ StridedRow<uint32_t> operator()(uint32_t i) const {
    return {slots + i * item_step, slot_step};
  }
  const uint32_t* slots;
  uint32_t item_step;
  uint32_t slot_step;
};

template <class Item>
struct Strings {
  __device__ StridedRow<Item> operator()(uint32_t i) const { return {items + starts[i], 1}; }
  const Item* items;
  const uint32_t* starts;
};

// The jobs of an Expander. A record's words are results of their own.
template <class Word>
struct RepeatJob {
  __device__ uint32_t count(uint32_t i) const { return counts[i]; }
  __device__ Word state(uint32_t i) const { return input[i]; }
  __device__ void make(Word item, uint32_t /*k*/, uint32_t row) const { output[row] = item; }
  Integers counts;
  const Word* input;
  Word* output;
};

// Result k of item i is input `state(i) + k * step`. Ranges, if there are any, stand for the
// counts.
template <class Word, uint32_t kWords>
struct CopyJob {
  __device__ uint32_t count(uint32_t i) const {
    return kWords * (starts == nullptr ? counts[i] : ends[i] - starts[i]);
  }
  __device__ uint32_t state(uint32_t i) const {
    return starts == nullptr ? i * item_step : starts[i];
  }
  __device__ void make(uint32_t first, uint32_t k, uint32_t row) const {
    output[row] = __ldg(input + (first + k / kWords * step) * kWords + k % kWords);
  }
  Integers counts;
  const uint32_t* starts;
  const uint32_t* ends;
  uint32_t item_step;
  uint32_t step;
  const Word* input;
  Word* output;
};

struct ExpandJob {
  __device__ uint32_t count(uint32_t i) const { return counts[i]; }
  __device__ uint32_t state(uint32_t i) const { return i; }
  __device__ void make(uint32_t i, uint32_t k, uint32_t row) const {
    owners.set(row, i);
    if (ranks.data != nullptr) ranks.set(row, k);
  }
  Integers counts;
  Integers owners;
  Integers ranks;
};

struct NumberJob {
  __device__ uint32_t count(uint32_t i) const { return counts[i]; }
  __device__ uint2 state(uint32_t i) const { return {rows.input[i], i}; }
  __device__ void make(uint2 item, uint32_t k, uint32_t row) const {
    rows.values[row] = item.x + k;
    if (rows.owners != nullptr) rows.owners[row] = item.y;
  }
  const uint32_t* counts;
  Numbering rows;
};

template <class Job>
Work balanced(GpuCase& gpu, int64_t items, int64_t results, const Job& job) {
  return [=, expander = Expander<4>(gpu, items, results)] { expander.run(job, items); };
}

// The peers that give an item to one thread or a few, where the counts allow that.
template <class Item, int kColumns, class Source>
Peers ordered_peers(const HandCase& hand, Source source, Targets<Item, kColumns> targets) {
  GpuCase& gpu = hand.gpu;
  if (hand.shape.is_skewed()) return {};
  if (hand.shape.most > 16) {
    return {{"scan+warps", in_turn(hand.scan, by_lanes<32>(gpu, hand.segments, source, targets))},
            {"scan+4 lanes", in_turn(hand.scan, by_lanes<4>(gpu, hand.segments, source, targets))}};
  }
  constexpr int kRows = sizeof(Item) == 1 ? 4 * kStage : kStage;
  const bool takes_four = hand.shape.most <= 3 || sizeof(Item) == 1;
  return {{"two passes",
           takes_four ? staged<Placing::kFromSums, 4, kRows>(gpu, hand.segments, source, targets)
                      : staged<Placing::kFromSums, 1, kRows>(gpu, hand.segments, source, targets)},
          {"scan+4 lanes", in_turn(hand.scan, by_lanes<4>(gpu, hand.segments, source, targets))}};
}

template <class Item>
Peers repeat(const HandCase& hand, const void* input, void* output) {
  return ordered_peers(hand, Repeated<Item>{static_cast<const Item*>(input)},
                       Targets<Item, 1>{static_cast<Item*>(output)});
}

template <Placing kPlacing>
Work number(const HandCase& hand, const Numbering& rows) {
  const Numbered source{rows.input};
  return rows.owners == nullptr
             ? staged<kPlacing, 1, kStage>(hand.gpu, hand.segments, source,
                                           Targets<uint32_t, 1>{rows.values})
             : staged<kPlacing, 1, kStage>(hand.gpu, hand.segments, source,
                                           Targets<uint32_t, 2>{rows.values, rows.owners});
}

// Rows are a multiple of 16 bytes long.
__global__ void __launch_bounds__(kHandThreads)
    list_row_kernel(const uint8_t* mask, int row_length, uint32_t* lists, int32_t* counts) {
  using Scan = cub::BlockScan<uint32_t, kHandThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scan;
  __shared__ uint32_t stage[16 * kHandThreads];
  const int64_t row = int64_t{blockIdx.x} * row_length;
  uint32_t listed = 0;
  for (int first = 0; first < row_length; first += 16 * kHandThreads) {
    const int mine = first + 16 * threadIdx.x;
    const uint4 bytes =
        mine < row_length ? *reinterpret_cast<const uint4*>(mask + row + mine) : uint4{};
    uint32_t kept = 0;
#pragma unroll
    for (int k = 0; k < 16; ++k) kept |= (detail::element_of<uint8_t>(bytes, k) != 0) << k;
    uint32_t at = 0;
    uint32_t total = 0;
    Scan(scan).ExclusiveSum(__popc(kept), at, total);
    for (; kept != 0; kept &= kept - 1) stage[at++] = mine + __ffs(kept) - 1;
    __syncthreads();
    for (uint32_t k = threadIdx.x; k < total; k += kHandThreads) lists[row + listed + k] = stage[k];
    listed += total;
  }
  if (threadIdx.x == 0) counts[blockIdx.x] = static_cast<int32_t>(listed);
}

}  // namespace

Peers repeat_by_hand(const HandCase& hand, const void* input, int item_bytes, void* output) {
  Peers peers;
  if (item_bytes == 1) peers = repeat<uint8_t>(hand, input, output);
  if (item_bytes == 4) peers = repeat<uint32_t>(hand, input, output);
  if (item_bytes == 8) peers = repeat<uint64_t>(hand, input, output);
  if (item_bytes == 12) peers = repeat<uint3>(hand, input, output);
  with_item_shape(item_bytes, [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
    const auto* from = static_cast<const Word*>(input);
    auto* to = static_cast<Word*>(output);
    const auto add = [&](const auto& job) {
      peers.push_back({"balanced", balanced(hand.gpu, hand.shape.items, hand.total * kWords, job)});
    };
    if constexpr (kWords == 1) {
      add(RepeatJob<Word>{hand.counts, from, to});
    } else {
      add(CopyJob<Word, kWords>{hand.counts, nullptr, nullptr, 1, 0, from, to});
    }
  });
  return peers;
}

Peers expand_by_hand(const HandCase& hand, Integers owners, Integers ranks) {
  Peers peers;
  if (owners.bytes == kWordBytes) {
    auto* first = reinterpret_cast<uint32_t*>(owners.data);
    auto* second = reinterpret_cast<uint32_t*>(ranks.data);
    peers = second == nullptr
                ? ordered_peers(hand, OwnerAndRank{}, Targets<uint32_t, 1>{first})
                : ordered_peers(hand, OwnerAndRank{}, Targets<uint32_t, 2>{first, second});
  }
  peers.push_back({"balanced", balanced(hand.gpu, hand.shape.items, hand.total,
                                        ExpandJob{hand.counts, owners, ranks})});
  return peers;
}

Peers pack_slots_by_hand(const HandCase& hand, const void* slots, int item_bytes,
                         uint32_t item_step, uint32_t slot_step, void* output) {
  Peers peers;
  if (item_bytes == kWordBytes) {
    peers = ordered_peers(hand, Slotted{static_cast<const uint32_t*>(slots), item_step, slot_step},
                          Targets<uint32_t, 1>{static_cast<uint32_t*>(output)});
  }
  with_item_shape(item_bytes, [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
    const CopyJob<Word, kWords> job{hand.counts,
                                    nullptr,
                                    nullptr,
                                    item_step,
                                    slot_step,
                                    static_cast<const Word*>(slots),
                                    static_cast<Word*>(output)};
    peers.push_back({"balanced", balanced(hand.gpu, hand.shape.items, hand.total * kWords, job)});
  });
  return peers;
}

Peers gather_ranges_by_hand(GpuCase& gpu, Ranges ranges, const Counts& shape, int64_t total,
                            const Work& scan, const std::byte* input, std::byte* output) {
  Peers peers;
  with_item_shape(ranges.item_bytes, [&]<class Word, int kWords>(ItemShape<Word, kWords>) {
    const CopyJob<Word, kWords> job{{},
                                    ranges.starts,
                                    ranges.ends,
                                    0,
                                    1,
                                    reinterpret_cast<const Word*>(input),
                                    reinterpret_cast<Word*>(output)};
    peers.push_back(
        {"scan+balanced", in_turn(scan, balanced(gpu, ranges.items, total * kWords, job))});
    if constexpr (kWords == 1) {
      if (shape.is_skewed()) return;
      const Segments segments{ranges.items, nullptr, ranges.offsets};
      const Strings<Word> source{job.input, ranges.starts};
      const Targets<Word, 1> targets{job.output};
      peers.push_back({"scan+4 lanes", in_turn(scan, by_lanes<4>(gpu, segments, source, targets))});
      peers.push_back({"scan+8 lanes", in_turn(scan, by_lanes<8>(gpu, segments, source, targets))});
    }
  });
  return peers;
}

Work number_balanced(const HandCase& hand, const Numbering& rows) {
  return balanced(hand.gpu, hand.shape.items, hand.total, NumberJob{hand.segments.counts, rows});
}
Work number_by_atomics(const HandCase& hand, const Numbering& rows) {
  return number<Placing::kAtomic>(hand, rows);
}
Work number_by_look_back(const HandCase& hand, const Numbering& rows) {
  return number<Placing::kLookBack>(hand, rows);
}
Work number_in_two_passes(const HandCase& hand, const Numbering& rows) {
  return number<Placing::kFromSums>(hand, rows);
}

void list_rows_by_hand(const uint8_t* mask, int rows, int row_length, uint32_t* lists,
                       int32_t* counts, cudaStream_t stream) {
  list_row_kernel<<<rows, kHandThreads, 0, stream>>>(mask, row_length, lists, counts);
}

}  // namespace gpuemit::bench
