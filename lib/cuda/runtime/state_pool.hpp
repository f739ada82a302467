// Device memory for buffers' lengths and faults, handed out with no wait.
#pragma once

#include <vector>

#include "core/lengths/unreported_faults.hpp"
#include "cuda/runtime/device.hpp"

namespace gpuemit::gpu {

class StatePool {
 public:
  StatePool(Device& device, core::UnreportedFaults& faults) : device_(device), faults_(faults) {}
  StatePool(const StatePool&) = delete;
  StatePool& operator=(const StatePool&) = delete;
  ~StatePool();

  core::BufferState* take();
  // Pending work may still write it, so it is not read or free until that is done.
  void retire(core::BufferState* state, core::Standing standing) noexcept {
    retired_.push_back({state, standing});
  }
  // Passes on the faults of all retired states. The work so far must be done.
  void collect();

 private:
  struct Retired {
    core::BufferState* state;
    core::Standing standing;
  };

  void refill();
  void add_page();
  void reclaim(std::vector<Retired>& states, cudaStream_t stream);

  Device& device_;
  core::UnreportedFaults& faults_;
  std::vector<core::BufferState*> pages_;
  std::vector<core::BufferState*> free_;
  std::vector<Retired> cooling_;  // Retired before `cooled_` was recorded.
  std::vector<Retired> retired_;
  std::vector<core::BufferState> copy_;  // Of part of a page.
  cudaEvent_t cooled_ = nullptr;
};

}  // namespace gpuemit::gpu
