// DLPack in and out, and memory for the results of libraries whose own arrays cannot be written.
#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>

#include "batch.hpp"
#include "call.hpp"
#include "module.hpp"

namespace gpuemit::python {
namespace {

bool is_contiguous(const nb::ndarray<nb::ro>& tensor) {
  int64_t stride = 1;
  for (size_t i = tensor.ndim(); i-- > 0; stride *= tensor.shape_ptr()[i]) {
    if (tensor.shape(i) > 1 && tensor.stride(i) != stride) return tensor.size() == 0;
  }
  return true;
}

// The strides are left out if the items are contiguous.
nb::tuple open_capsule(const nb::capsule& capsule) {
  auto tensor = nb::cast<nb::ndarray<nb::ro>>(capsule, false);
  const nb::dlpack::dtype type = tensor.dtype();
  if (type.lanes != 1 || type.bits % 8 != 0) {
    refuse(PyExc_TypeError, "data", "has items that are not scalars of whole bytes");
  }
  const nb::tuple strides =
      as_tuple({tensor.stride_ptr(), is_contiguous(tensor) ? 0 : tensor.ndim()});
  return nb::make_tuple(tensor.cast(nb::rv_policy::reference),
                        reinterpret_cast<uintptr_t>(tensor.data()),
                        as_tuple({tensor.shape_ptr(), tensor.ndim()}), type.code, type.bits,
                        device_of(tensor.device_type(), tensor.device_id()), strides);
}

// Gives an owner and an address.
nb::tuple allocate_bytes(int32_t device, int64_t bytes) {
  // Consumers want an address even for no items.
  auto buffer = make_without_gil<gpuemit_buffer>(gpuemit_buffer_create, lasting_context(device),
                                                 GPUEMIT_UINT8, 1, std::max<int64_t>(bytes, 1));
  void* data = nullptr;
  check(without_gil([&] { return gpuemit_buffer_data(buffer.get(), &data); }));
  const nb::capsule owner(buffer.release(), [](void* handle) noexcept {
    gpuemit_buffer_destroy(static_cast<gpuemit_buffer>(handle));
  });
  return nb::make_tuple(owner, reinterpret_cast<uintptr_t>(data));
}

// Gives an object with __dlpack__.
nb::ndarray<nb::array_api> share_memory(nb::handle owner, uintptr_t address,
                                        const std::vector<size_t>& shape, uint8_t code,
                                        uint8_t bits, int32_t device) {
  return {reinterpret_cast<void*>(address),
          shape.size(),
          shape.data(),
          owner,
          nullptr,
          {code, bits, 1},
          device == kHost ? nb::device::cpu::value : nb::device::cuda::value,
          std::max(device, 0)};
}

}  // namespace

void define_dlpack(nb::module_& module) {
  module.def("open_capsule", open_capsule);
  module.def("allocate", allocate_bytes);
  module.def("share", share_memory);
}

}  // namespace gpuemit::python
