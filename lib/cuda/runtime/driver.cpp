#include "cuda/runtime/driver.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "core/fork_safe_lock.hpp"
#include "cuda/gpu.hpp"

namespace gpuemit::gpu {
namespace {

// Older ones take no more than 4 KiB of a kernel's parameters.
constexpr int kOldestDriver = 12010;

std::atomic<bool> has_used_cuda{false};
std::atomic<bool> is_child{false};
std::atomic<bool> forked{false};  // After the first use of CUDA.
std::atomic<bool> exiting{false};

[[maybe_unused]] const int watches_forks = pthread_atfork(nullptr, nullptr, [] {
  is_child = true;
  forked = has_used_cuda.load();
});

struct Driver {
  template <class Function>
  Function* find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(library, name));
  }

  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  decltype(&cuDevicePrimaryCtxRetain) retain =
      find<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(&cuCtxPushCurrent) push = find<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent_v2");
  decltype(&cuCtxPopCurrent) pop = find<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent_v2");
  decltype(&cuEventDestroy) destroy_event = find<decltype(cuEventDestroy)>("cuEventDestroy_v2");
  decltype(&cuCtxGetId) id_of = find<decltype(cuCtxGetId)>("cuCtxGetId");
  decltype(&cuStreamGetGreenCtx) green_context_of =
      find<decltype(cuStreamGetGreenCtx)>("cuStreamGetGreenCtx");
  CUresult (*context_of)(CUstream,
                         CUcontext*) = find<CUresult(CUstream, CUcontext*)>("cuStreamGetCtx");
  decltype(&cuPointerGetAttributes) attributes =
      find<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
#define GPUEMIT_FUNCTION(name) decltype(&::name) name = find<decltype(::name)>(#name)  // NOLINT
  GPUEMIT_FUNCTION(cuCtxGetCurrent);
  GPUEMIT_FUNCTION(cuCtxGetDevice);
  GPUEMIT_FUNCTION(cuEventCreate);
  GPUEMIT_FUNCTION(cuEventRecord);
  GPUEMIT_FUNCTION(cuFuncSetAttribute);
  GPUEMIT_FUNCTION(cuKernelGetFunction);
  GPUEMIT_FUNCTION(cuLaunchKernel);
  GPUEMIT_FUNCTION(cuLibraryGetKernel);
  GPUEMIT_FUNCTION(cuLibraryLoadData);
  GPUEMIT_FUNCTION(cuLibraryUnload);
  GPUEMIT_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  GPUEMIT_FUNCTION(cuStreamIsCapturing);
  GPUEMIT_FUNCTION(cuStreamWaitEvent);
#undef GPUEMIT_FUNCTION
};

// The driver's library must already be loaded.
const Driver& driver() {
  static const Driver instance;
  return instance;
}

// A child may have inherited the loader's lock from a thread that it lacks.
bool driver_is_loaded() {
  if (has_used_cuda || is_child) return has_used_cuda;
  const core::ForkSafeLock<Driver> lock;
  // The loader counts what it has added, so names are read again only after a dlopen.
  static uint64_t adds_without_driver = 0;
  uint64_t adds = 0;
  const auto look = [](dl_phdr_info* library, size_t, void* seen) {
    *static_cast<uint64_t*>(seen) = library->dlpi_adds;
    if (library->dlpi_adds == adds_without_driver) return -1;
    return std::strstr(library->dlpi_name, "/libcuda.so") != nullptr ? 1 : 0;
  };
  const int found = dl_iterate_phdr(look, &adds);
  if (found == 0) adds_without_driver = adds;
  return found > 0;
}

// Makes a context current for as long as it lives.
class Pushed {
 public:
  explicit Pushed(CUcontext context) : status(driver().push(context)) {}
  Pushed(const Pushed&) = delete;
  Pushed& operator=(const Pushed&) = delete;
  ~Pushed() {
    CUcontext popped = nullptr;
    if (status == CUDA_SUCCESS) driver().pop(&popped);
  }

  const CUresult status;
};

struct PointerFacts {
  explicit PointerFacts(const void* address) {
    std::array asked{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                     CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                     CU_POINTER_ATTRIBUTE_BUFFER_ID};
    std::array<void*, 5> answers{&type, &managed, &on_device, &ordinal, &allocation};
    driver().attributes(asked.size(), asked.data(), answers.data(),
                        reinterpret_cast<CUdeviceptr>(address));
  }

