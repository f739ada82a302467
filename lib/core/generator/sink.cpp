#include "core/generator/sink.hpp"

#include <span>

#include "core/buffer_contents.hpp"
#include "core/generator/device_code.hpp"

namespace gpuemit::core {
namespace {

constexpr int64_t kMaxBlockThreads = 1024;
constexpr int64_t kMaxTiles = (int64_t{1} << 31) - 1;

void require_on_device(const Buffer& buffer, const Label& label) {
  if (buffer.on_host()) refuse(label.str(), "is host memory, and a sink needs device memory");
}

Label column_label(size_t index) { return {Argument::kOutputs, static_cast<int>(index)}; }

// Returns the operand of the first column.
int32_t write_sink(Call& call, const OpenedSink& sink) {
  int32_t last = 0;
  for (size_t k = 0; k < sink.columns.size(); ++k) {
    last = call.write(*sink.columns[k], column_label(k), role_of(sink.flags), kMaxItems);
  }
  if (sink.offsets != nullptr) {
    call.write(*sink.offsets, Argument::kOffsets, Role::kReplace, sink.max_threads + 1, 1);
  }
  return last + 1 - static_cast<int32_t>(sink.columns.size());
}

void add_column(Context& context, OpenedSink& sink, SinkColumn& column) {
  const Label label = column_label(sink.columns.size());
  auto& buffer = context.find<Buffer>(column.buffer, label);
  column.data = items_for_kernels(context, buffer, label, column.type);
  require_on_device(buffer, label);
  sink.columns.push_back(&buffer);
  sink.view.capacity = lesser(sink.view.capacity, buffer.capacity());
}

void add_offsets(OpenedSink& sink, Buffer& offsets, int64_t base) {
  if (sink.order == SinkOrder::kAny) refuse("offsets", "need a sink that keeps thread order");
  offsets.require_integers(Argument::kOffsets);
  require_on_device(offsets, Argument::kOffsets);
  const IndexRange range = index_range(scalar_of(offsets.type()), base);
  sink.offsets = &offsets;
  sink.view.offsets = {reinterpret_cast<uint8_t*>(offsets.array().data),
                       offsets.capacity(),
                       base,
                       range.first,
                       range.last,
                       offsets.array().item_bytes};
}

// Tells a CountedSink's total, and under GPUEMIT_GROW makes room for it.
void measure(Context& context, const SinkRequest& request) {
  auto& counts = context.find<Buffer>(*request.length_of, Argument::kCounts);
  counts.require_integers(Argument::kCounts);
  require_on_device(counts, Argument::kCounts);
  const bool grows = (request.flags & GPUEMIT_GROW) != 0;
  std::vector<Buffer*> outputs;
  const auto add_output = [&](gpuemit_buffer handle, const Label& label) {
    outputs.push_back(&context.find<Buffer>(handle, label));
    outputs.back()->require_not_in_sink(label);
    if (outputs.back()->can_grow()) return;
    refuse(label.str(), "is registered memory or a slice, and GPUEMIT_GROW needs a created buffer");
  };
  for (int32_t k = 0; grows && k < request.column_count; ++k)
    add_output(request.columns[k].buffer, column_label(k));
  if (grows && request.offsets != nullptr) add_output(request.offsets, Argument::kOffsets);

  Call call(context);
  Expansion sum;
  sum.counts = call.read_same_length(counts, Argument::kCounts);
  int64_t total = 0;
  call.run(&total, sum);
  const int64_t threads = call.status(sum.counts).length;
  if (request.total != nullptr) *request.total = total;
  for (int32_t k = 0; k < std::ssize(outputs); ++k) {
    Buffer& output = *outputs[k];
    const bool is_column = k < request.column_count;
    int64_t start = 0;
    if (is_column && (request.flags & GPUEMIT_APPEND) != 0)
      inspect(context, output, &BufferStatus::length, &start);
    const int64_t required = is_column ? start + total : threads + 1;
    if (required <= output.capacity()) continue;
    start > 0 ? output.grow_to_append(required) : output.grow(required);
  }
}

template <class Visit>
void for_each_buffer(const OpenedSink& sink, Visit visit) {
  for (Buffer* column : sink.columns) visit(*column);
  if (sink.offsets != nullptr) visit(*sink.offsets);
}

}  // namespace

void OpenedSink::release() noexcept {
  // The last of the buffers' references may be the one that this was reached through.
  const std::shared_ptr<OpenedSink> self = columns.front()->length().sink;
  for_each_buffer(*this, [](Buffer& buffer) { buffer.length().sink.reset(); });
}

void open_sink(Context& context, const SinkRequest& request) {
  const bool is_counted = request.order == SinkOrder::kCounted;
  const bool grows = (request.flags & GPUEMIT_GROW) != 0;
  if (grows && !is_counted) {
    refuse("flags",
           "has GPUEMIT_GROW, and only a CountedSink knows its need before its kernel runs");
  }
  if (request.total != nullptr && !is_counted) refuse("total", "is known to a CountedSink alone");
  require_known_flags(request.flags, kOutputFlags);
  require_between(static_cast<int64_t>(request.order), 0, 3, "order");
  require_between(request.block_threads, 1, kMaxBlockThreads, "block_threads");
  require_between(request.max_wait_ms, 1, INT32_MAX, "max_wait_ms");
  require_pointer(request.view, "view");
  if (is_counted && request.length_of == nullptr) refuse("counts", "is null");
  if (grows || request.total != nullptr) measure(context, request);
  const auto sink = std::make_shared<OpenedSink>();
  sink->flags = request.flags;
  sink->order = request.order;
  sink->view.capacity = kMaxItems;
  sink->view.block_threads = request.block_threads;
  sink->view.max_wait_ms = request.max_wait_ms;
  for (SinkColumn& column : std::span(request.columns, request.column_count)) {
    add_column(context, *sink, column);
  }
  if (auto* offsets = context.find_optional<Buffer>(request.offsets, Argument::kOffsets)) {
    add_offsets(*sink, *offsets, request.base);
  }

  Call call(context);
  const Label source_label = is_counted ? Label(Argument::kCounts) : Label("items");
  if (request.length_of == nullptr) {
    require_between(request.threads, 0, kMaxItems, "threads");
    sink->max_threads = request.threads;
  } else {
    auto& source = context.find<Buffer>(*request.length_of, source_label);
    if (is_counted) {
      source.require_integers(source_label);
      require_on_device(source, source_label);
      call.read_same_length(source, source_label);
    } else {
      call.watch(source, source_label, Role::kRead, true);
    }
    sink->max_threads = context.backend().capturing() ? source.capacity() : call.bound();
  }
  sink->view.scan.capacity = divide_up<int64_t>(sink->max_threads, request.block_threads);
  if (sink->view.scan.capacity > kMaxTiles) {
    refuse(request.length_of == nullptr ? "threads" : source_label.str(), "makes ",
           sink->view.scan.capacity, " tiles, and a sink takes at most ", kMaxTiles);
  }

  const int32_t first_column = write_sink(call, *sink);
  call.refuse_overlaps();
  call.run_without_commit(OpenSink{
      sink.get(), request.length_of == nullptr ? request.threads : kLengthOnDevice, first_column});
  for_each_buffer(*sink, [&](Buffer& buffer) { buffer.length().sink = sink; });
  *request.view = sink->view;
}

void close_sink(Context& context, Buffer& column, int64_t* count) {
  const std::shared_ptr<OpenedSink> sink = column.length().sink;
  if (sink == nullptr) refuse("sink", "is not open");
  sink->release();
  Call call(context);
  write_sink(call, *sink);
  call.run(count, CloseSink{sink.get()});
}

}  // namespace gpuemit::core
