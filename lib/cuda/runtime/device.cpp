#include "cuda/runtime/device.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/types.hpp"

namespace gpuemit::gpu {

// The default streams are those of the context that the caller has current. If that is not the
// primary one, the work runs on the primary's, and in order with the caller's.
std::optional<cudaStream_t> Device::callers_stream() const {
  if (!context.is_guest() || own_stream_ == nullptr || !can_wait()) return std::nullopt;
  if (stream_ == own_stream_ || stream_ == nullptr) return cudaStreamLegacy;
  if (stream_ == cudaStreamLegacy || stream_ == cudaStreamPerThread) return stream_;
  return std::nullopt;
}

void Device::leave() noexcept {
  if (const auto theirs = callers_stream(); theirs && following_ == cudaSuccess) {
    cudaEventRecord(handover_, stream_);
    context.lead(*theirs, handover_);
  }
  context.leave();
}

void Device::enter() {
  context.enter();
  is_capturing_.reset();
  const auto theirs = callers_stream();
  following_ = theirs ? context.follow(*theirs, stream_) : cudaSuccess;
  // cudaStreamPerThread is another stream on each thread, so each call follows the last one's mark.
  if (stream_ != cudaStreamPerThread) return;
  if (can_wait()) {
    cudaStreamWaitEvent(stream_, mark_);
  } else {
    wait_for_last_mark();
  }
}

void Device::start() {
  context.require_usable();
  const auto attribute = [this](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, ordinal_), "reading the GPU's size");
    return value;
  };
  real_shared_bytes_ = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  card_ = test_settings.card_to_use({attribute(cudaDevAttrMultiProcessorCount), real_shared_bytes_,
                                     attribute(cudaDevAttrL2CacheSize)});
  constexpr int kFirstDriverToCaptureThem = 12030;
  captures_early_starts_ = driver_version() >= kFirstDriverToCaptureThem;
  check(cudaStreamCreate(&own_stream_), "creating a stream");
  check(cudaStreamCreateWithFlags(&side_stream_, cudaStreamNonBlocking), "creating a stream");
  check(cudaEventCreateWithFlags(&handover_, cudaEventDisableTiming), "creating an event");
  check(cudaEventCreateWithFlags(&mark_, cudaEventDisableTiming), "creating an event");
  stream_ = own_stream_;
}

void Device::stop() noexcept {
  if (!context.usable()) return;
  try_to_wait();
  if (mark_ != nullptr) cudaEventDestroy(mark_);
  if (handover_ != nullptr) cudaEventDestroy(handover_);
  if (side_stream_ != nullptr) cudaStreamDestroy(side_stream_);
  if (own_stream_ != nullptr) cudaStreamDestroy(std::exchange(own_stream_, nullptr));
}

// An event cannot order work across the edge of a capture. Into one, a wait does instead.
void Device::set_stream(cudaStream_t stream) {
  following_ = cudaSuccess;  // Another stream is the way out of that failure.
  const bool was_capturing = capturing();
  if (stream == stream_) return;
  if (!context.owns(stream)) {
    core::refuse("cuda_stream",
                 "belongs to another CUDA context than the primary one of cuda:", ordinal_);
  }
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (const cudaError_t error = cudaStreamIsCapturing(stream, &status); error != cudaSuccess) {
    core::refuse("cuda_stream", "cannot be used: ", cudaGetErrorString(error));
  }
  const bool will_capture = status != cudaStreamCaptureStatusNone;
  if (was_capturing == will_capture) {
    check(cudaEventRecord(handover_, stream_), "marking the old stream");
    check(cudaStreamWaitEvent(stream, handover_), "ordering the new stream");
  } else if (will_capture) {
    wait();
  }
  stream_ = stream;
  is_capturing_ = will_capture;
  if (const auto theirs = callers_stream()) following_ = context.follow(*theirs, stream_);
}

bool Device::capturing() const {
  context.require_usable();
  // The own stream follows the legacy one only as far as a blocking stream would.
  if (stream_ != own_stream_) check(following_, "following the current context's default stream");
  if (!is_capturing_) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check(cudaStreamIsCapturing(stream_, &status), "looking at the stream");
    is_capturing_ = status != cudaStreamCaptureStatusNone;
  }
  return *is_capturing_;
}

