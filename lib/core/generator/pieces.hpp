// Runs a generator exactly once for each item, into outputs that may have to grow.
//
// A piece is as many items, or units of an expansion's work, as are sure to fit by their bounds.
// Its outputs go to their place while that has the most room, and then to segments of scratch. At
// the end each output grows once.
#pragma once

#include <array>
#include <functional>
#include <list>
#include <vector>

#include "core/buffer.hpp"

namespace gpuemit::core {

using PieceOperation = std::function<Operation(const Generation&)>;

class Pieces {
 public:
  struct Outcome {
    std::array<int64_t, size_t{2} * kMaxTotals> totals{};
    FaultCode code = 0;
  };

  // For the context's present call, which has been prepared. It waits for the lengths.
  Pieces(Context& context, const Generation& generation);

  // Whether a fault keeps the call from working.
  [[nodiscard]] bool is_stopped() const { return inputs_.fault != 0; }
  // Leaves the items in the outputs, which have grown, and the lengths as they were.
  Outcome run(const PieceOperation& operation_of);
  // For the call's job, whose states are in host memory. It fills in the job's report.
  void commit(const Outcome& outcome);

 private:
  struct Segment {
    Segment(Backend& backend, int64_t items, int64_t item_bytes)
        : memory(backend, items * item_bytes), capacity(items) {}

    Storage memory;
    int64_t capacity;
    int64_t length = 0;
  };

  struct Output {
    Buffer* buffer;
    bool grows;
    int64_t most_per_item;
    int64_t start;
    int64_t made = 0;
    int64_t in_place = 0;  // The items after these are in the segments.
    std::list<Segment> segments;
  };

  void grow_offsets(int64_t items) const;
  int64_t make_room(Output& output, int64_t items) const;
  void aim(size_t k, Generation& piece);
  void aim_at(int32_t operand, const Array& array, int64_t room);
  void deliver(Output& output) const;

  Context& context_;
  const Generation& generation_;
  Job whole_;
  Job part_;
  InputStatus inputs_{};
  std::list<Length> stand_ins_;  // A part's report says enough, and the real states must stay.
  std::vector<Output> outputs_;
  std::vector<BufferStatus> report_;
};

}  // namespace gpuemit::core
