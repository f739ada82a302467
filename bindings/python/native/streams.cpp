// Chunked tables, through Arrow's C stream interface.
#include <nanobind/stl/vector.h>

#include <cerrno>

#include "batch.hpp"
#include "module.hpp"

namespace gpuemit::python {
namespace {

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, arrow::ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, arrow::ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

// Gives the batches; or, if there are none, the capsule of the schema.
nb::object read_stream(const char* function, const nb::capsule& capsule, bool is_column) {
  const FunctionName name(function);
  arrow::Owned<ArrowArrayStream> owned;
  ArrowArrayStream& stream = owned.value;
  arrow::move_struct(
      *static_cast<ArrowArrayStream*>(capsule_contents(capsule, "arrow_array_stream")), stream);
  if (stream.release == nullptr) {
    refuse(PyExc_ValueError, "data", "gave an Arrow stream that has already been used");
  }
  const auto read = [&](auto step, auto* result) {
    const int code = without_gil([&] { return step(&stream, result); });
    if (code == 0) return;
    const char* cause = stream.get_last_error(&stream);
    refuse(code == ENOMEM ? PyExc_MemoryError : PyExc_OSError, "data",
           std::string("its stream failed: ") + (cause != nullptr ? cause : "no cause was given"));
  };

  const auto schema = std::make_shared<arrow::Owned<arrow::ArrowSchema>>();
  read(stream.get_schema, &schema->value);
  std::vector<Batch> batches;
  for (;;) {
    arrow::ArrowDeviceArray array{{}, -1, arrow::DeviceType::kCpu, nullptr, {}};
    read(stream.get_next, &array.array);
    if (array.array.release == nullptr) break;
    batches.emplace_back(schema, array, is_column);
  }
  return batches.empty() ? capsule_of(schema->value, "arrow_schema") : nb::cast(batches);
}

// A consumer reads it on any thread, with or without the GIL.
struct Producer {
  static Producer& of(ArrowArrayStream* stream) {
    return *static_cast<Producer*>(stream->private_data);
  }

  int give(size_t table, arrow::ArrowSchema* schema, arrow::ArrowArray* array) {
    if (gpuemit_table_export(tables[table].get(), schema, array) == GPUEMIT_OK) return 0;
    error = gpuemit_last_error();
    return EIO;
  }

  std::vector<Table> tables;
  size_t next = 0;
  std::string error;
};

nb::capsule write_stream(const std::vector<Batch>& batches) {
  const FunctionName name("Table");
  auto producer = std::make_unique<Producer>();
  for (const Batch& batch : batches) {
    producer->tables.emplace_back(lasting_context(kHost), batch.copy_to(kHost));
  }
  ArrowArrayStream stream{
      [](ArrowArrayStream* self, arrow::ArrowSchema* schema) {
        arrow::Owned<arrow::ArrowArray> unused;
        return Producer::of(self).give(0, schema, &unused.value);
      },
      [](ArrowArrayStream* self, arrow::ArrowArray* array) {
        Producer& from = Producer::of(self);
        arrow::Owned<arrow::ArrowSchema> unused;
        array->release = nullptr;
        return from.next == from.tables.size() ? 0 : from.give(from.next++, &unused.value, array);
      },
      [](ArrowArrayStream* self) { return Producer::of(self).error.c_str(); },
      [](ArrowArrayStream* self) {
        delete &Producer::of(self);
        self->release = nullptr;
      },
      producer.release()};
  return capsule_of(stream, "arrow_array_stream");
}

}  // namespace

void define_streams(nb::module_& module) {
  module.def("read_stream", read_stream);
  module.def("write_stream", write_stream);
}

}  // namespace gpuemit::python
