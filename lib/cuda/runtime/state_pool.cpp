#include "cuda/runtime/state_pool.hpp"

#include <algorithm>
#include <span>

namespace gpuemit::gpu {
namespace {

using core::BufferState;
using core::Standing;

constexpr size_t kPerPage = 4096;
constexpr size_t kPageBytes = kPerPage * sizeof(BufferState);

}  // namespace

StatePool::~StatePool() {
  if (!device_.can_wait()) return;
  for (BufferState* page : pages_) cudaFree(page);
  if (cooled_ != nullptr) cudaEventDestroy(cooled_);
}

BufferState* StatePool::take() {
  device_.context.require_usable();
  if (free_.empty()) refill();
  BufferState* state = free_.back();
  free_.pop_back();
  return state;
}

void StatePool::collect() {
  if (cooling_.empty() && retired_.empty()) return;
  // A kernel on the legacy stream may still be appending, and only real work waits for that.
  reclaim(cooling_, device_.stream());
  reclaim(retired_, device_.stream());
}

void StatePool::refill() {
  if (cooled_ == nullptr) {
    check(cudaEventCreateWithFlags(&cooled_, cudaEventDisableTiming), "creating an event");
  }
  if (cudaEventQuery(cooled_) == cudaSuccess) reclaim(cooling_, device_.side_stream());
  if (cooling_.empty() && !device_.capturing()) {
    check(cudaEventRecord(cooled_, device_.stream()), "marking the stream");
    cooling_.swap(retired_);
  }
  if (free_.size() < kPerPage / 4) add_page();
}

void StatePool::add_page() {
  // With room for every state, retire() never allocates.
  const size_t states = (pages_.size() + 1) * kPerPage;
  pages_.reserve(pages_.size() + 1);
  free_.reserve(states);
  cooling_.reserve(states);
  retired_.reserve(states);
  copy_.resize(kPerPage);
  void* memory = nullptr;
  check(cudaMalloc(&memory, kPageBytes), "allocating buffers' lengths");
  auto* page = static_cast<BufferState*>(memory);
  pages_.insert(std::ranges::upper_bound(pages_, page), page);
  check(cudaMemsetAsync(page, 0, kPageBytes, device_.side_stream()), "clearing buffers' lengths");
  check(cudaStreamSynchronize(device_.side_stream()), "clearing buffers' lengths");
  for (size_t i = 0; i < kPerPage; ++i) free_.push_back(page + i);
}

// One copy reads all of a page's states that may carry a fault.
void StatePool::reclaim(std::vector<Retired>& states, cudaStream_t stream) {
  constexpr const char* kDoing = "reading the faults of destroyed buffers";
  const auto is_known = [](const Retired& each) { return each.standing == Standing::kKnown; };
  std::span<Retired> unread(std::partition(states.begin(), states.end(), is_known), states.end());
  std::ranges::sort(unread, {}, &Retired::state);
  while (!unread.empty()) {
    const BufferState* first = unread.front().state;
    const BufferState* page = *std::prev(std::ranges::upper_bound(pages_, first));
    const std::span<Retired> in_page(
        unread.begin(), std::ranges::lower_bound(unread, page + kPerPage, {}, &Retired::state));
    const size_t bytes = (in_page.back().state + 1 - first) * sizeof *first;
    check(cudaMemcpyAsync(copy_.data(), first, bytes, cudaMemcpyDeviceToHost, stream), kDoing);
    for (const Retired& each : in_page) {
      if (each.standing != Standing::kExposed) continue;
      // An appender that outlives its buffer must not take the next one's for its own.
      check(cudaMemsetAsync(each.state, 0, sizeof *first, stream), kDoing);
    }
    check(cudaStreamSynchronize(stream), kDoing);
    for (const Retired& each : in_page) {
      faults_.add(fault_of(copy_[each.state - first]), each.standing);
    }
    unread = unread.subspan(in_page.size());
  }
  for (const Retired& each : states) free_.push_back(each.state);
  states.clear();
}

}  // namespace gpuemit::gpu
