// The library beside an application's own use of CUDA.
#include <cuda.h>

#include <chrono>
#include <memory>
#include <thread>
#include <vector>

#include "gpuemit/detail/abi/requests.hpp"
#include "support/cuda.hpp"
#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

// Found through the runtime, so that the tests load where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  must(cudaGetDriverEntryPointByVersion(name, &function, CUDA_VERSION, cudaEnableDefault));
  return reinterpret_cast<Function*>(function);
}

struct Driver {
  [[nodiscard]] CUcontext current() const {
    CUcontext context = nullptr;
    EXPECT_EQ(get_current(&context), CUDA_SUCCESS);
    return context;
  }

  decltype(cuCtxGetCurrent)* get_current =
      driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(cuCtxCreate)* create = driver_function<decltype(cuCtxCreate)>("cuCtxCreate");
  decltype(cuCtxDestroy)* destroy = driver_function<decltype(cuCtxDestroy)>("cuCtxDestroy");
};

// Goes through a context's whole life, with no CUDA call of its own.
void expect_current_stays(const Driver& driver, CUcontext expected) {
  const auto check = [&](const char* step) { EXPECT_EQ(driver.current(), expected) << step; };
  int32_t devices = 0;
  must(gpuemit_cuda_device_count(&devices));
  check("device count");
  {
    const Context cpu = open_context("cpu");
    const GuardedBuffer on_cpu(cpu, ints({1}), 0, {Memory::kPageable});
    check("CPU context");
    const Context context = open_context("cuda");
    check("create");
    const GuardedBuffer items(context, ints({1, 0, 3}), 0, {Memory::kPageable});
    const Buffer out = create(context, GPUEMIT_INT32, 1);
    check("buffers");
    int64_t count = 0;
    EXPECT_EQ(gpuemit_compact(items, nonzero(items), out, 0, &count), GPUEMIT_OVERFLOW);
    check("failure");
    must(gpuemit_buffer_reserve(out, count));
    must(gpuemit_compact(items, nonzero(items), out, 0, nullptr));
    expect_same(read_items(out), ints({1, 3}));
    check("work");
  }
  check("destroy");
}

