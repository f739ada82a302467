// The device memory that operations work in, kept from call to call.
#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "core/job.hpp"

#include "cuda/runtime/memory.hpp"

namespace gpuemit::gpu {

struct Scratch {
  Scratch(DeviceMemory& memory, bool for_graph)
      : fixed(memory, Arena::Kind::kZeroed, for_graph),
        scan(memory, Arena::Kind::kZeroed, for_graph),
        zeros(memory, Arena::Kind::kZeroed, for_graph),
        lists(memory, Arena::Kind::kZeroed, for_graph),
        mask(memory, Arena::Kind::kZeroed, for_graph),
        work(memory, Arena::Kind::kDevice, for_graph),
        passes(memory, Arena::Kind::kDevice, for_graph),
        addresses(memory, Arena::Kind::kDevice, for_graph),
        memory_(memory),
        for_graph_(for_graph) {}

  // An arena that is free again once the result is dropped.
  std::shared_ptr<Arena> take_for_sink();
  // A graph needs its programs, tables and buffers for as long as it lives.
  void hold(std::shared_ptr<const void> needed) {
    if (for_graph_) held_.insert(std::move(needed));
  }
  // These are for between calls, and not for a graph's.
  void clear() noexcept;
  void clear_if_past_limit() noexcept;

  // Kernels leave these three ready for the next launch.
  Arena fixed;
  Arena scan;
  Arena zeros;
  Arena lists;  // Arguments too long for a kernel's parameters.
  Arena mask;
  Arena work;
  Arena passes;     // What one step of an operation leaves for another, which may use `work`.
  Arena addresses;  // Of wide items.
  std::vector<std::byte> spilled_lists;  // On their way to `lists`.
  // Jobs that are made from the call's.
  core::Job masked_job;
  core::Job step_job;
  core::Job column_job;
  core::Job address_job;

 private:
  DeviceMemory& memory_;
  bool for_graph_;
  std::set<std::shared_ptr<const void>> held_;
  std::vector<std::shared_ptr<Arena>> for_sinks_;
};

class EndedGraphs;

// A graph replays at any time and beside other work, so each has scratch of its own while it lives.
class Scratches {
 public:
  explicit Scratches(DeviceMemory& memory);

  Scratch& current();
  Scratch& direct() { return direct_; }
  void drop_ended_graphs() noexcept;
  void drop_all_graphs() noexcept { of_graphs_.clear(); }

 private:
  DeviceMemory& memory_;
  Scratch direct_;
  std::unordered_map<uint64_t, Scratch> of_graphs_;  // By the id of their capture.
  std::shared_ptr<EndedGraphs> ended_;
};

}  // namespace gpuemit::gpu
