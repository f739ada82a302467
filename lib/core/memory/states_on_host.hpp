// Lets the host read and commit the lengths of a job whose states live on a device.
#pragma once

#include <algorithm>
#include <vector>

#include "core/backend.hpp"

namespace gpuemit::core {

class StatesOnHost {
 public:
  // Waits for the device, and points the job's buffers at copies of their states.
  void borrow(Backend& backend, Job& job) {
    backend.wait();
    copies_.clear();
    copies_.reserve(job.args.size());
    live_.clear();
    for (BufferArg& arg : job.args) {
      // A state is out of date anyway while the host knows the length.
      arg.state = arg.known_length == kLengthOnDevice ? live_copy(backend, arg.state)
                                                      : &copies_.emplace_back();
    }
  }

  void give_back(Backend& backend) const {
    for (const Live& live : live_) backend.publish(live.original, live.copy, sizeof(BufferState));
  }

 private:
  struct Live {
    BufferState* original;
    BufferState* copy;
  };

  BufferState* live_copy(Backend& backend, BufferState* original) {
    const auto known = std::ranges::find(live_, original, &Live::original);
    if (known != live_.end()) return known->copy;
    BufferState* copy = live_.emplace_back(Live{original, &copies_.emplace_back()}).copy;
    backend.transfer(reinterpret_cast<std::byte*>(copy), reinterpret_cast<std::byte*>(original),
                     sizeof *copy);
    return copy;
  }

  std::vector<BufferState> copies_;
  std::vector<Live> live_;
};

}  // namespace gpuemit::core
