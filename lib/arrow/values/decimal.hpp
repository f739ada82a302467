// Numbers written in decimal, read with no rounding.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpuemit::arrow {

// A number times a power of ten, rounded down to an integer.
class Scaled {
 public:
  // Takes such as "-19.99", "1E+3", "inf" and "nan", and refuses other text as `argument`.
  Scaled(std::string_view text, int32_t scale, const char* argument);

  [[nodiscard]] bool is_nan() const { return is_nan_; }
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  // Two's complement, least significant first. A number too large for any decimal stays so.
  [[nodiscard]] const uint64_t* words() const { return words_.data(); }
  // The words from this one on, or an infinity if they fit neither int64_t nor uint64_t.
  [[nodiscard]] long double from_word(size_t first) const;

 private:
  std::array<uint64_t, 5> words_{};
  bool is_exact_ = true;
  bool is_nan_ = false;
};

// The nearest double to a text that Scaled takes.
double real_of(std::string_view text, const char* argument);

// An integer of 64 bits exactly; otherwise the shortest decimal that rounds to this double.
std::string decimal_text(long double value);

}  // namespace gpuemit::arrow
