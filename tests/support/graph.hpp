// CUDA graphs.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "support/cuda.hpp"

namespace gpuemit::test {

// Work captured from a stream, ready to replay on it.
class Graph {
 public:
  Graph(const Stream& stream, const std::function<void()>& enqueue) : stream_(stream.get()) {
    must(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    // A capture that is left open would break every later test.
    EXPECT_NO_THROW(enqueue());
    cudaGraph_t graph = nullptr;
    must(cudaStreamEndCapture(stream_, &graph));
    must(cudaGraphInstantiate(&executable_, graph));
    must(cudaGraphDestroy(graph));
  }
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() { cudaGraphExecDestroy(executable_); }

  void replay() const { must(cudaGraphLaunch(executable_, stream_)); }

 private:
  cudaStream_t stream_;
  cudaGraphExec_t executable_ = nullptr;
};

}  // namespace gpuemit::test
