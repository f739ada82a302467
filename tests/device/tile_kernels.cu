#include <gpuemit/device.cuh>

#include "device/tile_kernels.hpp"

namespace gpuemit::test {
namespace {

template <class T, bool kByWords>
__global__ void shift_kernel(Shifting work) {
  __shared__ Tile<T, kTileItems, kTileHalo> from;
  __shared__ Tile<T, kTileItems> to;
  T outside;
  memset(&outside, kOutside, sizeof outside);
  for (int64_t first = int64_t{blockIdx.x} * kTileItems - work.lead; first < work.length;
       first += gridDim.x * kTileItems) {
    from.load(static_cast<const T*>(work.input), work.length, first, outside);
    for (int i = detail::rank_in_block(); i < kTileItems; i += detail::block_size()) {
      if constexpr (kByWords) {
        if (4 * i < kTileItems) to.word(i) = from.word_at(4 * i + work.distance);
      } else {
        to[i] = from[i + work.distance];
      }
    }
    to.store(static_cast<T*>(work.output), work.length, first);
  }
}

}  // namespace

void shift_bytes(const Shifting& work) { shift_kernel<uint8_t, false><<<2, work.block>>>(work); }

void shift_bytes_by_words(const Shifting& work) {
  shift_kernel<uint8_t, true><<<2, work.block>>>(work);
}

void shift_triples(const Shifting& work) { shift_kernel<int3, false><<<2, work.block>>>(work); }

}  // namespace gpuemit::test
