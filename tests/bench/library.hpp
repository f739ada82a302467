// gpuemit's C interface, with failures as exceptions.
#pragma once

#include <bit>
#include <vector>

#include "gpuemit.h"
#include "workload.hpp"

namespace gpuemit::bench {

inline void check(gpuemit_status status) {
  if (status != GPUEMIT_OK) throw std::runtime_error(gpuemit_last_error());
}

inline gpuemit_type unsigned_type(int item_bytes) {
  constexpr std::array kTypes{GPUEMIT_UINT8, GPUEMIT_UINT16, GPUEMIT_UINT32, GPUEMIT_UINT64};
  return kTypes.at(std::countr_zero(static_cast<unsigned>(item_bytes)));
}

// Of an integer type, and 0 for a bit.
inline int scalar_bytes(gpuemit_type type) {
  return type == GPUEMIT_BIT ? 0 : 1 << (type - GPUEMIT_INT8) / 2;
}

inline bool is_signed(gpuemit_type type) { return (type - GPUEMIT_INT8) % 2 == 0; }

inline std::string type_name(gpuemit_type type) {
  return (is_signed(type) ? "int" : "uint") + std::to_string(8 * scalar_bytes(type));
}

inline gpuemit_type mask_type(Test test) {
  if (test == Test::kBits) return GPUEMIT_BIT;
  return test == Test::kWords ? GPUEMIT_UINT32 : GPUEMIT_UINT8;
}

inline int64_t length_of(gpuemit_buffer buffer) {
  int64_t length = 0;
  check(gpuemit_buffer_length(buffer, &length));
  return length;
}

inline void* data_of(gpuemit_buffer buffer) {
  void* data = nullptr;
  check(gpuemit_buffer_data(buffer, &data));
  return data;
}

inline std::vector<uint32_t> words_of(gpuemit_buffer buffer) {
  std::vector<uint32_t> words(length_of(buffer));
  check(gpuemit_buffer_read(buffer, 0, std::ssize(words), words.data()));
  return words;
}

inline gpuemit_condition compared(gpuemit_buffer column, gpuemit_comparison comparison,
                                  uint64_t value) {
  gpuemit_condition made = nullptr;
  check(gpuemit_condition_compare_uint(column, comparison, value, &made));
  return made;
}

inline gpuemit_condition nonzero(gpuemit_buffer column) {
  gpuemit_condition made = nullptr;
  check(gpuemit_condition_nonzero(column, &made));
  return made;
}

inline gpuemit_condition both(gpuemit_condition left, gpuemit_condition right) {
  gpuemit_condition made = nullptr;
  check(gpuemit_condition_and(left, right, &made));
  return made;
}

// Owns a context, and so every handle made through it.
class Context {
 public:
  explicit Context(const char* device) { check(gpuemit_context_create(device, &handle_)); }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { gpuemit_context_destroy(handle_); }

  [[nodiscard]] gpuemit_context handle() const { return handle_; }

  gpuemit_buffer create(gpuemit_type type, int64_t capacity, int width = 1) {
    gpuemit_buffer buffer = nullptr;
    check(gpuemit_buffer_create(handle_, type, width, capacity, &buffer));
    return buffer;
  }

  gpuemit_buffer copy_of(const std::vector<uint32_t>& words) {
    gpuemit_buffer buffer = create(GPUEMIT_UINT32, std::ssize(words));
    check(gpuemit_buffer_write(buffer, 0, std::ssize(words), words.data()));
    return buffer;
  }

  gpuemit_buffer full_buffer(void* data, gpuemit_type type, int64_t items, int width = 1) {
    gpuemit_buffer buffer = nullptr;
    check(gpuemit_buffer_register(handle_, data, type, width, items, items, 0, &buffer));
    return buffer;
  }

  // Unsigned integers where there are any of that size, and records otherwise.
  gpuemit_buffer full_items(void* data, int item_bytes, int64_t items) {
    return is_record(item_bytes) ? full_buffer(data, GPUEMIT_UINT8, items, item_bytes)
                                 : full_buffer(data, unsigned_type(item_bytes), items);
  }

  // For the select grid. A comparison reads `input`, and the other tests read `mask`.
  gpuemit_condition condition(const Workload& workload, gpuemit_buffer input, void* mask) {
    if (workload.test == Test::kCompare)
      return compared(input, GPUEMIT_LT, threshold(workload.item_bytes));
    return nonzero(full_buffer(mask, mask_type(workload.test), workload.items));
  }

 private:
  gpuemit_context handle_ = nullptr;
};

}  // namespace gpuemit::bench
