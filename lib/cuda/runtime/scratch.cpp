#include "cuda/runtime/scratch.hpp"

#include <list>
#include <mutex>
#include <utility>

namespace gpuemit::gpu {

// CUDA tells of a graph's end on a thread of its own, and perhaps after the context's.
class EndedGraphs : public std::enable_shared_from_this<EndedGraphs> {
 public:
  void watch(cudaGraph_t graph, uint64_t capture) {
    auto watcher = std::make_unique<Watcher>(Watcher{shared_from_this(), {capture}});
    cudaUserObject_t object = nullptr;
    check(
        cudaUserObjectCreate(&object, watcher.get(), report_end, 1, cudaUserObjectNoDestructorSync),
        "tying scratch memory to a graph");
    static_cast<void>(watcher.release());
    check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove),
          "tying scratch memory to a graph");
  }

  std::list<uint64_t> take_captures() noexcept {
    const std::lock_guard lock(mutex_);
    return std::exchange(captures_, {});
  }

 private:
  struct Watcher {
    std::shared_ptr<EndedGraphs> graphs;
    std::list<uint64_t> capture;  // A list, so that passing it on allocates nothing.
  };

  static void report_end(void* owned) {
    const std::unique_ptr<Watcher> watcher(static_cast<Watcher*>(owned));
    EndedGraphs& graphs = *watcher->graphs;
    const std::lock_guard lock(graphs.mutex_);
    graphs.captures_.splice(graphs.captures_.end(), watcher->capture);
  }

  std::mutex mutex_;
  std::list<uint64_t> captures_;
};

std::shared_ptr<Arena> Scratch::take_for_sink() {
  for (const std::shared_ptr<Arena>& arena : for_sinks_) {
    if (arena.use_count() == 1) return arena;
  }
  return for_sinks_.emplace_back(
      std::make_shared<Arena>(memory_, Arena::Kind::kDevice, for_graph_));
}

void Scratch::clear() noexcept {
  for (Arena* arena : {&fixed, &scan, &zeros, &lists, &mask, &work, &passes, &addresses})
    arena->clear();
  for_sinks_.clear();
}

void Scratch::clear_if_past_limit() noexcept {
  for (Arena* arena : {&scan, &zeros, &mask, &work, &passes, &addresses})
    arena->clear_if_past_limit();
}

Scratches::Scratches(DeviceMemory& memory)
    : memory_(memory), direct_(memory, false), ended_(std::make_shared<EndedGraphs>()) {}

Scratch& Scratches::current() {
  if (!memory_.device().capturing()) return direct_;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long capture = 0;  // NOLINT(google-runtime-int): CUDA's type.
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(memory_.device().stream(), &status, &capture, &graph),
        "looking at the stream");
  if (status != cudaStreamCaptureStatusActive) return direct_;
  if (!of_graphs_.contains(capture)) ended_->watch(graph, capture);
  return of_graphs_.try_emplace(capture, memory_, true).first->second;
}

void Scratches::drop_ended_graphs() noexcept {
  if (of_graphs_.empty()) return;
  for (const uint64_t capture : ended_->take_captures()) of_graphs_.erase(capture);
}

}  // namespace gpuemit::gpu
