#include "arrow/table.hpp"

#include <algorithm>
#include <array>

#include "arrow/values/table_column.hpp"

namespace gpuemit::arrow {

core::Id Table::add(core::Context& context, Batch batch) {
  return context.add(std::unique_ptr<Table>(new Table(context, std::move(batch))));
}

void Table::add_buffers(const char* name, gpuemit_buffer* values, gpuemit_buffer* validity,
                        gpuemit_buffer* offsets) {
  core::require_pointer(name, "name");
  const std::vector<Field>& fields = batch_->schema->children;
  if (const auto found = std::ranges::count(fields, name, &Field::path); found != 1) {
    core::refuse("name", "the table has ", found == 0 ? "no column" : "several columns",
                 " named \"", name, "\"");
  }
  const Field* field = &*std::ranges::find(fields, name, &Field::path);
  const Column* rows = &batch_->root.children[field - fields.data()];
  for (; field->layout == Layout::kRuns; field = &field->children[1]) {
    if (!expanded_.contains(field)) {
      expanded_.emplace(field, look_up(Workspace(context_, batch_->on_host), *field, *rows,
                                       field->children[1], rows->children[1]));
    }
    rows = &expanded_.at(field);
  }
  const Column& column = *rows;
  // What these layouts keep there is no value of a row, and no offset as the calls take them.
  if (field->has_starts() || field->is_union()) values = offsets = nullptr;

  struct Wanted {
    gpuemit_buffer* result;
    const Bytes& bytes;
    Shape shape;
    int64_t first;
    int64_t length;
  };
  // The offsets of strings count from the start of their bytes.
  const int64_t first_value = field->has_offsets() ? 0 : column.first_item;
  const std::array<Wanted, 3> all{{
      {values, column.values, field->values, first_value,
       column.first_item + column.items - first_value},
      {validity, column.validity, {GPUEMIT_BIT}, column.offset, column.length},
      {offsets, column.offsets, field->offsets, column.offset, column.length + 1},
  }};
  try {
    for (const Wanted& each : all) {
      if (each.result == nullptr || each.bytes == nullptr) continue;
      auto buffer = buffer_of(context_.backend(), each.bytes, each.shape, each.first, each.length,
                              {.on_host = batch_->on_host});
      if (&each == all.data()) {
        buffer->meaning = std::make_unique<TableColumn>(*field, column, batch_->on_host);
      }
      *each.result = core::handle_of<gpuemit_buffer>(context_.add(std::move(buffer), {id()}));
    }
  } catch (...) {
    for (const Wanted& each : all) {
      if (each.result == nullptr || *each.result == nullptr) continue;
      context_.destroy(core::id_of(std::exchange(*each.result, nullptr)));
    }
    throw;
  }
}

}  // namespace gpuemit::arrow
