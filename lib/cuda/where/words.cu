// Conditional writes of aligned words under one test. A thread tests and writes its own items, so
// there is no tile's mask to wait for.
#include <algorithm>
#include <array>
#include <cstring>

#include "cuda/common/small_job.cuh"
#include "cuda/common/stores.cuh"
#include "cuda/predicate/item_test.cuh"
#include "cuda/where/kernels.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int kThreads = kSmallJobThreads;

template <bool kConstants>
constexpr int kStepsFor = kConstants ? tuning::Where::kConstantSteps : tuning::Where::kWordSteps;

struct Bit {};

struct WordParams {
  SmallJob job;
  Term term;
  Array tested;
  std::byte* output;
  int64_t capacity;
  const std::byte* input;        // Or null, for `item`.
  const std::byte* other_input;  // Or null, for `otherwise`.
  bool replaces;
  uint4 item;  // Both repeat to fill a vector.
  uint4 otherwise;
};

// The items that a thread takes at a step: a vector of the wider side.
template <class Tested, class Item>
constexpr int kGroupItems = kVectorBytes / greater(sizeof(Tested), sizeof(Item));

template <int kBytes>
using Piece = std::conditional_t<
    kBytes == 16, uint4,
    std::conditional_t<kBytes == 8, uint64_t, std::conditional_t<kBytes == 4, uint32_t, uint16_t>>>;

template <int kBytes>
__device__ uint4 load_piece(const std::byte* array, int64_t index) {
  const auto piece = reinterpret_cast<const Piece<kBytes>*>(array)[index];
  uint4 vector{};
  memcpy(&vector, &piece, kBytes);
  return vector;
}

// With kConstants, every place gets one of the two items.
template <class Tested, class Item, bool kConstants>
class WordBlender {
 public:
  static constexpr int kSteps = kStepsFor<kConstants>;
  static constexpr int kEach = kGroupItems<Tested, Item>;

  __device__ WordBlender(const WordParams& params, int64_t groups)
      : params_(params), groups_(groups) {}

  // This thread's groups are `first`, and every kThreads-th after it.
  __device__ void write(int64_t first) const {
    const auto steps = static_cast<int>(lesser<int64_t>(groups_ - first, kSteps * kThreads));
    uint4 tested[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k)
      tested[k] = k * kThreads < steps ? load_tested(first + k * kThreads) : uint4{};
    uint32_t keep[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k) keep[k] = k * kThreads < steps ? test(tested[k]) : 0;
    if constexpr (std::is_same_v<Item, Bit>) {
      write_bits(first, steps, keep);
    } else if constexpr (kConstants) {
      write_constants(first, steps, keep);
    } else {
      write_words(first, steps, keep);
    }
  }

 private:
  static constexpr uint32_t kAll = (1U << kEach) - 1;
  using Output = Piece<kEach * sizeof(Item)>;

  __device__ static Output blend(uint32_t keep, const uint4& kept, const uint4& other) {
    return element_of<Output>(blended(lanes_kept<Item>(keep), kept, other), 0);
  }

  __device__ uint4 load_tested(int64_t group) const {
    if constexpr (!std::is_same_v<Tested, Bit>) {
      return load_piece<kEach * sizeof(Tested)>(params_.tested.data, group);
    } else if constexpr (kEach == 16) {
      return load_piece<2>(params_.tested.data, group);
    } else {
      return {static_cast<uint32_t>(params_.tested.data[group * kEach >> 3]), 0, 0, 0};
    }
  }

  __device__ uint32_t test(const uint4& tested) const {
    uint32_t verdicts = tested.x >> (kEach < 8 ? threadIdx.x * kEach % 8 : 0);
    if constexpr (!std::is_same_v<Tested, Bit>) verdicts = RangeTest<Tested>(params_.term)(tested);
    return ((result_of(params_.term, true) ? verdicts : 0) |
            (result_of(params_.term, false) ? ~verdicts : 0)) &
           kAll;
  }

