// Failures, in a form that one rank can send to the others.
#pragma once

#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <type_traits>

#include "gpuemit.h"

namespace gpuemit::mpi {

// It allocates nothing, so that it can tell of a lack of memory.
struct Error {
  Error() = default;
  Error(gpuemit_status code, const char* cause) : status(code) {
    std::snprintf(text, sizeof text, "%s", cause);
  }

  gpuemit_status status = GPUEMIT_OK;
  bool only_lacks_room = false;
  char text[512] = "";
};

template <class Part>
std::string text_of(const Part& part) {
  if constexpr (std::is_integral_v<Part>) {
    return std::to_string(part);
  } else {
    return part;
  }
}

template <class... Parts>
Error error_of(gpuemit_status status, const Parts&... parts) {
  return {status, (text_of(parts) + ...).c_str()};
}

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  throw error_of(GPUEMIT_INVALID_ARGUMENT, parts...);
}

// Passes on the failure of a call of the library, after the name of the argument that it concerns.
template <class... Parts>
void check(gpuemit_status status, const Parts&... argument) {
  if (status != GPUEMIT_OK) throw error_of(status, argument..., ": ", gpuemit_last_error());
}

inline void check(gpuemit_status status) { check(status, "context"); }

template <class Work>
Error failure_of(const Work& work) noexcept {
  try {
    work();
    return {};
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {GPUEMIT_OUT_OF_MEMORY, "the host has no memory"};
  } catch (const std::exception& error) {
    return {GPUEMIT_INTERNAL_ERROR, error.what()};
  }
}

}  // namespace gpuemit::mpi
