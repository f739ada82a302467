#include "module.hpp"

#include "call.hpp"

using namespace gpuemit::python;  // NOLINT(google-build-using-namespace)

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro declares it.
NB_MODULE(_native, module) {
  // Sessions and the finder of libraries are kept until the process ends.
  nb::set_leak_warnings(false);
  module.def("version", gpuemit_version);
  module.def("build_info", gpuemit_build_info);
  module.def("set_library_finder", Call::set_library_finder);
  module.def("set_threads", Session::set_threads);
  module.def("set_cached_bytes", Session::set_cached_bytes);
  module.def("trim", Session::trim);
  define_table_functions(module);
  define_streams(module);
  define_terms(module);
  define_array_functions(module);
  define_block_functions(module);
  define_dlpack(module);
  define_kernels(module);
}
