#include "api/guard.hpp"

#include <array>
#include <cstdio>
#include <cstring>
#include <new>

namespace gpuemit::api {
namespace {

// No destructor and no allocation: it must work during exit, and when memory has run out.
thread_local std::array<char, 8192> failure{};

gpuemit_status record(gpuemit_status status, const char* call, const char* message) {
  std::snprintf(failure.data(), failure.size(), "%s: %s", call, message);
  return status;
}

}  // namespace

gpuemit_status record_failure(const char* call) noexcept {
  try {
    throw;
  } catch (const core::Error& error) {
    if (error.origin() == nullptr || std::strcmp(error.origin(), call) == 0) {
      return record(error.status(), call, error.what());
    }
    std::snprintf(failure.data(), failure.size(), "%s: %s; reported by %s", error.origin(),
                  error.what(), call);
    return error.status();
  } catch (const std::bad_alloc&) {
    return record(GPUEMIT_OUT_OF_MEMORY, call, "the host is out of memory");
  } catch (const std::exception& error) {
    return record(GPUEMIT_INTERNAL_ERROR, call, error.what());
  } catch (...) {
    return record(GPUEMIT_INTERNAL_ERROR, call, "an unknown exception");
  }
}

const char* last_failure() noexcept { return failure.data(); }

}  // namespace gpuemit::api
