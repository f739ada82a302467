// Whether scratch memory that is past a context's limit is worth keeping. One large call gives it
// back, but a loop of them would pay for new memory on each turn.
#pragma once

#include <utility>

namespace gpuemit::core {

class Demand {
 public:
  // The present operation uses the memory.
  void note() { is_needed_ = true; }

  // For the end of every operation.
  bool is_lasting() {
    if (std::exchange(is_needed_, false)) {
      has_recurred_ = age_ < kRecent;
      age_ = 0;
    } else if (age_ < kRecent) {
      ++age_;
    }
    return has_recurred_ && age_ < kRecent;
  }

 private:
  static constexpr int kRecent = 256;  // Operations.

  int age_ = kRecent;
  bool is_needed_ = false;
  bool has_recurred_ = false;
};

}  // namespace gpuemit::core
