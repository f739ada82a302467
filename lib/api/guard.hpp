// What every entry point goes through: handles, locking, and exceptions turned into statuses.
#pragma once

#include "core/buffer.hpp"
#include "core/buffer_contents.hpp"
#include "core/conditions/condition.hpp"
#include "core/context.hpp"
#include "cuda/gpu.hpp"
#include "gpuemit.h"

namespace gpuemit::api {

using core::Buffer;
using core::Condition;
using core::Context;

// Turns the exception in flight into this thread's last error.
gpuemit_status record_failure(const char* call) noexcept;
const char* last_failure() noexcept;

template <class Body>
gpuemit_status guard(const char* call, Body body) noexcept {
  gpuemit_status status = GPUEMIT_OK;
  gpu::begin_profiler_range(call);
  try {
    body();
  } catch (...) {
    status = record_failure(call);
  }
  gpu::end_profiler_range();
  return status;
}

// Runs body(context, object) with the lock and the device of the handle's context.
template <class T, class Body>
void visit(const char* call, const void* handle, const core::Label& label, Body body) {
  const Context::Visit held(call, handle, label, T::kKind);
  body(held.context(), held.context().find<T>(handle, label));
}

template <class T, class Body>
gpuemit_status guard(const char* call, const void* handle, const core::Label& label,
                     Body body) noexcept {
  return guard(call, [&] { visit<T>(call, handle, label, body); });
}

// For a body that returns the id of a new object. The result is null after a failure.
template <class T, class Handle, class Body>
gpuemit_status guard_creation(const char* call, const void* handle, const core::Label& label,
                              Handle* result, const char* result_name, Body body) noexcept {
  if (result != nullptr) *result = nullptr;
  return guard<T>(call, handle, label, [&](Context& context, T& object) {
    core::require_pointer(result, result_name);
    *result = core::handle_of<Handle>(body(context, object));
  });
}

template <class T>
gpuemit_status guard_destruction(const char* call, const void* handle) noexcept {
  if (handle == nullptr) return GPUEMIT_OK;
  return guard<T>(call, handle, T::kKind, [](Context& context, T& object) {
    if constexpr (std::is_same_v<T, Context>) {
      core::end_context(context);
    } else if constexpr (std::is_same_v<T, Buffer>) {
      core::end_buffer(context, object);
    } else {
      context.destroy(object.id());
    }
  });
}

}  // namespace gpuemit::api