cudaMemoryType memory_type(const void* pointer) {
  cudaPointerAttributes attributes{};
  must(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

class Guest : public DeviceTest {};
GPUEMIT_ON_DEVICES(Guest, "cuda");

TEST_P(Guest, LeavesAThreadWithNoCurrentContext) {
  const Driver driver;
  std::thread([&] { EXPECT_NO_THROW(expect_current_stays(driver, nullptr)); }).join();
}

TEST_P(Guest, LeavesTheCallersOwnContextCurrent) {
  const Driver driver;
  CUcontext own = nullptr;
  ASSERT_EQ(driver.create(&own, nullptr, 0, 0), CUDA_SUCCESS);
  EXPECT_NO_THROW(expect_current_stays(driver, own));
  EXPECT_EQ(driver.destroy(own), CUDA_SUCCESS);
}

TEST_P(Guest, TheDefaultStreamIsOrderedWithPlainLaunches) {
  const int64_t length = scaled(50000000, 100000);
  const Buffer mask = create(context(), GPUEMIT_UINT8, length);
  const Buffer kept = create(context(), GPUEMIT_UINT8, length);
  must(gpuemit_buffer_set_length(mask, length));
  for (const uint8_t value : Bytes{1, 2}) {
    must(cudaMemsetAsync(data_of(mask), value, length, nullptr));
    must(gpuemit_compact(mask, nonzero(mask), kept, 0, nullptr));
    uint8_t last = 0;
    must(
        cudaMemcpy(&last, static_cast<uint8_t*>(data_of(kept)) + length - 1, 1, cudaMemcpyDefault));
    EXPECT_EQ(last, value);
  }
}

// A slow producer and then a consumer, both on the current context's stream.
void expect_ordered_with_own_work(cudaStream_t stream, bool is_set) {
  constexpr int64_t kLength = 20000000;
  const Context context = open_context("cuda");
  if (is_set) must(gpuemit_context_set_stream(context, stream));
  const Buffer mask = create(context, GPUEMIT_UINT8, kLength);
  const Buffer kept = create(context, GPUEMIT_UINT8, kLength);
  must(gpuemit_buffer_set_length(mask, kLength));
  const Condition keep = nonzero(mask);
  void* mask_data = data_of(mask);
  auto* last_kept = static_cast<uint8_t*>(data_of(kept)) + kLength - 1;
  const auto dawdle = [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  for (const uint8_t value : Bytes{1, 2, 3}) {
    must(cudaLaunchHostFunc(stream, dawdle, nullptr));
    must(cudaMemsetAsync(mask_data, value, kLength, stream));
    must(gpuemit_compact(mask, keep, kept, 0, nullptr));
    uint8_t last = 0;
    must(cudaMemcpyAsync(&last, last_kept, 1, cudaMemcpyDefault, stream));
    must(cudaStreamSynchronize(stream));
    EXPECT_EQ(last, value);
  }
}

void expect_default_streams_are_the_current_contexts() {
  expect_ordered_with_own_work(nullptr, false);
  for (cudaStream_t stream : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    SCOPED_TRACE(stream);
    // A green context has no per-thread stream.
    if (stream == cudaStreamPerThread && cudaStreamSynchronize(stream) != cudaSuccess) {
      EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidResourceHandle);
      continue;
    }
    expect_ordered_with_own_work(stream, true);
  }
}

// These calls queue nothing before they wait.
TEST_P(Guest, TheHostSeesWhatTheLegacyStreamWrote) {
  void* pinned = nullptr;
  must(cudaMallocHost(&pinned, 1));
  const std::unique_ptr<void, decltype(&cudaFreeHost)> owner(pinned, cudaFreeHost);
  auto* byte = static_cast<uint8_t*>(pinned);
  const auto raise_slowly = [byte] {
    const auto raise = [](void* data) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      ++*static_cast<uint8_t*>(data);
    };
    must(cudaLaunchHostFunc(cudaStreamLegacy, raise, byte));
  };
  *byte = 0;
  Buffer registered;
  must(gpuemit_buffer_register(context(), byte, GPUEMIT_UINT8, 1, 1, 1, 0, registered.out()));
  raise_slowly();
  uint8_t read = 0;
  must(gpuemit_buffer_read(registered, 0, 1, &read));
  EXPECT_EQ(read, 1);
  raise_slowly();
  must(gpuemit_context_synchronize(context()));
  EXPECT_EQ(*byte, 2);
  must(cudaDeviceSynchronize());
}

TEST_P(Guest, FollowsTheDefaultStreamsOfTheCallersOwnContext) {
  const Driver driver;
  CUcontext own = nullptr;
  ASSERT_EQ(driver.create(&own, nullptr, 0, 0), CUDA_SUCCESS);
  EXPECT_NO_THROW(expect_default_streams_are_the_current_contexts());
  EXPECT_EQ(driver.destroy(own), CUDA_SUCCESS);
}

TEST_P(Guest, FollowsTheDefaultStreamsOfAGreenContext) {
#define DRIVER(name) driver_function<decltype(name)>(#name)  // NOLINT
  CUdevResource multiprocessors{};
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext converted = nullptr;
  ASSERT_EQ(DRIVER(cuDeviceGetDevResource)(0, &multiprocessors, CU_DEV_RESOURCE_TYPE_SM), 0);
  ASSERT_EQ(DRIVER(cuDevResourceGenerateDesc)(&description, &multiprocessors, 1), 0);
  ASSERT_EQ(DRIVER(cuGreenCtxCreate)(&green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM), 0);
  ASSERT_EQ(DRIVER(cuCtxFromGreenCtx)(&converted, green), 0);
  ASSERT_EQ(DRIVER(cuCtxPushCurrent)(converted), 0);
  EXPECT_NO_THROW(expect_default_streams_are_the_current_contexts());
  EXPECT_EQ(DRIVER(cuCtxPopCurrent)(&converted), 0);

  CUstream stream = nullptr;
  ASSERT_EQ(DRIVER(cuGreenCtxStreamCreate)(&stream, green, CU_STREAM_NON_BLOCKING, 0), 0);
  EXPECT_NO_THROW(expect_ordered_with_own_work(stream, true));
  must(cudaStreamDestroy(stream));
  EXPECT_EQ(DRIVER(cuGreenCtxDestroy)(green), 0);
#undef DRIVER
}

TEST_P(Guest, ManagedMemoryCountsAsTheDevices) {
  void* data = nullptr;
  must(cudaMallocManaged(&data, 2 * sizeof(int32_t)));
  const std::unique_ptr<int32_t[], cudaError_t (*)(void*)> managed(static_cast<int32_t*>(data),
                                                                   cudaFree);
  const Buffer out = adopt(context(), data, GPUEMIT_INT32, 0, 2, GPUEMIT_DEVICE_ONLY);
  const GuardedBuffer items = input(ints({1, 2, 3}));
  must(gpuemit_compact(items, nonzero(items), out, 0, nullptr));
  expect_failure(gpuemit_context_synchronize(context()), GPUEMIT_OVERFLOW,
                 "gpuemit_compact: output");
  EXPECT_EQ(managed[1], 2);
}

TEST_P(Guest, PinsOnlyWhenAskedAndOnlyWhileRegistered) {
  std::vector<uint8_t> host(1 << 20, 1);
  const uint8_t* middle = &host[host.size() / 2];
  for (const int32_t flags : {0, int32_t{GPUEMIT_PIN}}) {
    const Buffer buffer = adopt(context(), host.data(), GPUEMIT_UINT8, 1 << 20, 1 << 20, flags);
    EXPECT_EQ(count_of(nonzero(buffer)), 1 << 20);
    EXPECT_EQ(memory_type(middle), flags == 0 ? cudaMemoryTypeUnregistered : cudaMemoryTypeHost);
    must(gpuemit_buffer_destroy(buffer));
    EXPECT_EQ(memory_type(middle), cudaMemoryTypeUnregistered);
  }
}

TEST_P(Guest, LeavesTheCallersPinningAlone) {
  const Block block(context(), Memory::kPinned, Bytes(100, 1));
  EXPECT_EQ(count_of(nonzero(adopt(context(), block.data(), GPUEMIT_UINT8, 100, 100, GPUEMIT_PIN))),
            100);
  EXPECT_EQ(memory_type(block.data()), cudaMemoryTypeHost);
}

TEST_P(Guest, AnAppendKeepsTheItemsOfViewedMemoryThatIsNoLongerPinned) {
  std::array items{7, 8, 0, 0};
  must(cudaHostRegister(items.data(), sizeof items, cudaHostRegisterMapped));
  const Buffer buffer = adopt(context(), items.data(), GPUEMIT_INT32, 2, 4);
  gpuemit_buffer handle = buffer;
  const detail::ItemType type{4, 4, detail::ItemKind::kInteger};
  detail::DeviceColumn column{};
  detail::ViewRequest view{&handle, &type, 1, true, 0, &column, 0, 0, 0};
  must(gpuemit_buffer_device_view(buffer, detail::kLayoutVersion, &view));
  must(cudaHostUnregister(items.data()));
  must(gpuemit_append(input(ints({9})), buffer, nullptr));
  EXPECT_EQ(items, (std::array{7, 8, 9, 0}));
}

TEST_P(Guest, TheCallerCanCopyAnArrayThatIsHalfRegistered) {
  Bytes host(1 << 20, 1);
  const Buffer half = adopt(context(), host.data(), GPUEMIT_UINT8, 1 << 19, 1 << 19);
  EXPECT_EQ(count_of(nonzero(half)), 1 << 19);
  EXPECT_TRUE(Block(context(), Memory::kDevice, host).read() == host);
}

TEST_P(Guest, ACpuContextRefusesDeviceMemory) {
  const Block block(context(), Memory::kDevice, Bytes(4));
  const Context cpu = open_context("cpu");
  Buffer made;
  expect_refusal(gpuemit_buffer_register(cpu, block.data(), GPUEMIT_UINT8, 1, 4, 4, 0, made.out()),
                 "gpuemit_buffer_register: data");
}

TEST_P(Guest, RefusesAStreamOfAnotherCudaContext) {
  const Driver driver;
  CUcontext own = nullptr;
  CUstream stream = nullptr;
  ASSERT_EQ(driver.create(&own, nullptr, 0, 0), CUDA_SUCCESS);
  ASSERT_EQ(driver_function<decltype(cuStreamCreate)>("cuStreamCreate")(&stream, 0), CUDA_SUCCESS);
  expect_refusal(gpuemit_context_set_stream(context(), stream),
                 "gpuemit_context_set_stream: cuda_stream: belongs to another CUDA context");
  ASSERT_EQ(driver.destroy(own), CUDA_SUCCESS);
  const GuardedBuffer items = input(ints({1, 0, 3}));
  EXPECT_EQ(count_of(nonzero(items)), 2);
}

}  // namespace
}  // namespace gpuemit::test
