// An Arrow table over memory that a case owns, and the last result of a call on it.
#pragma once

#include <deque>

#include "arrow/c_data.hpp"
#include "library.hpp"

namespace gpuemit::bench {

// Unsigned integers; or strings, if it has 32-bit offsets.
struct BatchColumn {
  int item_bytes = 0;
  const void* values = nullptr;
  const void* validity = nullptr;
  const void* offsets = nullptr;
};

struct ColumnBuffers {
  gpuemit_buffer values = nullptr;
  gpuemit_buffer validity = nullptr;
  gpuemit_buffer offsets = nullptr;
};

class Batch {
 public:
  // The memory lies on the context's device.
  Batch(const Context& context, int64_t rows, const std::vector<BatchColumn>& columns) {
    const auto release = [](auto* each) { each->release = nullptr; };
    for (const BatchColumn& column : columns) {
      constexpr std::array kFormats{"C", "S", "I", "L"};
      const bool is_text = column.offsets != nullptr;
      const char* format =
          is_text ? "z" : kFormats.at(std::countr_zero(static_cast<unsigned>(column.item_bytes)));
      Child& child = children_.emplace_back();
      child.name = std::to_string(fields_.size());
      child.buffers = {column.validity, is_text ? column.offsets : column.values, column.values};
      child.field = {format, child.name.c_str(), nullptr, 2, 0, nullptr, nullptr, release, nullptr};
      child.array = {rows,    column.validity == nullptr ? 0 : -1,
                     0,       is_text ? 3 : 2,
                     0,       child.buffers.data(),
                     nullptr, nullptr,
                     release, nullptr};
      fields_.push_back(&child.field);
      arrays_.push_back(&child.array);
    }
    const char* device = nullptr;
    check(gpuemit_context_device(context.handle(), &device));
    const bool is_on_host = std::string_view(device) == "cpu";
    const int64_t count = std::ssize(columns);
    arrow::ArrowSchema schema{"+s",           "",      nullptr, 0,      count,
                              fields_.data(), nullptr, release, nullptr};
    arrow::ArrowDeviceArray batch{
        {rows, 0, 0, 1, count, &no_validity_, arrays_.data(), nullptr, release, nullptr},
        is_on_host ? -1 : 0,
        is_on_host ? arrow::DeviceType::kCpu : arrow::DeviceType::kCuda,
        nullptr,
        {}};
    check(gpuemit_table_import_device(context.handle(), &schema, &batch, &table_));
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch() {
    gpuemit_table_destroy(result_);
    gpuemit_table_destroy(table_);
  }

  [[nodiscard]] gpuemit_table table() const { return table_; }
  [[nodiscard]] int columns() const { return static_cast<int>(children_.size()); }

  // Ends the last result, and gives the place for the next.
  gpuemit_table* new_result() {
    check(gpuemit_table_destroy(result_));
    result_ = nullptr;
    return &result_;
  }

  [[nodiscard]] ColumnBuffers result(int column) const {
    ColumnBuffers buffers;
    check(gpuemit_table_column(result_, children_.at(column).name.c_str(), &buffers.values,
                               &buffers.validity, &buffers.offsets));
    return buffers;
  }

 private:
  struct Child {
    std::string name;
    std::array<const void*, 3> buffers;
    arrow::ArrowSchema field;
    arrow::ArrowArray array;
  };

  std::deque<Child> children_;
  std::vector<arrow::ArrowSchema*> fields_;
  std::vector<arrow::ArrowArray*> arrays_;
  const void* no_validity_ = nullptr;
  gpuemit_table table_ = nullptr;
  gpuemit_table result_ = nullptr;
};

}  // namespace gpuemit::bench
