// The faults that have outlived their buffers, which the context's next wait or end reports.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "core/types.hpp"

namespace gpuemit::core {

// What the host knows of a buffer's state.
enum class Standing : uint8_t {
  kKnown,    // It has no fault.
  kUnknown,  // The library's own work has written it.
  kExposed,  // A graph or an appender may write it, and leave the same fault again and again.
};

// A fault is passed on to many buffers, and needs only one report. This allocates nothing.
class UnreportedFaults {
 public:
  void add(Fault fault, Standing standing) noexcept {
    if (fault == 0 || has(waiting_, fault)) return;
    if (standing != Standing::kExposed && has(reported_, fault)) return;
    auto* const place = std::ranges::find(waiting_, Fault{0});
    if (place != waiting_.end()) {
      *place = fault;
    } else {
      others_ = earlier(others_, fault);
    }
  }

  void note_reported(Fault fault) noexcept {
    if (fault == 0) return;
    std::ranges::replace(waiting_, fault, Fault{0});
    if (!has(reported_, fault)) reported_[reports_++ % reported_.size()] = fault;
  }

  // The earliest, or 0. All count as reported from then on.
  Fault take() noexcept {
    Fault first = std::exchange(others_, 0);
    for (const Fault fault : waiting_) {
      first = earlier(first, fault);
      note_reported(fault);
    }
    return first;
  }

 private:
  using Faults = std::array<Fault, 64>;

  static bool has(const Faults& faults, Fault fault) {
    return std::ranges::find(faults, fault) != faults.end();
  }

  Faults waiting_{};
  Fault others_ = 0;   // The earliest of those that found no place.
  Faults reported_{};  // The latest ones.
  size_t reports_ = 0;
};

}  // namespace gpuemit::core