// Synchronising an idle stream would not wait for the legacy one, but an event in it does.
void Device::wait() {
  context.require_usable();
  if (!can_wait()) return wait_for_work();  // That reports why not.
  check(cudaEventRecord(mark_, stream_), "marking the stream");
  check(cudaEventSynchronize(mark_), "waiting for the stream");
}

void Device::wait_for_work() {
  context.require_usable();
  check(cudaStreamSynchronize(stream_), "waiting for the stream");
}

void Device::try_to_wait() noexcept {
  try {
    if (can_wait()) wait();
  } catch (const std::exception&) {
    // A failed device runs nothing more, and the next call that can report it will.
  }
}

bool Device::can_wait() const noexcept {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return context.usable() && cudaStreamIsCapturing(stream_, &status) == cudaSuccess &&
         status == cudaStreamCaptureStatusNone;
}

void Device::mark() {
  if (!capturing()) check(cudaEventRecord(mark_, stream_), "marking the stream");
}

void Device::wait_for_last_mark() const noexcept {
  if (context.usable()) cudaEventSynchronize(mark_);
}

void Device::write_now(void* to, const void* from, int64_t bytes) {
  context.require_usable();
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, side_stream_), "setting a length");
  check(cudaStreamSynchronize(side_stream_), "setting a length");
}

// CUDA loads a kernel at its first use. If that finds too little memory, the kernel fails for the
// rest of the process.
void Device::require_room_to_load() const {
  const auto has_room = [] {
    constexpr size_t kEnoughBytes = 16 * tuning::kMiB;
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "looking at the free memory");
    return free >= kEnoughBytes;
  };
  if (has_room()) return;
  if (make_room) make_room();
  if (!has_room())
    throw core::Error(GPUEMIT_OUT_OF_MEMORY, "context: the GPU has no memory to load a kernel");
}

Device::Residency Device::load(const KernelShape& kernel) {
  const auto known = std::ranges::find(residencies_, kernel, &Residency::kernel);
  if (known != residencies_.end()) return *known;
  require_room_to_load();
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel.function), "loading a kernel");
  int32_t each = 0;
  const auto static_bytes = static_cast<int32_t>(attributes.sharedSizeBytes);
  if (static_bytes + kernel.shared_bytes <= card_.shared_bytes) {
    // The limit is the kernel's own, in every context, so it is never set lower for one launch.
    check(cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               real_shared_bytes_ - static_bytes),
          "giving a kernel shared memory");
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel.function, kernel.threads,
                                                        kernel.shared_bytes),
          "sizing a launch");
  }
  if (test_settings.wants_two_blocks() &&
      static_bytes + kernel.shared_bytes > card_.shared_bytes_for_two()) {
    throw core::Error(GPUEMIT_INTERNAL_ERROR, "GPUEMIT_TEST_CARD: two blocks do not fit");
  }
  // Code for an earlier card has no wait in it, even on one that could start it early.
  const Residency residency{kernel, each * card_.multiprocessors, attributes.ptxVersion >= 90};
  try {
    residencies_.push_back(residency);
  } catch (const std::bad_alloc&) {
    // An operation may be between two launches, where it must not fail.
  }
  return residency;
}

void Device::launch_on(cudaStream_t stream, const KernelShape& kernel, int64_t blocks,
                       const void* parameters) {
  const Residency residency = load(kernel);
  if (phase_ == Phase::kRehearsing) return;
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const bool starts_early = residency.starts_early && (captures_early_starts_ || !capturing());
  const cudaLaunchConfig_t config{dim3(static_cast<uint32_t>(std::max<int64_t>(blocks, 1))),
                                  dim3(kernel.threads),
                                  static_cast<size_t>(kernel.shared_bytes),
                                  stream,
                                  &early,
                                  starts_early ? 1U : 0U};
  void* argument = const_cast<void*>(parameters);  // NOLINT(*-const-cast): CUDA only reads it.
  check(cudaLaunchKernelExC(&config, kernel.function, &argument), "launching a kernel");
}

}  // namespace gpuemit::gpu
