// The entry points for contexts.
#include "api/devices.hpp"
#include "api/guard.hpp"
#include "core/buffer_contents.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)

gpuemit_status gpuemit_context_create(const char* device, gpuemit_context* context) {
  return guard(__func__, [&] {
    require_pointer(context, "context");
    *context = nullptr;
    *context = handle_of<gpuemit_context>(open_context(device));
  });
}

gpuemit_status gpuemit_context_destroy(gpuemit_context context) {
  return guard_destruction<Context>(__func__, context);
}

gpuemit_status gpuemit_context_device(gpuemit_context context, const char** device) {
  return guard<Context>(__func__, context, "context", [&](Context& owner, Context&) {
    require_pointer(device, "device");
    *device = owner.backend().name();
  });
}

gpuemit_status gpuemit_context_set_option(gpuemit_context context, gpuemit_option option,
                                          int64_t value) {
  return guard<Context>(__func__, context, "context", [&](Context& owner, Context&) {
    if (option == GPUEMIT_OPTION_THREADS) {
      require_between(value, 0, kMaxThreads, "value");
      owner.backend().set_threads(static_cast<int32_t>(value));
    } else if (option == GPUEMIT_OPTION_CHUNK_BYTES) {
      require_between(value, 0, kMaxChunkBytes, "value");
      owner.chunker.set_chunk_bytes(value);
    } else if (option == GPUEMIT_OPTION_HOST_WORK) {
      require_between(value, 0, 2, "value");
      owner.host_work = static_cast<HostWork>(value);
    } else if (option == GPUEMIT_OPTION_CHECK) {
      require_between(value, 0, 1, "value");
      owner.checks_bounds = value == 1;
    } else if (option == GPUEMIT_OPTION_CACHED_BYTES) {
      require_between(value, -1, INT64_MAX, "value");
      owner.set_cache_limit(value);
    } else {
      refuse("option", static_cast<int32_t>(option), " is not a gpuemit_option");
    }
  });
}

gpuemit_status gpuemit_context_set_stream(gpuemit_context context, void* cuda_stream) {
  return guard<Context>(__func__, context, "context",
                        [&](Context& owner, Context&) { owner.backend().set_stream(cuda_stream); });
}

gpuemit_status gpuemit_context_stream(gpuemit_context context, void** cuda_stream) {
  return guard<Context>(__func__, context, "context", [&](Context& owner, Context&) {
    require_pointer(cuda_stream, "cuda_stream");
    *cuda_stream = owner.backend().stream();
  });
}

gpuemit_status gpuemit_context_synchronize(gpuemit_context context) {
  return guard<Context>(__func__, context, "context",
                        [](Context& owner, Context&) { synchronize(owner); });
}

gpuemit_status gpuemit_context_memory(gpuemit_context context, int64_t* in_buffers,
                                      int64_t* cached) {
  return guard<Context>(__func__, context, "context", [&](Context& owner, Context&) {
    const MemoryUse use = owner.backend().memory_use();
    if (in_buffers != nullptr) *in_buffers = use.in_buffers;
    if (cached != nullptr) *cached = use.cached;
  });
}

gpuemit_status gpuemit_context_trim(gpuemit_context context) {
  return guard<Context>(__func__, context, "context", [](Context& owner, Context&) {
    if (owner.backend().capturing()) refuse_wait_in_capture();
    owner.backend().trim();
  });
}
