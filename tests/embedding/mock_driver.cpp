// Drivers and GPUs that no test machine has. This program is the driver: it has libcuda's soname.
#include <gtest/gtest.h>

#include <vector>

#include "core/error.hpp"
#include "cuda/runtime/driver.hpp"

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier): these are CUDA's names.
struct CUctx_st {
  int device;
  bool is_green;
};
struct CUstream_st {
  CUctx_st* context;
};

namespace {

int version = CUDART_VERSION;
CUctx_st primaries[] = {{0, false}, {1, false}};
std::vector<CUcontext> pushed;

}  // namespace

extern "C" {

const char* cudaGetErrorString(cudaError_t) { return "an error"; }
cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode*) { return cudaSuccess; }
cudaError_t cudaGetDeviceCount(int* count) {
  *count = 2;
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* result) {
  *result = version;
  return cudaSuccess;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = &primaries[device];
  return CUDA_SUCCESS;
}
CUresult cuCtxGetId(CUcontext, unsigned long long*) { return CUDA_SUCCESS; }  // NOLINT
CUresult cuCtxPushCurrent(CUcontext context) {
  pushed.push_back(context);
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext*) {
  pushed.pop_back();
  return CUDA_SUCCESS;
}
CUresult cuCtxGetDevice(CUdevice* device) {
  *device = pushed.back()->device;
  return CUDA_SUCCESS;
}
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  *context = stream->context;
  return CUDA_SUCCESS;
}
CUresult cuStreamGetGreenCtx(CUstream stream, CUgreenCtx* green) {
  *green = stream->context->is_green ? reinterpret_cast<CUgreenCtx>(stream->context) : nullptr;
  return CUDA_SUCCESS;
}
}
// NOLINTEND(readability-*,bugprone-reserved-identifier)

namespace gpuemit::gpu {
namespace {

TEST(MockDriver, AGreenStreamMustBeOfTheContextsGpu) {
  const PrimaryContext second(1);
  for (CUctx_st owner : {CUctx_st{1, true}, {0, true}, {1, false}}) {
    CUstream_st stream{&owner};
    EXPECT_EQ(second.owns(&stream), owner.device == 1 && owner.is_green);
  }
  EXPECT_TRUE(pushed.empty());
}

// "auto" takes the CPU after any such error.
TEST(MockDriver, Driver525IsRefusedAtOnce) {
  version = 12000;
  try {
    const PrimaryContext first(0);
    ADD_FAILURE() << "it was accepted";
  } catch (const core::Error& error) {
    EXPECT_EQ(error.status(), GPUEMIT_UNAVAILABLE);
    EXPECT_STREQ(
        error.what(),
        "device: the driver is for CUDA 12.0, and gpuemit needs 12.1 (driver 530) or later");
  }
  version = 12010;
  EXPECT_NO_THROW(PrimaryContext(0));
}

}  // namespace
}  // namespace gpuemit::gpu
