#include "support/memory.hpp"

#include <algorithm>
#include <new>

#include "support/handles.hpp"

#ifdef GPUEMIT_HAS_CUDA
#include "support/cuda.hpp"
#endif

namespace gpuemit::test {

Block::Block([[maybe_unused]] gpuemit_context context, [[maybe_unused]] Memory memory,
             const Bytes& contents)
    : size_(contents.size()) {
  const size_t room = std::max<size_t>(size_, 1);
#ifdef GPUEMIT_HAS_CUDA
  if (memory != Memory::kPageable && is_gpu(context)) {
    on_device_ = memory == Memory::kDevice;
    void* data = nullptr;
    must(on_device_ ? cudaMalloc(&data, room) : cudaMallocHost(&data, room));
    data_.reset(static_cast<uint8_t*>(data), on_device_ ? cudaFree : cudaFreeHost);
    if (size_ > 0) must(cudaMemcpy(data, contents.data(), size_, cudaMemcpyDefault));
    must(cudaStreamSynchronize(nullptr));
    return;
  }
#endif
  constexpr std::align_val_t kAlignment{64};
  data_.reset(static_cast<uint8_t*>(operator new(room, kAlignment)),
              [](uint8_t* data) { operator delete(data, kAlignment); });
  std::copy(contents.begin(), contents.end(), data_.get());
}

Bytes Block::read() const {
#ifdef GPUEMIT_HAS_CUDA
  if (on_device_ && size_ > 0) {
    Bytes contents(size_);
    must(cudaMemcpy(contents.data(), data(), size_, cudaMemcpyDeviceToHost));
    return contents;
  }
#endif
  return {data(), data() + size_};
}

}  // namespace gpuemit::test
