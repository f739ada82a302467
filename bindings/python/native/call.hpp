// One call from Python: its arrays, and the device and stream that the first of them decides.
#pragma once

#include <span>

#include "session.hpp"

namespace gpuemit::python {

using Shape = std::vector<int64_t>;

int64_t product(std::span<const int64_t> extents);
nb::tuple as_tuple(std::span<const int64_t> extents);
std::string as_text(const Shape& shape);

// The most that an item of the C interface can have.
constexpr int64_t kMaxRowBytes = int64_t{1} << 30;

// A type is a gpuemit_type, in which BIT stands for booleans of any size, or one of these.
constexpr int32_t kOtherType = 0;   // It can be moved, but not read. For a result: as the input.
constexpr int32_t kIndexType = -1;  // For a result: the library's type for indices.

// A contiguous array, as a Library of _libraries.py describes it.
struct Array {
  nb::object library;
  nb::object source;  // The caller's array. A result has the one that it takes after.
  nb::object owner;
  void* data = nullptr;
  Shape shape;
  int64_t item_bytes = 0;
  int32_t type = kOtherType;
  int32_t device = kHost;
};

class Call {
 public:
  // Only a call that never waits can be captured in a CUDA graph.
  explicit Call(const char* name, bool waits = true) : name_(name), waits_(waits) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  // A function from an array's type to its Library, or None.
  static void set_library_finder(nb::handle finder);

  // For memory that has no stream. A call on a GPU may also use the host's.
  void use(int32_t device, const char* argument);
  Array read(nb::handle object, const char* argument);
  // As read(), and on the call's own device.
  Array read_data(nb::handle object, const char* argument);
  Array allocate(const Array& like, const Shape& shape, int32_t type);

  // The first `dimensions` of the array count its rows, and the others lie within a row.
  gpuemit_buffer rows(const Array& array, size_t dimensions, Access access);
  // All of an array's bytes, as items of this size.
  gpuemit_buffer units(const Array& array, int64_t unit_bytes, Access access);

  [[nodiscard]] Session& session() const { return *session_; }

  // Orders the work so far before whatever each array's library does next.
  [[nodiscard]] gpuemit_status hand_over();

 private:
  void admit(const Array& array, const char* argument);
  void start(int32_t device, Stream stream);

  FunctionName name_;
  bool waits_;
  bool is_captured_ = false;
  std::unique_ptr<Session> session_;
  nb::object first_library_;
  std::vector<nb::object> held_;
  std::vector<Stream> other_streams_;
  bool must_wait_ = false;
};

}  // namespace gpuemit::python
