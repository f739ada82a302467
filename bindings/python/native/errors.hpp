// Python's exceptions, each naming the function that was called.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <string>

#include "gpuemit.h"

namespace gpuemit::python {

namespace nb = nanobind;

// Names this thread's errors for as long as it lives.
class FunctionName {
 public:
  explicit FunctionName(const char* name);
  FunctionName(const FunctionName&) = delete;
  FunctionName& operator=(const FunctionName&) = delete;
  ~FunctionName();

 private:
  const char* outer_;
};

[[noreturn]] void refuse(PyObject* exception, const std::string& argument,
                         const std::string& cause);
[[noreturn]] void raise_status(gpuemit_status status);

inline void check(gpuemit_status status) {
  if (status != GPUEMIT_OK) raise_status(status);
}

// For whatever may take the GIL, as any Python code may. Before 3.14, an ending Python unwinds
// a daemon thread that does so, which these frames could not survive. So the thread stops here.
template <class Work>
auto in_python(Work work) {
  try {
    return work();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

template <class... Arguments>
nb::object call_method(nb::handle object, const char* name, const Arguments&... arguments) {
  return in_python([&] { return object.attr(name)(arguments...); });
}

// For the C calls that may wait, or work for long. The work must not throw.
template <class Work>
auto without_gil(Work work) {
  PyThreadState* thread = PyEval_SaveThread();
  const auto result = work();
  in_python([thread] { PyEval_RestoreThread(thread); });
  return result;
}

}  // namespace gpuemit::python
