#include "jit/guesses.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace gpuemit::jit {
namespace {

// Whether `words` is in the text, and is not the end of a longer name.
bool mentions(const std::string& text, const std::string& words) {
  for (size_t at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) {
    const auto before = static_cast<unsigned char>(at == 0 ? ' ' : text[at - 1]);
    if (std::isalnum(before) == 0 && before != '_') return true;
  }
  return false;
}

// Such a body reads its items one after another, which suits the plan without prefetching.
bool emits_in_plain_loop(const core::KernelText& kernel) {
  const auto has = [&](const char* words) { return mentions(kernel.body, words); };
  return std::ranges::any_of(
             kernel.declarations,
             [](const core::Declaration& each) { return each.most_per_item > 1; }) &&
         (has("for") || has("while")) && !has("unroll");
}

}  // namespace

uint32_t inputs_to_prefetch(const core::KernelText& kernel) {
  constexpr int64_t kWidestBytes = 64;
  if (!kernel.count.empty() || emits_in_plain_loop(kernel)) return 0;
  uint32_t prefetched = 0;
  uint32_t bit = 1;
  for (const core::Declaration& each : kernel.declarations) {
    if (each.bound_as == core::BoundAs::kOutput) continue;
    if (each.bound_as != core::BoundAs::kScalar && each.field_stride == 0 &&
        each.item_bytes() <= kWidestBytes && mentions(kernel.body, each.name + "[i]")) {
      prefetched |= bit;
    }
    bit <<= 1;
  }
  return prefetched;
}

bool is_indexed_by_item(const core::KernelText& kernel, const core::Declaration& array) {
  static constexpr std::array kIndices{"[i]", "[i ", "[i+", "[i-"};
  return array.bound_as != core::BoundAs::kScalar &&
         std::ranges::any_of(kIndices, [&](const char* index) {
           return mentions(kernel.body, array.name + index);
         });
}

bool is_long(const core::KernelText& kernel) {
  constexpr int64_t kMaxShortCharacters = 400;
  static constexpr std::array kLongFunctions{
      "acos",  "acosh", "asin", "asinh",     "atan",  "atan2", "atanh", "cbrt",   "cos",   "cosh",
      "erf",   "erfc",  "exp",  "exp2",      "expm1", "fmod",  "hypot", "lgamma", "log",   "log10",
      "log1p", "log2",  "pow",  "remainder", "sin",   "sinh",  "tan",   "tanh",   "tgamma"};
  const std::string text = kernel.definitions + "\n" + kernel.body;
  return std::ssize(text) - std::ranges::count(text, ' ') > kMaxShortCharacters ||
         std::ranges::any_of(kLongFunctions, [&](const std::string& name) {
           return mentions(text, name + "(") || mentions(text, name + "f(");
         });
}

}  // namespace gpuemit::jit
