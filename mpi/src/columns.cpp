#include "columns.hpp"

#include <algorithm>

namespace gpuemit::mpi {
namespace {

struct Scalar {
  const char* name;
  int64_t bytes;
};

// In the order of gpuemit_type.
constexpr Scalar kScalars[] = {{"BIT", 1},     {"INT8", 1},    {"UINT8", 1},   {"INT16", 2},
                               {"UINT16", 2},  {"INT32", 4},   {"UINT32", 4},  {"INT64", 8},
                               {"UINT64", 8},  {"FLOAT32", 4}, {"FLOAT64", 8}, {"FLOAT16", 2},
                               {"BFLOAT16", 2}};

template <class... Parts>
Shape shape_of(gpuemit_buffer buffer, const Parts&... argument) {
  gpuemit_type type = GPUEMIT_BIT;
  int64_t width = 0;
  check(gpuemit_buffer_describe(buffer, &type, &width, nullptr), argument...);
  if (type > GPUEMIT_BFLOAT16) refuse(argument..., ": has a type newer than libgpuemit_mpi");
  return {type, static_cast<int32_t>(width)};
}

}  // namespace

int64_t Shape::bytes() const { return kScalars[type - GPUEMIT_BIT].bytes * width; }

std::string Shape::name() const {
  return kScalars[type - GPUEMIT_BIT].name + (width == 1 ? "" : " x " + std::to_string(width));
}

int64_t bytes_of(const Shapes& shapes, int64_t rows) {
  int64_t bytes = 0;
  for (const Shape& shape : shapes) bytes += aligned(rows * shape.bytes());
  return bytes;
}

gpuemit_type integer_type_of(gpuemit_buffer list, const char* argument) {
  const Shape shape = shape_of(list, argument);
  if (shape.type < GPUEMIT_INT8 || shape.type > GPUEMIT_UINT64 || shape.width != 1) {
    refuse(argument, ": is of ", shape.name(), ", and must be of an integer type with width 1");
  }
  return shape.type;
}

Columns::Columns(int32_t size, const gpuemit_buffer* buffers, const char* argument)
    : buffers_(buffers), argument_(argument) {
  if (size < 1 || size > kMaxColumns) {
    refuse("columns: is ", size, ", and must be from 1 to ", kMaxColumns);
  }
  if (buffers == nullptr) refuse(argument, ": is null");
  shapes_.reserve(size);
  for (int32_t i = 0; i < size; ++i) shapes_.push_back(shape_of(buffers[i], label(i)));
}

std::string Columns::label(int32_t column) const {
  return std::string(argument_).append("[").append(std::to_string(column)).append("]");
}

int64_t Columns::length(int32_t column) const { return length_of(buffers_[column], label(column)); }

void Columns::require_shapes_of(const Columns& inputs) const {
  for (int32_t i = 0; i < size(); ++i) {
    if (shapes_[i] == inputs.shapes_[i]) continue;
    refuse(label(i), ": is of ", shapes_[i].name(), ", and ", inputs.label(i), " is of ",
           inputs.shapes_[i].name());
  }
}

void Columns::require_length(int64_t rows, const char* source) const {
  for (int32_t i = 0; i < size(); ++i) {
    const int64_t found = length(i);
    if (found != rows) refuse(label(i), ": has ", found, " items, and ", source, " ", rows);
  }
}

void Columns::append_nothing(gpuemit_context context) const {
  std::vector<Buffer> owners;
  std::vector<gpuemit_buffer> nothing;
  for (const Shape& shape : shapes_) {
    owners.push_back(make<Buffer>(gpuemit_buffer_create, context, shape.type, shape.width, 0));
    nothing.push_back(owners.back().get());
  }
  int64_t count = 0;
  check(gpuemit_append_columns(size(), nothing.data(), buffers_, &count), argument_);
}

void Columns::make_room(int64_t rows, int32_t flags) const {
  for (int32_t i = 0; i < size(); ++i) {
    const int64_t present = length(i);
    const int64_t needed = rows + ((flags & GPUEMIT_APPEND) != 0 ? present : 0);
    int64_t capacity = 0;
    check(gpuemit_buffer_describe(buffers_[i], nullptr, nullptr, &capacity), label(i));
    if (needed <= capacity) continue;
    if ((flags & GPUEMIT_GROW) == 0) {
      Error error = error_of(GPUEMIT_OVERFLOW, label(i), ": needs ", needed,
                             " items, and has a capacity of ", capacity);
      error.only_lacks_room = true;
      throw Error(error);
    }
    if (gpuemit_buffer_reserve(buffers_[i], std::max(needed, capacity + capacity / 4)) !=
        GPUEMIT_OK) {
      check(gpuemit_buffer_reserve(buffers_[i], needed), label(i));
    }
  }
}

void Columns::copy_rows(int64_t first, int64_t rows, const gpuemit_buffer* outputs) const {
  std::vector<Buffer> owners;
  std::vector<gpuemit_buffer> slices(size());
  owners.reserve(size());
  for (int32_t i = 0; i < size(); ++i) {
    check(gpuemit_buffer_slice(buffers_[i], first, rows, &slices[i]), label(i));
    owners.emplace_back(slices[i]);
  }
  check(gpuemit_append_columns(size(), slices.data(), outputs, nullptr), argument_);
}

}  // namespace gpuemit::mpi
