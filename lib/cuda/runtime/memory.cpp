#include "cuda/runtime/memory.hpp"

#include "core/error.hpp"
#include "core/types.hpp"

namespace gpuemit::gpu {
namespace {

constexpr int64_t kMaxLeftoverBytes = 256 * tuning::kMiB;
constexpr size_t kMaxLeftovers = 1024;
constexpr int64_t kLibraryBytes = tuning::kMiB;  // About; CUDA does not say.

int64_t limit_for_card() {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "reading the GPU's size");
  return static_cast<int64_t>(total) / 16;
}

core::Block new_block(int64_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) return {};
  check(status, "allocating memory");
  return {static_cast<std::byte*>(data), bytes};
}

}  // namespace

DeviceMemory::DeviceMemory(Device& device)
    : device_(device), limit_(limit_for_card()), buffers_(*this, limit_) {
  leftovers_.reserve(kMaxLeftovers);
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device.ordinal()),
        "asking about the GPU");
  if (has_pools == 0 || device.test_settings.is_small()) return;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device.ordinal()};
  check(cudaMemPoolCreate(&pool_, &properties), "creating a memory pool");
  int never = 0;
  cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &never);
  set_limit(limit_);
}

void DeviceMemory::set_limit(int64_t bytes) {
  device_.context.require_usable();
  limit_ = bytes < 0 ? limit_for_card() : bytes;
  buffers_.set_limit(limit_);
  auto threshold = static_cast<uint64_t>(limit_);
  if (pool_ != nullptr) cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold);
}

DeviceMemory::~DeviceMemory() {
  buffers_.surrender_all();
  if (!device_.context.usable()) return;
  free_leftovers();
  if (pool_ != nullptr) cudaMemPoolDestroy(pool_);
}

core::Block DeviceMemory::obtain(int64_t bytes) { return new_block(bytes); }

// If the context ends during a capture, losing the memory does less harm than breaking that.
void DeviceMemory::surrender(const core::Block& block) noexcept {
  if (can_surrender()) cudaFree(block.data);
}

std::byte* DeviceMemory::take_from_pool(int64_t bytes, cudaStream_t stream) const {
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, pool_, stream);
  if (status == cudaErrorMemoryAllocation) return nullptr;
  check(status, "allocating scratch memory");
  return static_cast<std::byte*>(data);
}

core::Block DeviceMemory::allocate_scratch(int64_t bytes, bool is_zeroed) {
  // On a captured stream, the allocation would become a part of the graph.
  const bool is_aside = device_.capturing();
  cudaStream_t stream = is_aside ? device_.side_stream() : device_.stream();
  const auto take = [&] {
    return pool_ == nullptr ? buffers_.take(bytes)
                            : core::Block{take_from_pool(bytes, stream), bytes};
  };
  core::Block block = take();
  if (block.data == nullptr) {
    trim();
    block = take();
  }
  if (block.data == nullptr) {
    throw core::Error(GPUEMIT_OUT_OF_MEMORY, core::text("context: the GPU has no memory for ",
                                                        bytes, " bytes of scratch"));
  }
  if (pool_ == nullptr) scratch_in_cache_ += block.bytes;
  if (is_aside && block.was_used) device_.wait_for_last_mark();
  if (is_zeroed) check(cudaMemsetAsync(block.data, 0, bytes, stream), "clearing scratch memory");
  if (is_aside) check(cudaStreamSynchronize(stream), "allocating scratch memory");
  return block;
}

void DeviceMemory::release_scratch(const core::Block& block) noexcept {
  if (pool_ == nullptr) {
    scratch_in_cache_ -= block.bytes;
    buffers_.put(block, true);
  } else if (device_.can_wait()) {
    cudaFreeAsync(block.data, device_.stream());
  } else if (device_.context.usable()) {
    // On a captured stream, the free would become a part of the graph.
    device_.wait_for_last_mark();
    cudaFreeAsync(block.data, device_.side_stream());
  }
}

core::Block DeviceMemory::allocate_pinned(int64_t bytes) const {
  device_.context.require_usable();
  void* data = nullptr;
  check(cudaHostAlloc(&data, bytes, cudaHostAllocMapped), "allocating pinned host memory");
  return {static_cast<std::byte*>(data), bytes};
}

void DeviceMemory::release_pinned(const core::Block& block) noexcept {
  put_off({cudaFreeHost, block.data}, block.bytes);
}

void DeviceMemory::release_library(void* library) noexcept {
  put_off({LoadedKernel::unload, library}, kLibraryBytes);
}

void DeviceMemory::put_off(Leftover leftover, int64_t bytes) noexcept {
  if (!device_.context.usable()) return;
  if (leftovers_.size() >= kMaxLeftovers) free_leftovers();
  try {
    leftovers_.push_back(leftover);
  } catch (const std::bad_alloc&) {
    return;  // Only in a capture is there no room, and freeing it would break that.
  }
  leftover_bytes_ += bytes;
  if (leftover_bytes_ > kMaxLeftoverBytes) free_leftovers();
}

void DeviceMemory::free_leftovers() noexcept {
  if (!device_.can_wait()) return;
  cudaStreamSynchronize(device_.stream());
  for (const Leftover& leftover : leftovers_) leftover.free(leftover.data);
  leftovers_.clear();
  leftover_bytes_ = 0;
}

int64_t DeviceMemory::bytes_cached() const {
  device_.context.require_usable();
  uint64_t in_pool = 0;
  if (pool_ != nullptr) {
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &in_pool),
          "asking about scratch memory");
  }
  return buffers_.bytes_cached() + scratch_in_cache_ + static_cast<int64_t>(in_pool);
}

void DeviceMemory::trim() noexcept {
  if (!device_.can_wait()) return;
  free_leftovers();
  buffers_.trim();
  if (pool_ != nullptr) cudaMemPoolTrimTo(pool_, 0);
}

core::Block LastingBlocks::obtain(int64_t bytes) { return new_block(bytes); }

void LastingBlocks::surrender(const core::Block& block) noexcept {
  context_.enter();
  if (context_.usable()) cudaFree(block.data);
  context_.leave();
}

std::byte* Arena::reserve(int64_t bytes) {
  if (bytes > size_ || blocks_.empty()) {
    // Some room keeps a slowly growing job from allocating on every call. Pinned memory is not
    // reused, so it gets more.
    const int64_t room = kind_ == Kind::kPinned ? core::lesser(bytes, 4 * tuning::kMiB) : bytes / 8;
    const auto wanted =
        core::round_up<int64_t>(bytes + (bytes > memory_.limit() ? 0 : room) + 1, 4096);
    if (!keeps_outgrown_) clear();
    blocks_.reserve(blocks_.size() + 1);
    // Writing bits reads their neighbours, which initcheck would report in fresh memory. Clearing
    // a block that is kept costs only once.
    const bool clears = kind_ == Kind::kZeroed || wanted <= memory_.limit();
    blocks_.push_back(kind_ == Kind::kPinned ? memory_.allocate_pinned(wanted)
                                             : memory_.allocate_scratch(wanted, clears));
    size_ = wanted;
  }
  if (bytes > memory_.limit() / 2) demand_.note();
  return blocks_.back().data;
}

void Arena::clear() noexcept {
  for (const core::Block& block : blocks_) {
    if (kind_ == Kind::kPinned) {
      memory_.release_pinned(block);
    } else {
      memory_.release_scratch(block);
    }
  }
  blocks_.clear();
  size_ = 0;
}

}  // namespace gpuemit::gpu
