#include "arrow/values/decimal.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace gpuemit::arrow {
namespace {

// A decimal of 256 bits has fewer, and five words hold this many.
constexpr int64_t kMostDigits = 80;
constexpr long double kInfinity = std::numeric_limits<long double>::infinity();

bool skip(std::string_view& text, std::string_view any_of) {
  if (text.empty() || any_of.find(text[0]) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

// Returns whether it is a minus.
bool skip_sign(std::string_view& text) { return !skip(text, "+") && skip(text, "-"); }

std::string_view skip_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, [](char a, char b) { return (a | 0x20) == b; });
}

// The value is `digits` times ten to the `exponent`.
struct Parsed {
  Parsed(std::string_view whole, const char* argument) {
    std::string_view text = whole;
    is_negative = skip_sign(text);
    is_nan = is_word(text, "nan");
    if (is_nan || is_word(text, "inf") || is_word(text, "infinity")) return;
    digits = skip_digits(text);
    const std::string_view fraction = skip(text, ".") ? skip_digits(text) : "";
    digits += fraction;
    bool is_good = !digits.empty();
    exponent = 0;
    if (skip(text, "eE")) {
      const bool falls = skip_sign(text);
      const std::string_view power = skip_digits(text);
      is_good = is_good && !power.empty();
      for (const char digit : power) exponent = std::min(10 * exponent + (digit - '0'), kHuge);
      if (falls) exponent = -exponent;
    }
    if (!is_good || !text.empty()) {
      core::refuse(argument, "\"", whole.substr(0, 100), "\" is not a decimal number");
    }
    exponent -= std::ssize(fraction);
    digits.erase(0, digits.find_first_not_of('0'));
  }

  static constexpr int64_t kHuge = int64_t{1} << 50;

  std::string digits = "1";  // With no leading zero.
  int64_t exponent = kHuge;
  bool is_negative = false;
  bool is_nan = false;
};

}  // namespace

Scaled::Scaled(std::string_view text, int32_t scale, const char* argument) {
  const Parsed parsed(text, argument);
  const std::string& digits = parsed.digits;
  is_nan_ = parsed.is_nan;
  const int64_t whole = std::max<int64_t>(std::ssize(digits) + parsed.exponent + scale, 0);
  is_exact_ = !is_nan_ && digits.find_first_not_of('0', whole) == std::string::npos;
  for (int64_t i = 0; i < std::min(whole, kMostDigits); ++i) {
    __extension__ unsigned __int128 carry = i < std::ssize(digits) ? digits[i] - '0' : 0;
    for (uint64_t& word : words_) {
      carry += decltype(carry){word} * 10;
      word = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }
  if (!parsed.is_negative) return;
  // With a fraction, the floor is one less than the negation.
  bool carries = is_exact_;
  for (uint64_t& word : words_) {
    word = ~word + (carries ? 1 : 0);
    carries = carries && word == 0;
  }
}

long double Scaled::from_word(size_t first) const {
  const bool is_negative = static_cast<int64_t>(words_.back()) < 0;
  const bool fits = std::all_of(words_.begin() + first + 1, words_.end(),
                                [&](uint64_t word) { return word == (is_negative ? ~0ULL : 0); });
  const uint64_t word = words_.at(first);
  if (!is_negative) return fits ? word : kInfinity;
  return fits && static_cast<int64_t>(word) < 0 ? static_cast<int64_t>(word) : -kInfinity;
}

double real_of(std::string_view text, const char* argument) {
  const Parsed parsed(text, argument);
  skip(text, "+");
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{})
    return value;
  const double nearest = std::ssize(parsed.digits) + parsed.exponent > 0 ? HUGE_VAL : 0;
  return parsed.is_negative ? -nearest : nearest;
}

std::string decimal_text(long double value) {
  if (value == std::trunc(value) && value >= -0x1p63L && value < 0x1p64L) {
    return value < 0 ? core::text(static_cast<int64_t>(value))
                     : core::text(static_cast<uint64_t>(value));
  }
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), static_cast<double>(value)).ptr};
}

}  // namespace gpuemit::arrow