  uint32_t type = 0;
  uint32_t managed = 0;
  std::byte* on_device = nullptr;
  int32_t ordinal = 0;
  uint64_t allocation = 0;
};

bool is_pinned_read_only(const void* address) {
  CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_ACCESS_FLAGS;
  uint64_t access = 0;
  void* answer = &access;
  driver().attributes(1, &asked, &answer, reinterpret_cast<CUdeviceptr>(address));
  return access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ;
}

// The driver's codes are the runtime's too.
void check_driver(CUresult status, const char* doing) {
  check(static_cast<cudaError_t>(status), doing);
}

std::string dotted(int version) { return core::text(version / 1000, ".", version % 1000 / 10); }

std::string why_unusable(cudaError_t status) {
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  if (driver_version() == 0) return "no NVIDIA driver is installed";
  return core::text("the driver is for CUDA ", dotted(driver_version()),
                    ", and this library was built with CUDA ", dotted(CUDART_VERSION));
}

// Registered after the runtime's own exit handler, and so run before it.
void watch_process() {
  has_used_cuda = true;
  [[maybe_unused]] static const int watching = std::atexit([] { exiting = true; });
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw core::Error(
      status == cudaErrorMemoryAllocation ? GPUEMIT_OUT_OF_MEMORY : GPUEMIT_DEVICE_ERROR,
      core::text("CUDA failed while ", doing, ": ", cudaGetErrorString(status)));
}

Location locate(const void* data, int64_t bytes) {
  const PointerFacts first(data);
  if (first.managed != 0) return {Memory::kManaged, first.on_device, first.ordinal};
  if (first.type == CU_MEMORYTYPE_DEVICE) return {Memory::kDevice, first.on_device, first.ordinal};
  if (first.type == CU_MEMORYTYPE_HOST && first.on_device != nullptr &&
      !is_pinned_read_only(data)) {
    const PointerFacts last(static_cast<const std::byte*>(data) + bytes - 1);
    if (last.type == CU_MEMORYTYPE_HOST && last.allocation == first.allocation) {
      return {Memory::kPinned, first.on_device, first.ordinal};
    }
  }
  return {Memory::kPageable, nullptr, 0};
}

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

void LoadedKernel::load(const std::string& binary, const char* entry, int threads,
                        int shared_bytes) {
  threads_ = threads;
  shared_bytes_ = shared_bytes;
  CUkernel kernel = nullptr;
  check_driver(driver().cuLibraryLoadData(&library_, binary.data(), nullptr, nullptr, 0, nullptr,
                                          nullptr, 0),
               "loading a kernel");
  check_driver(driver().cuLibraryGetKernel(&kernel, library_, entry), "loading a kernel");
  check_driver(driver().cuKernelGetFunction(&function_, kernel), "loading a kernel");
  check_driver(driver().cuFuncSetAttribute(
                   function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
               "giving a kernel shared memory");
  check_driver(driver().cuOccupancyMaxActiveBlocksPerMultiprocessor(&resident_blocks_, function_,
                                                                    threads, shared_bytes),
               "sizing a launch");
}

cudaError_t LoadedKernel::launch(int blocks, void** arguments, cudaStream_t stream) const {
  return static_cast<cudaError_t>(driver().cuLaunchKernel(
      function_, blocks, 1, 1, threads_, 1, 1, shared_bytes_, stream, arguments, nullptr));
}

cudaError_t LoadedKernel::unload(void* library) {
  return static_cast<cudaError_t>(driver().cuLibraryUnload(static_cast<CUlibrary>(library)));
}

int32_t device_count() {
  int count = 0;
  if (forked || cudaGetDeviceCount(&count) != cudaSuccess) return 0;
  watch_process();
  return count;
}

bool is_device_memory(const void* address) {
  return !forked && !exiting && driver_is_loaded() && locate(address, 1).memory == Memory::kDevice;
}

// The context stays retained, as the runtime keeps it: starting it again takes a long time.
PrimaryContext::PrimaryContext(int32_t ordinal) : ordinal_(ordinal) {
  const auto unavailable = [](const auto&... cause) {
    return core::Error(GPUEMIT_UNAVAILABLE, core::text("device: ", cause...));
  };
  if (forked) throw unavailable("CUDA cannot be used in a child forked after its first use");
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw unavailable("there is no usable GPU and driver: ", why_unusable(status));
  }
  watch_process();
  if (driver_version() < kOldestDriver) {
    throw unavailable("the driver is for CUDA ", dotted(driver_version()), ", and gpuemit needs ",
                      dotted(kOldestDriver), " (driver 530) or later");
  }
  if (ordinal >= count) throw unavailable("there is no cuda:", ordinal, " among ", count, " GPUs");
  if (const CUresult status = driver().retain(&context_, ordinal); status != CUDA_SUCCESS) {
    throw unavailable("cuda:", ordinal,
                      " cannot be opened: ", cudaGetErrorString(static_cast<cudaError_t>(status)));
  }
  driver().id_of(context_, &id_);
}

