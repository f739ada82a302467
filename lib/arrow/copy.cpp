#include "arrow/copy.hpp"

#include "core/bits.hpp"

namespace gpuemit::arrow {
namespace {

// Bits that start inside a byte are shifted on the host.
Bytes copy_items(const Workspace& target, const Bytes& from, Shape shape, int64_t first,
                 int64_t length) {
  if (shape.type != GPUEMIT_BIT || first % 8 == 0) {
    return target.copy_of(from.get() + bytes_of(shape, first), bytes_of(shape, length));
  }
  std::vector<std::byte> window(bytes_of(shape, first % 8 + length));
  target.transfer(window.data(), from.get() + first / 8, std::ssize(window));
  core::copy_bits(window.data(), 0, window.data(), first % 8, length);
  return target.copy_of(window.data(), bytes_of(shape, length));
}

// So are offsets that do not start at 0. Bad ones wrap, and stay bad.
template <class Offset>
Bytes copy_offsets(const Workspace& target, const Column& column) {
  const std::byte* from = column.offsets.get() + column.offset * sizeof(Offset);
  const int64_t bytes = (column.length + 1) * int64_t{sizeof(Offset)};
  if (column.first_item == 0) return target.copy_of(from, bytes);
  std::vector<Offset> offsets(column.length + 1);
  target.transfer(offsets.data(), from, bytes);
  for (Offset& offset : offsets) offset -= static_cast<Offset>(column.first_item);
  return target.copy_of(offsets.data(), bytes);
}

}  // namespace

Column copy_column(const Workspace& target, const Field& field, const Column& column) {
  Column copy;
  // Run ends count from the first row of the array that they were made for.
  if (field.layout == Layout::kRuns) copy.offset = column.offset;
  copy.length = column.length;
  copy.null_count = column.null_count;
  copy.items = column.items;
  if (column.validity != nullptr) {
    copy.validity =
        copy_items(target, column.validity, {GPUEMIT_BIT}, column.offset, column.length);
  }
  if (field.has_offsets()) {
    copy.offsets = field.offsets.type == GPUEMIT_INT32 ? copy_offsets<uint32_t>(target, column)
                                                       : copy_offsets<uint64_t>(target, column);
  }
  if (field.has_starts()) {
    copy.offsets = copy_items(target, column.offsets, field.offsets, column.offset, column.length);
  }
  if (field.has_values()) {
    copy.values = copy_items(target, column.values, field.values, column.first_item, column.items);
  }
  if (field.layout == Layout::kView) {
    ViewData data = *column.view_data;
    for (size_t i = 0; i < data.buffers.size(); ++i) {
      data.buffers[i] = target.copy_of(data.buffers[i].get(), data.sizes[i]);
    }
    copy.view_data = std::make_shared<ViewData>(std::move(data));
  }
  for (size_t i = 0; i < field.children.size(); ++i) {
    copy.children.push_back(copy_column(target, field.children[i], column.children[i]));
  }
  if (field.dictionary != nullptr) {
    copy.dictionary =
        std::make_shared<Column>(copy_column(target, *field.dictionary, *column.dictionary));
  }
  return copy;
}

Batch copy_batch(const Workspace& target, const Batch& batch) {
  return {batch.schema, copy_column(target, *batch.schema, batch.root), target.on_host()};
}

}  // namespace gpuemit::arrow
