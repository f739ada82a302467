// The library's handles, each with one owner.
#pragma once

#include <memory>

#include "error.hpp"

namespace gpuemit::mpi {

// A handle may have ended with its context, which is no failure here.
struct Destroy {
  void operator()(gpuemit_buffer buffer) const { gpuemit_buffer_destroy(buffer); }
  void operator()(gpuemit_condition condition) const { gpuemit_condition_destroy(condition); }
};

using Buffer = std::unique_ptr<gpuemit_buffer_s, Destroy>;
using Condition = std::unique_ptr<gpuemit_condition_s, Destroy>;

// Makes a call whose last argument gets a new handle.
template <class Owner, class Call, class... Arguments>
Owner make(Call call, Arguments... arguments) {
  typename Owner::pointer handle = nullptr;
  check(call(arguments..., &handle));
  return Owner(handle);
}

inline Buffer create(gpuemit_context context, gpuemit_type type, int64_t capacity) {
  return make<Buffer>(gpuemit_buffer_create, context, type, 1, capacity);
}

inline Buffer slice(gpuemit_buffer buffer, int64_t first, int64_t length) {
  return make<Buffer>(gpuemit_buffer_slice, buffer, first, length);
}

inline Condition nonzero(const Buffer& column) {
  return make<Condition>(gpuemit_condition_nonzero, column.get());
}

template <class... Parts>
int64_t length_of(gpuemit_buffer buffer, const Parts&... argument) {
  int64_t length = 0;
  check(gpuemit_buffer_length(buffer, &length), argument...);
  return length;
}

}  // namespace gpuemit::mpi
