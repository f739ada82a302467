// A lock that fork() waits for. A child would otherwise inherit it from a thread that it lacks.
#pragma once

#include <pthread.h>

#include <mutex>

namespace gpuemit::core {

// There is one for each type of `Owner`. No holder of one may take another.
template <class Owner>
class ForkSafeLock {
 public:
  ForkSafeLock() { static_cast<void>(registration_); }

 private:
  static inline std::mutex mutex_;
  static inline const int registration_ =
      pthread_atfork([] { mutex_.lock(); }, [] { mutex_.unlock(); }, [] { mutex_.unlock(); });

  std::lock_guard<std::mutex> held_{mutex_};
};

}  // namespace gpuemit::core
