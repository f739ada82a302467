#include "results.hpp"

#include <utility>

namespace gpuemit::python {

void Results::add(const Array& like, Shape row_shape, int32_t type) {
  results_.push_back({&like, std::move(row_shape), type, {}});
  buffers_.push_back(nullptr);
}

gpuemit_buffer Results::add_rows_of(const Array& input, size_t dimensions) {
  const std::span shape(input.shape);
  add(input, Shape(shape.subspan(dimensions).begin(), shape.end()));
  return call_.rows(input, dimensions, Access::kRead);
}

void Results::allocate(size_t result, Shape leading) {
  Result& made = results_[result];
  const size_t dimensions = leading.size();
  leading.insert(leading.end(), made.row_shape.begin(), made.row_shape.end());
  made.array = {};  // First, so that both are never held at once.
  made.array = call_.allocate(*made.like, leading, made.type);
  buffers_[result] = call_.rows(made.array, dimensions, Access::kReplace);
}

void Results::allocate_padded(size_t result, int64_t rows, nb::handle pad) {
  allocate(result, {rows});
  const Result& made = results_[result];
  const int64_t items = product(made.array.shape);
  const int64_t bytes = made.array.item_bytes;
  const auto item = nb::cast<nb::bytes>(
      in_python([&] { return pad(made.like->source, made.array.type, bytes); }));
  if (items * bytes == 0) return;
  gpuemit_buffer all = call_.units(made.array, bytes, Access::kReplace);
  const void* value = item.data();
  const auto given = static_cast<int64_t>(item.size());
  check(without_gil([&] { return gpuemit_fill(value, given, items, all); }));
}

void Results::add_count() {
  const size_t count = size();
  add(*results_[0].like, {}, GPUEMIT_INT64);
  allocate(count, {});
  // It stays so if a count was bad, which only a call that waits can report.
  const int64_t none = -1;
  check(gpuemit_fill(&none, sizeof none, 1, buffers_[count]));
  // Each result carries the overflow, if there was one.
  for (size_t i = 0; i < count; ++i) {
    check(without_gil([&] { return gpuemit_buffer_store_required(buffers_[i], buffers_[count]); }));
  }
}

void Results::allocate_all(const Shape& leading) {
  for (size_t i = 0; i < size(); ++i) allocate(i, leading);
}

// Libraries have their own exceptions for a want of memory. One with another cause comes again.
void Results::allocate_likely(size_t result, int64_t rows) {
  try {
    allocate(result, {rows});
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    allocate(result, {0});
  }
}

void Results::cut(size_t result, int64_t rows) {
  Result& made = results_[result];
  const int64_t capacity = made.array.shape[0];
  const int64_t bytes = product(made.row_shape) * made.array.item_bytes;
  if (capacity * bytes <= 2 * (rows * bytes + Forecast::kSpareBytes)) {
    if (rows != capacity) made.cut_to = rows;
    return;
  }
  const Array roomy = made.array;
  gpuemit_buffer source = buffers_[result];
  allocate(result, {rows});
  if (rows > 0) check(without_gil([&] { return gpuemit_copy(source, buffers_[result]); }));
}

// A type that is not the input's is taken to be the largest.
int64_t Results::row_bytes(size_t result) const {
  const Result& made = results_[result];
  return product(made.row_shape) * (made.type == kOtherType ? made.like->item_bytes : 8);
}

int64_t Results::row_bytes() const {
  int64_t bytes = 0;
  for (size_t i = 0; i < size(); ++i) bytes += row_bytes(i);
  return bytes;
}

nb::list Results::finish() {
  check(call_.hand_over());
  nb::list arrays;
  for (const Result& made : results_) {
    arrays.append(call_method(made.array.library, "finish", made.array.owner, made.cut_to));
  }
  return arrays;
}

}  // namespace gpuemit::python
