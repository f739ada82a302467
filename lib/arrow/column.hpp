// A table's contents. They belong to no context, and share their memory.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "arrow/field.hpp"

namespace gpuemit::arrow {

// An address that keeps its memory alive.
using Bytes = std::shared_ptr<std::byte>;

// The bytes that the long strings of a view column lie in.
struct ViewData {
  std::vector<Bytes> buffers;
  std::vector<int64_t> sizes;
};

// Unlike an ArrowArray, it has just the rows that its parent uses, so its offset includes the
// parent's.
struct Column {
  [[nodiscard]] bool may_have_nulls() const { return validity != nullptr && null_count != 0; }

  int64_t offset = 0;
  int64_t length = 0;
  int64_t null_count = 0;  // Or kUnknownNullCount.
  // What its rows span of its values, or of each child unless those are whole.
  int64_t first_item = 0;
  int64_t items = 0;

  Bytes validity;
  Bytes offsets;
  Bytes values;
  std::shared_ptr<const ViewData> view_data;
  std::vector<Column> children;
  std::shared_ptr<const Column> dictionary;
};

struct Batch {
  std::shared_ptr<const Field> schema;
  Column root;   // A struct with no offset and no nulls.
  bool on_host;  // Or else on the GPU of its table's context.
};

}  // namespace gpuemit::arrow
