#include "cuda/runtime/test_settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <string>

#include "core/error.hpp"

namespace gpuemit::gpu {
namespace {

std::string variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

TestSettings::TestSettings() : card_(variable("GPUEMIT_TEST_CARD")) {
  if (!card_.empty() && !is_small() && !wants_two_blocks())
    core::refuse("GPUEMIT_TEST_CARD", "there is no card ", card_);
  if (const std::string name = variable("GPUEMIT_TEST_METHOD"); !name.empty()) {
    const auto* found = std::ranges::find(kMethodNames, name);
    if (found == kMethodNames.end())
      core::refuse("GPUEMIT_TEST_METHOD", "there is no method ", name);
    forced_method_ = static_cast<Method>(found - kMethodNames.begin());
  }
  if (const std::string path = variable("GPUEMIT_TEST_METHOD_LOG"); !path.empty()) {
    log_.open(path, std::ios::app);
    if (!log_) core::refuse("GPUEMIT_TEST_METHOD_LOG", "cannot write ", path);
  }
}

Card TestSettings::card_to_use(const Card& real) const {
  using tuning::kKiB;
  if (is_small()) return {1, 64 * kKiB, 256 * kKiB};
  if (!wants_two_blocks()) return real;
  return {real.multiprocessors, std::min<int32_t>(real.shared_bytes, 99 * kKiB), 6 * tuning::kMiB};
}

void TestSettings::log(Method method) {
  const auto index = static_cast<size_t>(method);
  if (!log_.is_open() || logged_[index]) return;
  logged_.set(index);
  log_ << name_of(method) << std::endl;
}

}  // namespace gpuemit::gpu
