#include "call.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace gpuemit::python {
namespace {

nb::handle find_library;

Array described(nb::object library, nb::object source, const nb::object& description) {
  const auto fields = nb::borrow<nb::tuple>(description);
  Array array{std::move(library),
              std::move(source),
              fields[0],
              reinterpret_cast<void*>(nb::cast<uintptr_t>(fields[1])),
              {},
              nb::cast<int64_t>(fields[3]),
              nb::cast<int32_t>(fields[4]),
              nb::cast<int32_t>(fields[5])};
  for (const nb::handle extent : nb::borrow<nb::tuple>(fields[2])) {
    array.shape.push_back(nb::cast<int64_t>(extent));
  }
  return array;
}

}  // namespace

int64_t product(std::span<const int64_t> extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies());
}

nb::tuple as_tuple(std::span<const int64_t> extents) {
  auto tuple = nb::steal<nb::tuple>(PyTuple_New(std::ssize(extents)));
  if (!tuple.is_valid()) throw nb::python_error();
  for (Py_ssize_t i = 0; i < std::ssize(extents); ++i) {
    PyTuple_SetItem(tuple.ptr(), i, nb::int_(extents[i]).release().ptr());
  }
  return tuple;
}

std::string as_text(const Shape& shape) { return nb::repr(as_tuple(shape)).c_str(); }

Call::~Call() {
  if (session_ == nullptr) return;
  // Something is left to do only if an exception is already on its way.
  static_cast<void>(hand_over());
  Session::give_back(std::move(session_));
}

void Call::set_library_finder(nb::handle finder) { find_library = finder.inc_ref(); }

void Call::start(int32_t device, Stream stream) {
  session_ = Session::take(device, std::move(stream));
  if (!waits_ && device != kHost) session_->stop_caching();
}

void Call::use(int32_t device, const char* argument) {
  if (session_ == nullptr) start(device, {});
  if (device != kHost && device != session_->device()) {
    refuse(PyExc_ValueError, argument,
           "is on " + device_name(device) + ", and the call's first array is on " +
               device_name(session_->device()));
  }
}

void Call::admit(const Array& array, const char* argument) {
  if (array.device == kHost) return use(kHost, argument);
  if (array.library.is(first_library_)) return use(array.device, argument);

  const auto answer = nb::borrow<nb::tuple>(call_method(array.library, "stream", array.device));
  Stream stream{reinterpret_cast<void*>(nb::cast<uintptr_t>(answer[0])), answer[1]};
  const bool is_known = nb::cast<bool>(answer[2]);
  must_wait_ = must_wait_ || !is_known;
  is_captured_ = is_captured_ || nb::cast<bool>(answer[3]);
  if (is_captured_ && waits_) {
    refuse(PyExc_RuntimeError, argument,
           "its stream is being captured in a CUDA graph, which takes only calls with a size");
  }
  if (session_ == nullptr) {
    if (is_known) first_library_ = array.library;
    start(array.device, std::move(stream));
    if (is_captured_) session_->keep_for_graph();
    return;
  }
  use(array.device, argument);
  if (stream.handle == session_->stream()) return;
  check(session_->join(stream.handle));
  if (std::ranges::count(other_streams_, stream.handle, &Stream::handle) == 0) {
    other_streams_.push_back(std::move(stream));
  }
}

Array Call::read(nb::handle object, const char* argument) {
  nb::object library = in_python([&] { return find_library(object.type()); });
  if (library.is_none()) {
    refuse(PyExc_TypeError, argument,
           std::string("must be an array, not ") + nb::inst_name(object).c_str());
  }
  const nb::object description = call_method(library, "describe", object);
  Array array = described(std::move(library), nb::borrow(object), description);
  admit(array, argument);
  held_.push_back(array.owner);
  if (is_captured_ && !array.owner.is(object)) session_->keep_for_graph(array.owner);
  return array;
}

Array Call::read_data(nb::handle object, const char* argument) {
  Array array = read(object, argument);
  if (array.device != session_->device()) {
    refuse(PyExc_ValueError, argument,
           "is on cpu, and the call's first array is on " + device_name(session_->device()));
  }
  return array;
}

Array Call::allocate(const Array& like, const Shape& shape, int32_t type) {
  Array array = described(like.library, like.source,
                          call_method(like.library, "empty", like.source, as_tuple(shape), type));
  admit(array, "result");
  // Only the call's own stream can free memory while work on it is pending.
  if (array.device != kHost && !array.library.is(first_library_)) held_.push_back(array.owner);
  return array;
}

gpuemit_buffer Call::rows(const Array& array, size_t dimensions, Access access) {
  const std::span shape(array.shape);
  const int64_t count = product(shape.first(dimensions));
  const int64_t width = product(shape.subspan(dimensions));
  if (width * array.item_bytes > kMaxRowBytes) {
    refuse(PyExc_ValueError, "data",
           "has rows of " + std::to_string(width * array.item_bytes) +
               " bytes, past the limit of " + std::to_string(kMaxRowBytes));
  }
  if (width * array.item_bytes == 0) {
    // Empty rows must still be counted and checked, so bytes stand in for them.
    gpuemit_buffer bytes = session_->scratch(GPUEMIT_UINT8, count);
    if (access != Access::kReplace) check(gpuemit_buffer_set_length(bytes, count));
    return bytes;
  }
  const bool as_bytes = array.type == kOtherType || array.type == GPUEMIT_BIT;
  return session_->buffer(
      {array.data, as_bytes ? GPUEMIT_UINT8 : static_cast<gpuemit_type>(array.type),
       as_bytes ? width * array.item_bytes : width, count, access, array.device});
}

gpuemit_buffer Call::units(const Array& array, int64_t unit_bytes, Access access) {
  return session_->buffer({array.data, GPUEMIT_UINT8, unit_bytes,
                           product(array.shape) * array.item_bytes / unit_bytes, access,
                           array.device});
}

gpuemit_status Call::hand_over() {
  if (std::exchange(must_wait_, false)) {
    other_streams_.clear();
    return without_gil([&] { return gpuemit_context_synchronize(session_->context()); });
  }
  for (const Stream& other : std::exchange(other_streams_, {})) {
    if (const gpuemit_status status = session_->join(other.handle); status != GPUEMIT_OK) {
      return status;
    }
  }
  return GPUEMIT_OK;
}

}  // namespace gpuemit::python
