// The entry points for run-time kernels.
#include "api/guard.hpp"
#include "core/generator/kernel.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)

gpuemit_status gpuemit_kernel_create(gpuemit_context context, const char* definitions,
                                     const char* body, gpuemit_kernel* kernel) {
  return guard_creation<Context>(__func__, context, "context", kernel, "kernel",
                                 [&](Context& owner, Context&) {
                                   return owner.add(std::make_unique<Kernel>(definitions, body));
                                 });
}

gpuemit_status gpuemit_kernel_bind_array(gpuemit_kernel kernel, const char* name,
                                         gpuemit_buffer buffer, int32_t flags) {
  return guard<Kernel>(__func__, kernel, "kernel", [&](Context& context, Kernel& found) {
    found.bind_array(name, context.find<Buffer>(buffer, "buffer"), flags);
  });
}

gpuemit_status gpuemit_kernel_bind_output(gpuemit_kernel kernel, const char* name,
                                          gpuemit_buffer buffer, int64_t most_per_item,
                                          int32_t flags) {
  return guard<Kernel>(__func__, kernel, "kernel", [&](Context& context, Kernel& found) {
    found.bind_output(name, context.find<Buffer>(buffer, "buffer"), most_per_item, flags);
  });
}

gpuemit_status gpuemit_kernel_set_count(gpuemit_kernel kernel, const char* count) {
  return guard<Kernel>(__func__, kernel, "kernel",
                       [&](Context&, Kernel& found) { found.set_count(count); });
}

gpuemit_status gpuemit_kernel_bind_offsets(gpuemit_kernel kernel, const char* output_name,
                                           int64_t base, gpuemit_buffer offsets) {
  return guard<Kernel>(__func__, kernel, "kernel", [&](Context& context, Kernel& found) {
    found.bind_offsets(output_name, base, context.find_optional<Buffer>(offsets, "offsets"));
  });
}

gpuemit_status gpuemit_kernel_bind_scalar(gpuemit_kernel kernel, const char* name,
                                          gpuemit_type type, const void* value,
                                          int64_t value_bytes) {
  return guard<Kernel>(__func__, kernel, "kernel", [&](Context&, Kernel& found) {
    found.bind_scalar(name, type, value, value_bytes);
  });
}

gpuemit_status gpuemit_kernel_compile(gpuemit_kernel kernel, int32_t flags) {
  return guard<Kernel>(__func__, kernel, "kernel",
                       [&](Context& context, Kernel& found) { found.compile(context, flags); });
}

gpuemit_status gpuemit_kernel_run(gpuemit_kernel kernel, int64_t items, int32_t flags,
                                  int64_t* count) {
  return guard<Kernel>(__func__, kernel, "kernel", [&](Context& context, Kernel& found) {
    found.run(context, nullptr, items, flags, count);
  });
}

gpuemit_status gpuemit_kernel_run_over(gpuemit_kernel kernel, gpuemit_buffer items, int32_t flags,
                                       int64_t* count) {
  return guard<Kernel>(__func__, kernel, "kernel", [&](Context& context, Kernel& found) {
    found.run(context, &context.find<Buffer>(items, "items"), 0, flags, count);
  });
}

gpuemit_status gpuemit_kernel_destroy(gpuemit_kernel kernel) {
  return guard_destruction<Kernel>(__func__, kernel);
}
