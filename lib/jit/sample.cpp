#include "jit/sample.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"
#include "jit/prelude/arguments.hpp"

namespace gpuemit::jit {

std::vector<std::string> macros_for_sample() {
  std::vector<std::string> macros = macros_from_sample("");
  macros.emplace_back("-DGPUEMIT_IS_SAMPLE");
  return macros;
}

std::vector<std::string> macros_from_sample(const std::string& ptx) {
  // Many copies of a longer body would be slow to compile, and gain little.
  constexpr int kMaxShortStatements = 200;
  constexpr std::string_view kMark = "[gpuemit_marks+";
  uint64_t near_arrays = 0;
  int reach = 0;
  for (size_t at = ptx.find(kMark); at != std::string::npos; at = ptx.find(kMark, at + 1)) {
    const auto mark = static_cast<int>(std::strtol(&ptx[at + kMark.size()], nullptr, 10));
    const int distance = mark % kMarksPerInput - kMaxReach;
    if (distance > kMaxReach) continue;
    near_arrays |= uint64_t{1} << mark / kMarksPerInput % kMarkedInputs;
    reach = std::max(reach, std::abs(distance));
  }
  const bool is_long = std::ranges::count(ptx, ';') > kMaxShortStatements;
  return {core::text("-DGPUEMIT_IS_LONG=", is_long ? 1 : 0),
          core::text("-DGPUEMIT_NEAR_ARRAYS=", near_arrays, "UL"),
          core::text("-DGPUEMIT_REACH=", reach)};
}

}  // namespace gpuemit::jit
