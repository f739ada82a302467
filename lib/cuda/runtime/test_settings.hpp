// Environment variables for tests and benchmarks. A context reads them when it opens.
#pragma once

#include <bitset>
#include <fstream>
#include <optional>

#include "cuda/dispatch.hpp"

namespace gpuemit::gpu {

class TestSettings {
 public:
  TestSettings();

  // GPUEMIT_TEST_CARD=small gives any card one multiprocessor, 64 KiB of shared memory, a cache of
  // 256 KiB and no pools. With "100KiB" it has the shared memory and the cache of an A10.
  [[nodiscard]] Card card_to_use(const Card& real) const;
  [[nodiscard]] bool is_small() const { return card_ == "small"; }
  // Whether it is an error if only one block of a kernel fits on a multiprocessor.
  [[nodiscard]] bool wants_two_blocks() const { return card_ == "100KiB"; }

  // GPUEMIT_TEST_METHOD names a method that takes every job for which it is valid.
  [[nodiscard]] std::optional<Method> forced_method() const { return forced_method_; }

  // GPUEMIT_TEST_METHOD_LOG names a file that gets a line when a method is first chosen.
  void log(Method method);

 private:
  std::string card_;
  std::optional<Method> forced_method_;
  std::bitset<kMethodNames.size()> logged_;
  std::ofstream log_;
};

}  // namespace gpuemit::gpu