  // Neighbouring lanes join their bits into words.
  __device__ void write_bits(int64_t first, int steps, const uint32_t (&keep)[kSteps]) const {
    constexpr int kLanes = 32 / kEach;
    const uint32_t kept = params_.item.x != 0 ? kFullMask : 0;
    const uint32_t dropped = params_.otherwise.x != 0 ? kFullMask : 0;
    uint32_t* to =
        reinterpret_cast<uint32_t*>(params_.output) + static_cast<uint64_t>(first) / kLanes;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      uint32_t word = keep[k];
#pragma unroll
      for (int lanes = 1; lanes < kLanes; lanes *= 2)
        word |= __shfl_down_sync(kFullMask, word, lanes) << lanes * kEach;
      if (threadIdx.x % kLanes == 0 && k * kThreads < steps)
        to[k * kThreads / kLanes] = (word & kept) | (~word & dropped);
    }
  }

  __device__ void write_constants(int64_t first, int steps, const uint32_t (&keep)[kSteps]) const {
    Output* to = reinterpret_cast<Output*>(params_.output) + first;
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      if (k * kThreads < steps) to[k * kThreads] = blend(keep[k], params_.item, params_.otherwise);
    }
  }

  // Items are stored one by one, unless so many are kept that reading the others costs less.
  __device__ void write_words(int64_t first, int steps, const uint32_t (&keep)[kSteps]) const {
    constexpr int kBytes = kEach * sizeof(Item);
    int kept = 0;
#pragma unroll
    for (const uint32_t bits : keep) kept += __popc(bits);
    if (!params_.replaces && (kept = warp_sum(kept)) == 0) return;
    constexpr int kWarpItems = kSteps * kWarpSize * kEach;
    const bool is_dense = sizeof(Item) < 4 ? kept * tuning::Where::kBlendSmallOneIn >= kWarpItems
                                           : kept * 5 >= kWarpItems * tuning::Where::kBlendFifths;
    const bool blends = params_.replaces || is_dense;
    const std::byte* others = params_.replaces ? params_.other_input : params_.output;
    uint4 fresh[kSteps];
    uint4 old[kSteps];
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      const int64_t group = first + k * kThreads;
      const bool is_written = params_.replaces ? k * kThreads < steps : keep[k] != 0;
      fresh[k] = params_.input != nullptr && keep[k] != 0 ? load_piece<kBytes>(params_.input, group)
                                                          : params_.item;
      old[k] = blends && is_written && others != nullptr && keep[k] != kAll
                   ? load_piece<kBytes>(others, group)
                   : params_.otherwise;
    }
#pragma unroll
    for (int k = 0; k < kSteps; ++k) {
      if (params_.replaces ? k * kThreads >= steps : keep[k] == 0) continue;
      Output* to = reinterpret_cast<Output*>(params_.output) + first + k * kThreads;
      if (blends || keep[k] == kAll) {
        *to = blend(keep[k], fresh[k], old[k]);
        continue;
      }
#pragma unroll
      for (int i = 0; i < kEach; ++i) {
        if (keep[k] >> i & 1) reinterpret_cast<Item*>(to)[i] = element_of<Item>(fresh[k], i);
      }
    }
  }

  const WordParams& params_;
  int64_t groups_;
};

// A warp writes the last items, which are fewer than its lanes.
template <class Item>
__device__ void write_rest(const WordParams& params, int64_t first, int count) {
  const int64_t place = first + lane_index();
  const bool is_mine = lane_index() < count;
  bool kept = false;
  with_item_test(params.tested, params.term, [&](auto keeps) { kept = is_mine && keeps(place); });
  const uint4 constant = kept ? params.item : params.otherwise;
  if constexpr (std::is_same_v<Item, Bit>) {
    const uint32_t bits = __ballot_sync(kFullMask, is_mine && constant.x != 0) >> lane_index();
    if (!is_mine || lane_index() % 8 != 0) return;
    auto& byte = reinterpret_cast<uint8_t*>(params.output)[place / 8];
    const int left = count - lane_index();
    byte = left >= 8 ? bits : (byte & ~first_bits(left)) | bits;
  } else if (is_mine && (kept || params.replaces)) {
    const auto* from = reinterpret_cast<const Item*>(kept ? params.input : params.other_input);
    reinterpret_cast<Item*>(params.output)[place] =
        from != nullptr ? from[place] : element_of<Item>(constant, 0);
  }
}

