// The arrays that a call returns. The caller's own library allocates them.
#pragma once

#include "call.hpp"

namespace gpuemit::python {

class Results {
 public:
  explicit Results(Call& call) : call_(call) {}

  // `like` gives the library and the device, and must outlive this.
  void add(const Array& like, Shape row_shape, int32_t type = kOtherType);
  // For the rows of `input`, which its first `dimensions` count. Gives the buffer to move them
  // from.
  gpuemit_buffer add_rows_of(const Array& input, size_t dimensions);

  // Gives a result new memory, for rows that are laid out as `leading`.
  void allocate(size_t result, Shape leading);
  void allocate_all(const Shape& leading);
  // For a result whose rows are counted only as they are made.
  void allocate_likely(size_t result, int64_t rows);
  // Cuts a result to the rows that were made, and moves them if that would waste much memory.
  void cut(size_t result, int64_t rows);

  // Makes every result the same number of rows, at most `most`, with one wait. run(count) makes
  // them; it is called again if they did not fit, with a null count.
  template <class Run>
  void fill(Forecast& forecast, int64_t items, int64_t most, Run run) {
    const int64_t bytes = row_bytes();
    const int64_t likely = std::min(forecast.rows(items, bytes), most);
    for (size_t i = 0; i < size(); ++i) allocate_likely(i, likely);
    int64_t count = 0;
    gpuemit_status status = without_gil([&] { return run(&count); });
    if (status == GPUEMIT_OVERFLOW) {
      allocate_all({count});
      status = without_gil([&] { return run(nullptr); });
    }
    check(status);
    forecast.note(items, bytes, count);
    for (size_t i = 0; i < size(); ++i) cut(i, count);
  }

  // Makes every result `rows` long, with no wait, and adds one more: the count of all that run()
  // would have made. pad(like, type) gives the bytes of an item for the places that are left.
  template <class Run>
  void fill_to(int64_t rows, nb::handle pad, Run run) {
    for (size_t i = 0; i < size(); ++i) allocate_padded(i, rows, pad);
    // Host memory makes a call wait, and so report what the count is there to show.
    if (const gpuemit_status status = without_gil([&] { return run(nullptr); });
        status != GPUEMIT_OVERFLOW)
      check(status);
    add_count();
  }

  [[nodiscard]] size_t size() const { return results_.size(); }
  [[nodiscard]] int64_t row_bytes(size_t result) const;
  [[nodiscard]] const gpuemit_buffer* buffers() const { return buffers_.data(); }

  // Ends the call's work, and gives the arrays.
  nb::list finish();

 private:
  struct Result {
    const Array* like;
    Shape row_shape;
    int32_t type;
    Array array;
    int64_t cut_to = -1;
  };

  [[nodiscard]] int64_t row_bytes() const;
  void allocate_padded(size_t result, int64_t rows, nb::handle pad);
  void add_count();

  Call& call_;
  std::vector<Result> results_;
  std::vector<gpuemit_buffer> buffers_;
};

}  // namespace gpuemit::python
