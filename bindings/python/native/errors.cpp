#include "errors.hpp"

#include <utility>

namespace gpuemit::python {
namespace {

thread_local const char* function_name = "";

[[noreturn]] void raise_in_function(PyObject* exception, const std::string& message) {
  PyErr_Format(exception, "gpuemit.%s: %s", function_name, message.c_str());
  throw nb::python_error();
}

}  // namespace

FunctionName::FunctionName(const char* name) : outer_(std::exchange(function_name, name)) {}

FunctionName::~FunctionName() { function_name = outer_; }

void refuse(PyObject* exception, const std::string& argument, const std::string& cause) {
  raise_in_function(exception, argument + ": " + cause);
}

void raise_status(gpuemit_status status) {
  std::string message = gpuemit_last_error();
  message.erase(0, message.find(' ') + 1);  // The C call's name.
  switch (status) {
    case GPUEMIT_INVALID_DATA:
      if (message.starts_with("result:")) raise_in_function(PyExc_OverflowError, message);
      if (message.starts_with("indices:") || message.starts_with("body: indexes")) {
        raise_in_function(PyExc_IndexError, message);
      }
      [[fallthrough]];
    case GPUEMIT_INVALID_ARGUMENT:
    case GPUEMIT_COMPILE_ERROR:
      raise_in_function(PyExc_ValueError, message);
    case GPUEMIT_OVERFLOW:
      raise_in_function(PyExc_OverflowError, message);
    case GPUEMIT_OUT_OF_MEMORY:
      raise_in_function(PyExc_MemoryError, message);
    default:
      raise_in_function(PyExc_RuntimeError, message);
  }
}

}  // namespace gpuemit::python
