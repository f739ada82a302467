// The floating-point mode of programs built with -ffast-math.
#pragma once

#include <cfenv>
#include <limits>

namespace gpuemit::test {

// Makes this thread treat subnormals as zero, until the end of a scope.
class FlushedSubnormals {
 public:
  FlushedSubnormals() {
    std::fegetenv(&earlier_);
    std::fenv_t flushing = earlier_;
#ifdef __aarch64__
    flushing.__fpcr |= 1U << 24;  // FZ
#else
    flushing.__mxcsr |= 0x8040;  // FTZ and DAZ
#endif
    std::fesetenv(&flushing);
  }
  FlushedSubnormals(const FlushedSubnormals&) = delete;
  FlushedSubnormals& operator=(const FlushedSubnormals&) = delete;
  ~FlushedSubnormals() { std::fesetenv(&earlier_); }

  [[nodiscard]] bool in_force() const { return tiny_ == 0; }

 private:
  std::fenv_t earlier_{};
  volatile float tiny_ = std::numeric_limits<float>::denorm_min();
};

}  // namespace gpuemit::test
