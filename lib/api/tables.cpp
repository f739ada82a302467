// The entry points for Arrow tables.
#include "api/guard.hpp"
#include "arrow/copy.hpp"
#include "arrow/export.hpp"
#include "arrow/import.hpp"
#include "arrow/select/select.hpp"
#include "arrow/table.hpp"
#include "arrow/values/table_column.hpp"

using namespace gpuemit::api;    // NOLINT(google-build-using-namespace)
using namespace gpuemit::arrow;  // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;   // NOLINT(google-build-using-namespace)

namespace {

// `array` starts with an ArrowArray either way.
gpuemit_status import_table(const char* call, gpuemit_context context, void* schema, void* array,
                            bool is_device_array, gpuemit_table* table) {
  if (table != nullptr) *table = nullptr;
  return guard(call, [&] {
    const char* argument = is_device_array ? "device_array" : "array";
    const auto owner = std::make_shared<Owned<ArrowArray>>();
    Owned<ArrowSchema> taken;  // Released once the lock is.
    visit<Context>(call, context, "context", [&](Context& found, Context&) {
      require_pointer(schema, "schema");
      require_pointer(array, argument);
      require_pointer(table, "table");
      const ArrowDeviceArray source =
          is_device_array
              ? *static_cast<ArrowDeviceArray*>(array)
              : ArrowDeviceArray{*static_cast<ArrowArray*>(array), -1, DeviceType::kCpu, {}, {}};
      *table = handle_of<gpuemit_table>(Table::add(
          found, import_batch(found, *static_cast<ArrowSchema*>(schema), source, argument, owner)));
      move_struct(*static_cast<ArrowArray*>(array), owner->value);
      move_struct(*static_cast<ArrowSchema*>(schema), taken.value);
    });
  });
}

template <class Choose>
gpuemit_status select_from(const char* call, gpuemit_table table, gpuemit_table* result,
                           Choose choose) {
  return guard_creation<Table>(
      call, table, "table", result, "result", [&](Context& context, Table& found) {
        const Batch& batch = *found.batch();
        const Workspace space(context, batch.on_host);
        return Table::add(context, select_rows(batch, *choose(context, space, batch.root.length)));
      });
}

}  // namespace

gpuemit_status gpuemit_table_import(gpuemit_context context, void* schema, void* array,
                                    gpuemit_table* table) {
  return import_table(__func__, context, schema, array, false, table);
}

gpuemit_status gpuemit_table_import_device(gpuemit_context context, void* schema,
                                           void* device_array, gpuemit_table* table) {
  return import_table(__func__, context, schema, device_array, true, table);
}

gpuemit_status gpuemit_table_export(gpuemit_table table, void* schema, void* array) {
  return guard<Table>(__func__, table, "table", [&](Context& context, Table& found) {
    require_pointer(schema, "schema");
    require_pointer(array, "array");
    const Batch& batch = *found.batch();
    export_batch(batch.on_host ? batch : copy_batch(Workspace(context, true), batch),
                 *static_cast<ArrowSchema*>(schema), *static_cast<ArrowArray*>(array));
  });
}

// The call that made the table has waited, so the consumer needs no event.
gpuemit_status gpuemit_table_export_device(gpuemit_table table, void* schema, void* device_array) {
  return guard<Table>(__func__, table, "table", [&](Context& context, Table& found) {
    require_pointer(schema, "schema");
    require_pointer(device_array, "device_array");
    const Batch& batch = *found.batch();
    ArrowDeviceArray written{};
    written.device_type = batch.on_host ? DeviceType::kCpu : DeviceType::kCuda;
    written.device_id = batch.on_host ? -1 : context.backend().ordinal();
    export_batch(batch, *static_cast<ArrowSchema*>(schema), written.array);
    *static_cast<ArrowDeviceArray*>(device_array) = written;
  });
}

// It holds one context's lock at a time, so that copies in both directions cannot deadlock.
gpuemit_status gpuemit_table_copy(gpuemit_table table, gpuemit_context context,
                                  gpuemit_table* copy) {
  const char* call = __func__;
  if (copy != nullptr) *copy = nullptr;
  return guard(call, [&] {
    bool to_host = false;
    visit<Context>(call, context, "context",
                   [&](Context& target, Context&) { to_host = target.backend().ordinal() < 0; });
    std::shared_ptr<const Batch> source;
    std::optional<Batch> copied;
    visit<Table>(call, table, "table", [&](Context& owner, Table& found) {
      require_pointer(copy, "copy");
      source = found.batch();
      // Only a GPU's context can read its memory.
      if (to_host && !source->on_host) copied = copy_batch(Workspace(owner, true), *source);
    });
    visit<Context>(call, context, "context", [&](Context& target, Context&) {
      if (!copied) copied = copy_batch(Workspace(target, to_host), *source);
      *copy = handle_of<gpuemit_table>(Table::add(target, std::move(*copied)));
    });
  });
}

gpuemit_status gpuemit_table_describe(gpuemit_table table, int64_t* rows, int32_t* columns) {
  return guard<Table>(__func__, table, "table", [&](Context&, Table& found) {
    const Column& root = found.batch()->root;
    if (rows != nullptr) *rows = root.length;
    if (columns != nullptr) *columns = static_cast<int32_t>(root.children.size());
  });
}

gpuemit_status gpuemit_table_column(gpuemit_table table, const char* name, gpuemit_buffer* values,
                                    gpuemit_buffer* validity, gpuemit_buffer* offsets) {
  for (gpuemit_buffer* result : {values, validity, offsets}) {
    if (result != nullptr) *result = nullptr;
  }
  return guard<Table>(__func__, table, "table", [&](Context&, Table& found) {
    found.add_buffers(name, values, validity, offsets);
  });
}

gpuemit_status gpuemit_table_filter(gpuemit_table table, gpuemit_condition condition,
                                    gpuemit_table* result) {
  return select_from(
      __func__, table, result, [&](Context& context, const Workspace& space, int64_t rows) {
        return kept_rows(space, rows, context.find<Condition>(condition, "condition"));
      });
}

gpuemit_status gpuemit_table_take(gpuemit_table table, gpuemit_buffer indices,
                                  gpuemit_buffer validity, gpuemit_table* result) {
  return select_from(
      __func__, table, result, [&](Context& context, const Workspace& space, int64_t rows) {
        const NullableIntegers list =
            nullable_integers(context, context.find<Buffer>(indices, "indices"), "indices");
        auto* bits = context.find_optional<Buffer>(validity, "validity");
        if (bits != nullptr) bits = &integers(context, *bits, "validity");
        return listed_rows(space, rows, list.values, bits, list.validity);
      });
}

gpuemit_status gpuemit_table_split(gpuemit_table table, gpuemit_buffer keys, int64_t parts,
                                   gpuemit_buffer offsets, gpuemit_table* result) {
  return select_from(__func__, table, result,
                     [&](Context& context, const Workspace& space, int64_t rows) {
                       auto& list = part_keys(context, context.find<Buffer>(keys, "keys"));
                       return grouped_rows(space, rows, list, parts,
                                           context.find_optional<Buffer>(offsets, "offsets"));
                     });
}

gpuemit_status gpuemit_table_destroy(gpuemit_table table) {
  return guard_destruction<Table>(__func__, table);
}
