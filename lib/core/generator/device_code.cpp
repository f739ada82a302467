#include "core/generator/device_code.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/buffer_contents.hpp"
#include "gpuemit/detail/generator_plan.hpp"

namespace gpuemit::core {
namespace {

ItemKind kind_of(const Buffer& buffer) {
  if (buffer.width() != 1) return ItemKind::kRecord;
  if (buffer.type() == GPUEMIT_FLOAT16) return ItemKind::kFloat16;
  if (buffer.type() == GPUEMIT_BFLOAT16) return ItemKind::kBFloat16;
  return is_integer(buffer.type()) ? ItemKind::kInteger : ItemKind::kReal;
}

void require_item_type(const Buffer& buffer, const Label& label, const ItemType& type) {
  static constexpr std::array kKinds{"records", "integers", "reals", "__half", "__nv_bfloat16"};
  buffer.require_writable(label);
  if (buffer.array().is_bits() || buffer.array().item_bytes != type.bytes) {
    refuse(label.str(), "is of ", buffer.shape(), ", and the device code's items have ", type.bytes,
           " bytes");
  }
  const ItemKind kind = kind_of(buffer);
  if (kind != type.kind && kind != ItemKind::kRecord && type.kind != ItemKind::kRecord) {
    refuse(label.str(), "is of ", buffer.shape(), ", and the device code's items are ",
           kKinds.at(static_cast<size_t>(type.kind)));
  }
}

void require_aligned(const std::byte* data, const Label& label, const ItemType& type) {
  require_between(type.alignment, 1, kMaxItemBytes, "item_alignment");
  if (reinterpret_cast<uintptr_t>(data) % type.alignment != 0) {
    refuse(label.str(), "is not aligned to ", type.alignment,
           " bytes, as the device code's items are");
  }
}

// A launch that finds too little room makes no row, so if there is then no memory to grow, the
// lengths that it gave would show old items as new.
void run_row_kernel(Context& context, Call& call, const GeneratorRequest& request,
                    const Generation& generation) {
  try {
    call.run(request.count, generation);
  } catch (const Error& error) {
    if (error.status() != GPUEMIT_OUT_OF_MEMORY || !generation.will_grow) throw;
    for (const OutputRequest& output : std::span(request.outputs, request.output_count)) {
      if (output.flags == 0) set_length(context, context.find<Buffer>(output.buffer, "output"), 0);
      if (output.offsets != nullptr)
        set_length(context, context.find<Buffer>(output.offsets, "offsets"), 0);
    }
    throw;
  }
}

}  // namespace

std::byte* items_for_kernels(Context& context, const Buffer& buffer, const Label& label,
                             const ItemType& type) {
  require_item_type(buffer, label, type);
  buffer.require_not_in_sink(label);
  std::byte* data =
      context.backend().address_for_kernels({buffer.array(), buffer.capacity(), buffer.on_host()});
  require_aligned(data, label, type);
  return data;
}

void view_on_device(Context& context, ViewRequest& view) {
  Call call(context);
  std::array<DeviceColumn, kMaxDeviceColumns> columns{};
  int64_t capacity = kMaxItems + 1;
  for (int32_t k = 0; k < view.column_count; ++k) {
    const Label label = view.column_count == 1 ? Argument::kBuffer : Label(Argument::kBuffers, k);
    auto& buffer = context.find<Buffer>(view.buffers[k], label);
    columns.at(k).data = items_for_kernels(context, buffer, label, view.types[k]);
    if (buffer.capacity() < view.min_capacity) {
      refuse(label.str(), "has a capacity of ", buffer.capacity(), ", and needs at least ",
             view.min_capacity);
    }
    if (buffer.capacity() < capacity) view.smallest = k;
    capacity = lesser(capacity, buffer.capacity());
    call.update(buffer, true, label);
  }
  call.refuse_overlaps();
  if (view.continues && view.column_count > 1) call.run(nullptr, SetLength{});

  for (int32_t k = 0; k < view.column_count; ++k) {
    const Buffer& buffer = *context.participants[k].buffer;
    buffer.expose(context);
    if (context.backend().capturing()) buffer.join_graph(context);
    if (buffer.length().view != nullptr) buffer.length().view->note_written();
    columns.at(k).state = buffer.length().state;
    columns.at(k).generation = buffer.length().generation;
  }
  view.call_id = context.next_call_id();
  view.capacity = capacity;
  std::copy_n(columns.begin(), view.column_count, view.columns);
}

void write_generated(Call& call, Generation& generation, Buffer& output, const Label& label,
                     int64_t most_per_item, int32_t flags, Buffer* offsets, int64_t base) {
  require_known_flags(flags, kOutputFlags);
  call.set_growth(flags);
  const int32_t position = generation.output_count++;
  const auto total = static_cast<uint8_t>(generation.are_columns ? 0 : position);
  const int64_t items = generation.items == kLengthOnDevice ? call.bound() : generation.items;
  const bool bounded =
      !generation.expands && most_per_item > 0 && items <= kMaxItems / most_per_item;
  GeneratedOutput& added = generation.outputs.at(position);
  added.most_per_item = most_per_item;
  added.operand =
      call.write(output, label, role_of(flags), bounded ? items * most_per_item : kMaxItems, total);
  if (offsets == nullptr) return;
  require_ordered_for_offsets(generation.unordered ? GPUEMIT_UNORDERED : 0);
  offsets->require_integers(Argument::kOffsets);
  added.offsets = {
      call.write(*offsets, Argument::kOffsets, Role::kReplace, items + 1, kMaxTotals + total), base,
      index_range(scalar_of(offsets->type()), base)};
}

void launch_generator(Context& context, const GeneratorRequest& request) {
  require_known_flags(request.flags, GPUEMIT_UNORDERED | GPUEMIT_GROW);
  if (request.kernel.launch == nullptr) refuse("request", "has no kernel");
  // These write each row straight to its place, and run again if an output was too small.
  const bool counts_first =
      request.call == DeviceCall::kCountAndEmit || request.call == DeviceCall::kExpand;
  Call call(context);
  Generation generation;
  generation.kernel = request.kernel;
  generation.unordered = (request.flags & GPUEMIT_UNORDERED) != 0;
  generation.expands = generation.are_columns =
      request.call == DeviceCall::kExpand || request.call == DeviceCall::kExpandAndFilter;
  generation.will_grow = (request.flags & GPUEMIT_GROW) != 0;
  if (request.length_of != nullptr) {
    call.watch(context.find<Buffer>(*request.length_of, "items"), "items", Role::kRead, true);
  } else {
    require_between(request.items, 0, kMaxItems, "items");
    generation.items = request.items;
  }
  for (const OutputRequest& wanted : std::span(request.outputs, request.output_count)) {
    const Label label = request.output_count == 1
                            ? Label(Argument::kOutput)
                            : Label(Argument::kOutputs, generation.output_count);
    auto& output = context.find<Buffer>(wanted.buffer, label);
    require_item_type(output, label, wanted.type);
    if (counts_first) require_aligned(output.array().data, label, wanted.type);
    require_between(wanted.most_per_item, counts_first ? 0 : 1, kMaxBytesPerItem, "most_per_item");
    write_generated(call, generation, output, label, wanted.most_per_item,
                    wanted.flags | (request.flags & GPUEMIT_GROW),
                    context.find_optional<Buffer>(wanted.offsets, Argument::kOffsets), wanted.base);
  }
  call.refuse_overlaps();
  if (request.call == DeviceCall::kExpand)
    return run_row_kernel(context, call, request, generation);
  if (counts_first) return call.run(request.count, generation);
  call.run_once(request.count, generation, [](const Generation& piece) { return piece; });
}

}  // namespace gpuemit::core
