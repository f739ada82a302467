// The columns that a caller passes, and the checks on them.
#pragma once

#include <vector>

#include "handles.hpp"

namespace gpuemit::mpi {

constexpr int32_t kMaxColumns = 1024;

struct Shape {
  // In a message, a bit takes a byte.
  int64_t bytes() const;
  std::string name() const;
  bool operator==(const Shape& other) const { return type == other.type && width == other.width; }
  bool operator!=(const Shape& other) const { return !(*this == other); }

  gpuemit_type type;
  int32_t width;
};

using Shapes = std::vector<Shape>;

// Of each column in a message or in staging.
constexpr int64_t kAlignment = 16;

inline int64_t aligned(int64_t bytes) { return (bytes + kAlignment - 1) / kAlignment * kAlignment; }

// The size of these columns, aligned one after another.
int64_t bytes_of(const Shapes& shapes, int64_t rows);

// Refuses a list of rows or ranks that is not of integers, and gives its type.
gpuemit_type integer_type_of(gpuemit_buffer list, const char* argument);

class Columns {
 public:
  Columns() = default;
  Columns(int32_t size, const gpuemit_buffer* buffers, const char* argument);

  int32_t size() const { return static_cast<int32_t>(shapes_.size()); }
  const gpuemit_buffer* data() const { return buffers_; }
  const Shapes& shapes() const { return shapes_; }
  int64_t length(int32_t column) const;

  void require_shapes_of(const Columns& inputs) const;
  // `source` says where that number of rows comes from, as in "ranks has".
  void require_length(int64_t rows, const char* source) const;
  // Finds what would make the library refuse them as outputs. It waits, and so fetches all their
  // lengths at once.
  void append_nothing(gpuemit_context context) const;
  // Under GPUEMIT_APPEND, the rows are to follow each column's own. It also finds any fault that
  // they carry.
  void make_room(int64_t rows, int32_t flags) const;
  // Appends some of their rows to other columns.
  void copy_rows(int64_t first, int64_t rows, const gpuemit_buffer* outputs) const;

 private:
  std::string label(int32_t column) const;

  const gpuemit_buffer* buffers_ = nullptr;
  const char* argument_ = "";
  Shapes shapes_;
};

}  // namespace gpuemit::mpi