template <class Tested, class Item, bool kConstants>
__global__ void __launch_bounds__(kThreads, tuning::Small::kBlocks)
    blend_words_kernel(const __grid_constant__ WordParams params) {
  constexpr int kTileGroups = kStepsFor<kConstants> * kThreads;
  const int64_t items = read_lengths(params.job).items;
  const Arrival arrival(params.job);
  const int64_t places = lesser(items, params.capacity);
  const int64_t whole = places & -kWarpSize;
  const int64_t groups = static_cast<uint64_t>(whole) / kGroupItems<Tested, Item>;
  const WordBlender<Tested, Item, kConstants> blender(params, groups);
  for_each_tile(divide_up<uint64_t>(groups, kTileGroups),
                [&](int64_t tile) { blender.write(tile * kTileGroups + threadIdx.x); });
  if (blockIdx.x == workers() && warp_index() == 1)
    write_rest<Item>(params, whole, static_cast<int>(places - whole));
  if (arrival.is_last()) commit_lengths(params.job, 0, items);
}

bool is_in_vectors(const Array& array) {
  return misalignment_of(array.data) == 0 &&
         (array.is_bits() ? array.first_bit == 0 : is_one_word(array));
}

template <class Body>
void with_item_type(const Array& array, Body body) {
  if (array.is_bits()) return body(Bit{});
  with_scalar_bits(array.item_bytes, body);
}

uint4 vector_at(const Job& job, int32_t offset) {
  uint4 vector;
  std::memcpy(&vector, reinterpret_cast<const std::byte*>(job.constants.data()) + offset,
              sizeof vector);
  return vector;
}

template <class Tested, class Item, bool kConstants>
void launch_words(const Launch& launch, const WordParams& params) {
  constexpr int kTileItems = kStepsFor<kConstants> * kThreads * kGroupItems<Tested, Item>;
  launch_workers(launch, shape_of(blend_words_kernel<Tested, Item, kConstants>, kThreads),
                 divide_up<int64_t>(launch.job.bound, kTileItems), params);
}

}  // namespace

bool can_blend_words(const Launch& launch, const Blend& blend) {
  const Job& job = launch.job;
  if (!is_small_job(launch) || job.terms.size() != 1) return false;
  const Array& tested = job.operands[job.terms[0].left].array;
  const Array& output = job.operands[blend.output].array;
  if (output.is_bits() && (tested.is_bits() || blend.blended != Blended::kItemOrOtherwise))
    return false;
  // A tile's mask skips more, where the test is narrower than the items.
  if (!replaces(blend.blended) && tested.item_bytes < output.item_bytes &&
      job.bound * output.item_bytes > tuning::Where::kMaxBytesWithoutTileMask)
    return false;
  if (!tested.is_bits() && tested.item_bytes != job.terms[0].scalar.bytes) return false;
  return is_in_vectors(tested) &&
         std::ranges::all_of(
             std::array{blend.input, blend.other_input, blend.output}, [&](int32_t operand) {
               return operand == kNoOperand || is_in_vectors(job.operands[operand].array);
             });
}

void launch_blend_words(const Launch& launch, const Blend& blend) {
  const Job& job = launch.job;
  const auto data_of = [&](int32_t operand) {
    return operand == kNoOperand ? nullptr : job.operands[operand].array.data;
  };
  WordParams params{
      small_job(launch),
      job.terms[0],
      job.operands[job.terms[0].left].array,
      data_of(blend.output),
      job.args[blend.output].capacity,
      data_of(blend.input),
      data_of(blend.other_input),
      replaces(blend.blended),
      blend.input == kNoOperand ? vector_at(job, blend.item) : uint4{},
      blend.blended == Blended::kItemOrOtherwise ? vector_at(job, blend.otherwise) : uint4{}};
  with_item_type(params.tested, [&](auto tested) {
    with_item_type(job.operands[blend.output].array, [&](auto item) {
      using Tested = decltype(tested);
      using Item = decltype(item);
      if constexpr (!std::is_same_v<Item, Bit>) {
        if (blend.blended != Blended::kItemOrOtherwise)
          return launch_words<Tested, Item, false>(launch, params);
      }
      if constexpr (!std::is_same_v<Tested, Bit> || !std::is_same_v<Item, Bit>)
        launch_words<Tested, Item, true>(launch, params);
    });
  });
}

}  // namespace gpuemit::gpu
