// A wavefront path tracer's loop. After each bounce, split sorts the rays that are still going into
// a queue for each material. No length comes to the host, so the whole loop is one graph.
#pragma once

#include <cstdint>
#include <utility>

#include "../c/buffers.h"

namespace wavefront {

constexpr int kMaterials = 8;
constexpr int kBounces = 8;
constexpr int kThreads = 256;
constexpr int kBlocks = 1024;

// A stand-in for tracing: a ray hits a material at random, or escapes one time in five.
__host__ __device__ inline int32_t material_hit(uint32_t ray, int bounce) {
  uint32_t hash = (ray * kBounces + bounce) * 0x9e3779b1;
  hash = (hash ^ hash >> 15) * 0x85ebca6b;
  const auto hit = static_cast<int32_t>((hash >> 8) % (kMaterials + 2));
  return hit < kMaterials ? hit : kMaterials;
}

// `queue` is null at first, when every ray is going.
static __global__ void trace(const uint32_t* queue, const int64_t* length, int bounce,
                             int32_t* materials) {
  const auto rays = static_cast<int32_t>(*length);
#pragma unroll 4
  for (int32_t i = blockIdx.x * kThreads + threadIdx.x; i < rays; i += kBlocks * kThreads) {
    materials[i] = material_hit(queue == nullptr ? i : queue[i], bounce);
  }
}

// A row of blocks takes each queue, so that no warp has two materials.
static __global__ void shade(const uint32_t* queues, const int32_t* offsets, uint32_t* light) {
  const int32_t end = offsets[blockIdx.y + 1];
  for (int32_t i = offsets[blockIdx.y] + blockIdx.x * kThreads + threadIdx.x; i < end;
       i += gridDim.x * kThreads) {
    atomicAdd(&light[queues[i]], blockIdx.y + 1);
  }
}

inline void launch_shade(const uint32_t* queues, const int32_t* offsets, uint32_t* light,
                         cudaStream_t stream) {
  shade<<<dim3(kBlocks / kMaterials, kMaterials), kThreads, 0, stream>>>(queues, offsets, light);
}

template <class T>
struct Array {
  Array(gpuemit_context context, gpuemit_type type, int64_t capacity)
      : buffer(empty_buffer(context, type, capacity)) {
    check(gpuemit_buffer_data(buffer, reinterpret_cast<void**>(&data)));
  }

  gpuemit_buffer buffer;
  T* data = nullptr;
};

class Tracer {
 public:
  Tracer(gpuemit_context context, int32_t rays)
      : light(context, GPUEMIT_UINT32, rays),
        rays_(rays),
        queues_(context, GPUEMIT_UINT32, rays),
        next_queues_(context, GPUEMIT_UINT32, rays),
        materials_(context, GPUEMIT_INT32, rays),
        offsets_(context, GPUEMIT_INT32, kMaterials + 1) {
    check(gpuemit_context_stream(context, reinterpret_cast<void**>(&stream_)));
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal);
    enqueue_frame();
    cudaStreamEndCapture(stream_, &graph);
    if (cudaGraphInstantiate(&frame_, graph) != cudaSuccess)
      fail("graph", cudaGetErrorString(cudaGetLastError()));
    cudaGraphDestroy(graph);
  }
  Tracer(const Tracer&) = delete;
  ~Tracer() { cudaGraphExecDestroy(frame_); }

  void render() const { cudaGraphLaunch(frame_, stream_); }

  Array<uint32_t> light;  // For each ray.

 private:
  void enqueue_frame() {
    const uint32_t dark = 0;
    check(gpuemit_fill(&dark, sizeof dark, rays_, light.buffer));
    for (int bounce = 0; bounce < kBounces; ++bounce) {
      const bool is_first = bounce == 0;
      const int64_t* length = nullptr;
      check(gpuemit_buffer_share_length(is_first ? light.buffer : queues_.buffer, 1,
                                        &materials_.buffer, &length));
      trace<<<kBlocks, kThreads, 0, stream_>>>(is_first ? nullptr : queues_.data, length, bounce,
                                               materials_.data);
      // At first a ray's number is its index, which `order` gives. Rays that escape are dropped.
      check(gpuemit_split(is_first ? 0 : 1, &queues_.buffer, materials_.buffer, 0, kMaterials,
                          &next_queues_.buffer, offsets_.buffer,
                          is_first ? next_queues_.buffer : nullptr, GPUEMIT_DROP_OUTSIDE, nullptr));
      std::swap(queues_, next_queues_);
      launch_shade(queues_.data, offsets_.data, light.data, stream_);
    }
  }

  int32_t rays_;
  Array<uint32_t> queues_;
  Array<uint32_t> next_queues_;
  Array<int32_t> materials_;
  Array<int32_t> offsets_;
  cudaStream_t stream_ = nullptr;
  cudaGraphExec_t frame_ = nullptr;
};

}  // namespace wavefront
