// Work on faults alone: it takes them from one view of a memory to another, and to the host.
#pragma once

#include <span>
#include <vector>

#include "core/job.hpp"

namespace gpuemit::core {

class Context;
struct Length;

// A context reuses its relay, so that a repeated call allocates nothing.
class FaultRelay {
 public:
  explicit FaultRelay(Context& context) : context_(context) {}

  // Before a call uses a view: gives it the faults of those that overlap it. If the call waits, it
  // will report them, so they leave the others.
  void inform(Length& length, bool waits);
  // After a call has written a view with no wait. A graph's replay would not ask for its fault.
  void announce(Length& length);
  // Before a slice ends, with its own slices: leaves their faults with the whole buffer.
  void bequeath(Length& slice);

  // Waits, and clears the faults of all buffers but those in sinks, and of all that have ended.
  struct Earliest {
    BufferStatus status;
    int64_t capacity;
  };
  Earliest take_all();

 private:
  void clear();
  void add(Length& length, Role role);
  void pass_to(Length& target);
  void run(bool waits);
  [[nodiscard]] std::span<const BufferStatus> statuses() const {
    return {job_.report + 1, lengths_.size()};
  }

  Context& context_;
  Job job_;
  std::vector<Length*> lengths_;
  std::vector<Length*> listeners_;
};

}  // namespace gpuemit::core
