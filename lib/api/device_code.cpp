// The entry points for the .cuh headers. Their messages name what the user wrote.
#include "core/generator/device_code.hpp"

#include <array>

#include "api/guard.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)

namespace {

void require_known_layout(int32_t version) {
  if (version != kLayoutVersion) {
    refuse("layout_version", "is ", version, ", and this library knows ", kLayoutVersion,
           "; recompile the program's device code with this library's headers");
  }
}

}  // namespace

gpuemit_status gpuemit_buffer_device_view(gpuemit_buffer buffer, int32_t layout_version,
                                          void* view) {
  return guard<Buffer>("gpuemit::Appender", buffer, "buffer", [&](Context& context, Buffer&) {
    require_known_layout(layout_version);
    require_pointer(view, "view");
    auto& asked = *static_cast<ViewRequest*>(view);
    require_between(asked.column_count, 1, kMaxDeviceColumns, "column_count");
    view_on_device(context, asked);
  });
}

gpuemit_status gpuemit_launch_generator(int32_t layout_version, const void* request) {
  // In the order of DeviceCall.
  static constexpr std::array kCalls{"gpuemit::emit", "gpuemit::count_and_emit", "gpuemit::expand",
                                     "gpuemit::expand_and_filter"};
  const auto* asked = static_cast<const GeneratorRequest*>(request);
  const bool is_known = layout_version == kLayoutVersion && asked != nullptr;
  const char* call = kCalls[is_known ? static_cast<size_t>(asked->call) % kCalls.size() : 0];
  return guard(call, [&] {
    require_known_layout(layout_version);
    require_pointer(request, "request");
    require_between(asked->output_count, 1, kMaxTotals, "output_count");
    require_pointer(asked->outputs, "outputs");
    visit<Buffer>(call, asked->outputs->buffer, "output",
                  [&](Context& context, Buffer&) { launch_generator(context, *asked); });
  });
}

gpuemit_status gpuemit_sink_open(int32_t layout_version, const void* request) {
  static constexpr const char* kCall = "gpuemit::Sink::open";
  return guard(kCall, [&] {
    require_known_layout(layout_version);
    require_pointer(request, "request");
    const auto& asked = *static_cast<const SinkRequest*>(request);
    require_between(asked.column_count, 1, kMaxDeviceColumns, "column_count");
    require_pointer(asked.columns, "columns");
    visit<Buffer>(kCall, asked.columns->buffer, {Argument::kOutputs, 0},
                  [&](Context& context, Buffer&) { open_sink(context, asked); });
  });
}

gpuemit_status gpuemit_sink_close(gpuemit_buffer column, int64_t* count) {
  return guard<Buffer>("gpuemit::Sink::close", column, "sink",
                       [&](Context& context, Buffer& found) { close_sink(context, found, count); });
}
