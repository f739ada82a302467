// How a failure travels from where it is found to the entry guard.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "gpuemit.h"

namespace gpuemit::core {

template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  const auto add = [&joined](const auto& part) {
    if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(part)>>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (add(parts), ...);
  return joined;
}

class Error : public std::runtime_error {
 public:
  // `origin` names the call that failed, if that was before the one that reports it.
  Error(gpuemit_status status, const std::string& message, const char* origin = nullptr)
      : std::runtime_error(message), status_(status), origin_(origin) {}

  [[nodiscard]] gpuemit_status status() const { return status_; }
  [[nodiscard]] const char* origin() const { return origin_; }

 private:
  gpuemit_status status_;
  const char* origin_;
};

template <class... Parts>
[[noreturn]] void refuse(std::string_view argument, const Parts&... cause) {
  throw Error(GPUEMIT_INVALID_ARGUMENT, text(argument, ": ", cause...));
}

inline void require_pointer(const void* pointer, std::string_view argument) {
  if (pointer == nullptr) refuse(argument, "is null");
}

inline void require_between(int64_t value, int64_t least, int64_t most, std::string_view argument) {
  if (value < least || value > most) {
    refuse(argument, "is ", value, ", and must be from ", least, " to ", most);
  }
}

inline void require_known_flags(int32_t flags, int32_t known) {
  if ((flags & ~known) != 0) {
    refuse("flags", "this call does not take the bits of value ", flags & ~known);
  }
}

}  // namespace gpuemit::core
