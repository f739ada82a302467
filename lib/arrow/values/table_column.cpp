#include "arrow/values/table_column.hpp"

#include "arrow/select/select.hpp"
#include "core/ops/select.hpp"

namespace gpuemit::arrow {
namespace {

using core::Buffer;

std::unique_ptr<Buffer> validity_of(core::Backend& backend, const Column& column, bool on_host) {
  if (!column.may_have_nulls()) return nullptr;
  return buffer_of(backend, column.validity, {GPUEMIT_BIT}, column.offset, column.length,
                   {.on_host = on_host, .stream_ordered = true});
}

Column decoded(const Workspace& space, const Field& field, const Column& column) {
  if (&field.decoded() == &field) return column;
  const bool has_runs = field.layout == Layout::kRuns;
  const Field& values = has_runs ? field.children[1] : *field.dictionary;
  return decoded(
      space, values,
      look_up(space, field, column, values, has_runs ? column.children[1] : *column.dictionary));
}

void require_no_nulls(core::Context& context, const Field& field, Column& column, bool on_host,
                      const char* argument) {
  if (column.may_have_nulls() && column.null_count == kUnknownNullCount) {
    const auto validity = validity_of(context.backend(), column, on_host);
    core::count_kept(context, *core::Condition::compare(*validity, GPUEMIT_EQ, 0),
                     &column.null_count);
  }
  if (column.may_have_nulls()) {
    field.fail(GPUEMIT_INVALID_ARGUMENT, argument, "has nulls, and must have none");
  }
}

}  // namespace

Flat::Flat(core::Backend& backend, const Field& of, Column contents, bool on_host, Buffer* items)
    : field(of), column(std::move(contents)), validity(validity_of(backend, column, on_host)) {
  if (field.kind == Kind::kText || field.kind == Kind::kOther) return;
  const auto own = [this](std::unique_ptr<Buffer> buffer) {
    return made_.emplace_back(std::move(buffer)).get();
  };
  if (items == nullptr) {
    items = own(buffer_of(backend, column.values, field.values, column.first_item, column.items,
                          {.on_host = on_host, .stream_ordered = true}));
  }
  if (field.values.width == 1) {
    // A number that is not aligned comes as a record.
    words.push_back(items->width() == 1 ? items : own(items->field(0, field.values.type)));
    return;
  }
  for (int64_t byte = 0; byte < field.values.width; byte += 8) {
    const bool has_sign = byte + 8 == field.values.width && field.format != "_plu128";
    words.push_back(own(items->field(byte, has_sign ? GPUEMIT_INT64 : GPUEMIT_UINT64)));
  }
}

std::unique_ptr<core::Meaning> TableColumn::slice(int64_t first, int64_t length) const {
  if (field.has_offsets() || field.items_per_row != 1) return nullptr;
  Column window = column;
  window.offset += first;
  window.first_item += first;
  window.length = window.items = length;
  if (column.may_have_nulls()) window.null_count = kUnknownNullCount;
  return std::make_unique<TableColumn>(field, std::move(window), on_host);
}

Flat& TableColumn::flat(core::Context& context, Buffer& own) {
  if (flat_ != nullptr) return *flat_;
  if (field.dictionary == nullptr) {
    flat_ = std::make_unique<Flat>(context.backend(), field, column, on_host, &own);
  } else {
    flat_ = std::make_unique<Flat>(context.backend(), field.decoded(),
                                   decoded(Workspace(context, on_host), field, column), on_host);
  }
  return *flat_;
}

void TableColumn::share(std::shared_ptr<const Flat> mask) {
  std::erase_if(masks_, [](const std::shared_ptr<const Flat>& each) {
    return each.use_count() == 1 && !each->words[0]->length().is_exposed();
  });
  masks_.push_back(std::move(mask));
}

Column look_up(const Workspace& space, const Field& field, const Column& column,
               const Field& entries_field, const Column& entries) {
  if (field.layout == Layout::kRuns) {
    return take_within(space, field, entries_field, entries, *runs_of_rows(space, field, column),
                       nullptr);
  }
  Bytes codes = column.values;
  int64_t first = column.first_item;
  if (reinterpret_cast<intptr_t>(codes.get()) % bytes_of(field.values, 1) != 0) {
    codes = space.copy_of(codes.get() + bytes_of(field.values, std::exchange(first, 0)),
                          bytes_of(field.values, column.length));
  }
  const auto validity = validity_of(space.context().backend(), column, space.on_host());
  return take_within(space, field, entries_field, entries,
                     *space.input(codes, field.values, first, column.length), validity.get());
}

NullableIntegers nullable_integers(core::Context& context, Buffer& buffer, const char* argument) {
  TableColumn* column = TableColumn::of(buffer);
  if (column == nullptr) return {buffer, nullptr};
  const Field& values = column->field.decoded();
  if (values.kind == Kind::kText || values.kind == Kind::kOther || values.scale != 0 ||
      values.values.width != 1) {
    column->field.fail(GPUEMIT_INVALID_ARGUMENT, argument, "has the format \"", values.format,
                       "\", and must hold integers of up to 64 bits");
  }
  const Flat& flat = column->flat(context, buffer);
  return {*flat.words[0], flat.validity.get()};
}

Buffer& integers(core::Context& context, Buffer& buffer, const char* argument) {
  const NullableIntegers list = nullable_integers(context, buffer, argument);
  if (list.validity != nullptr) {
    TableColumn& column = *TableColumn::of(buffer);
    require_no_nulls(context, column.field, column.flat(context, buffer).column, column.on_host,
                     argument);
  }
  return list.values;
}

Buffer& part_keys(core::Context& context, Buffer& buffer) {
  TableColumn* column = TableColumn::of(buffer);
  if (column == nullptr || column->field.dictionary == nullptr) {
    return integers(context, buffer, "keys");
  }
  require_no_nulls(context, column->field, column->column, column->on_host, "keys");
  return buffer;
}

}  // namespace gpuemit::arrow