// A reset keeps the context's handle, and ends every stream, event and allocation in it.
bool PrimaryContext::was_reset() const {
  auto id = id_;
  return driver().id_of(context_, &id) != CUDA_SUCCESS || id != id_;
}

bool PrimaryContext::is_on_this_gpu(CUcontext other) const {
  const Pushed pushed(other);
  CUdevice device = -1;
  return pushed.status == CUDA_SUCCESS && driver().cuCtxGetDevice(&device) == CUDA_SUCCESS &&
         device == ordinal_;
}

// A green context is a part of its GPU's primary one.
bool PrimaryContext::owns(cudaStream_t stream) const {
  CUcontext owner = context_;
  CUgreenCtx green = nullptr;
  driver().context_of(stream, &owner);
  if (owner != context_ && driver().green_context_of != nullptr)
    driver().green_context_of(stream, &green);
  return owner == context_ || (green != nullptr && is_on_this_gpu(owner));
}

// An event belongs to the context that it is recorded in, which may end before the next call.
cudaError_t PrimaryContext::follow(cudaStream_t theirs, cudaStream_t ours) const {
  CUevent event = nullptr;
  const auto record = [&] {
    const Pushed pushed(host_);
    if (pushed.status != CUDA_SUCCESS) return pushed.status;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    if (const CUresult status = driver().cuStreamIsCapturing(theirs, &capture)) return status;
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    if (const CUresult status = driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING))
      return status;
    return driver().cuEventRecord(event, theirs);
  };
  CUresult status = record();
  // A green context has no per-thread stream, and so no work on one.
  if (status == CUDA_ERROR_INVALID_HANDLE && theirs == cudaStreamPerThread) status = CUDA_SUCCESS;
  if (status == CUDA_SUCCESS && event != nullptr)
    status = driver().cuStreamWaitEvent(ours, event, 0);
  if (event != nullptr) driver().destroy_event(event);
  return static_cast<cudaError_t>(status);
}

void PrimaryContext::lead(cudaStream_t theirs, cudaEvent_t ours) const {
  if (const Pushed pushed(host_); pushed.status == CUDA_SUCCESS) {
    driver().cuStreamWaitEvent(theirs, ours, 0);
  }
}

// Relaxed mode keeps this thread's allocations and waits from breaking other streams' captures.
void PrimaryContext::enter() {
  host_ = nullptr;
  entered_ = !forked && !exiting && !was_reset();
  if (!entered_) return;
  driver().cuCtxGetCurrent(&host_);
  if (host_ != nullptr && (host_ == context_ || !is_on_this_gpu(host_))) host_ = nullptr;
  entered_ = driver().push(context_) == CUDA_SUCCESS;
  outer_mode_ = cudaStreamCaptureModeRelaxed;
  if (entered_) cudaThreadExchangeStreamCaptureMode(&outer_mode_);
}

void PrimaryContext::leave() noexcept {
  if (!entered_) return;
  cudaThreadExchangeStreamCaptureMode(&outer_mode_);
  CUcontext popped = nullptr;
  driver().pop(&popped);
  entered_ = false;
}

void PrimaryContext::require_usable() const {
  if (entered_) return;
  throw core::Error(GPUEMIT_UNAVAILABLE,
                    forked    ? "context: a GPU's context cannot be used in a forked child"
                    : exiting ? "context: CUDA has shut down"
                              : "context: its GPU has been reset, so it can only be destroyed");
}

}  // namespace gpuemit::gpu
