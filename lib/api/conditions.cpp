// The entry points for conditions.
#include "api/guard.hpp"
#include "arrow/values/tests.hpp"

using namespace gpuemit::api;   // NOLINT(google-build-using-namespace)
using namespace gpuemit::core;  // NOLINT(google-build-using-namespace)
namespace arrow = gpuemit::arrow;

namespace {

// The new condition ends with any buffer that it reads.
template <class Source, class Make>
gpuemit_status create(const char* call, const void* handle, const char* name,
                      gpuemit_condition* condition, Make make) {
  return guard_creation<Source>(call, handle, name, condition, "condition",
                                [&](Context& context, Source& source) {
                                  std::unique_ptr<Condition> made = make(context, source);
                                  std::vector<Id> columns = made->sources();
                                  return context.add(std::move(made), std::move(columns));
                                });
}

gpuemit_status compare(const char* call, gpuemit_buffer column, gpuemit_comparison comparison,
                       long double value, gpuemit_condition* condition) {
  return create<Buffer>(call, column, "column", condition, [&](Context& context, Buffer& found) {
    return arrow::compare(context, found, comparison, value);
  });
}

gpuemit_status join(const char* call, gpuemit_condition left, gpuemit_condition right, bool is_or,
                    gpuemit_condition* condition) {
  return create<Condition>(call, left, "left", condition, [&](Context& context, Condition& found) {
    return Condition::join(found, context.find<Condition>(right, "right"), is_or);
  });
}

}  // namespace

gpuemit_status gpuemit_condition_nonzero(gpuemit_buffer column, gpuemit_condition* condition) {
  return compare(__func__, column, GPUEMIT_NE, 0, condition);
}

gpuemit_status gpuemit_condition_compare_int(gpuemit_buffer column, gpuemit_comparison comparison,
                                             int64_t value, gpuemit_condition* condition) {
  return compare(__func__, column, comparison, value, condition);
}

gpuemit_status gpuemit_condition_compare_uint(gpuemit_buffer column, gpuemit_comparison comparison,
                                              uint64_t value, gpuemit_condition* condition) {
  return compare(__func__, column, comparison, value, condition);
}

gpuemit_status gpuemit_condition_compare_real(gpuemit_buffer column, gpuemit_comparison comparison,
                                              double value, gpuemit_condition* condition) {
  return compare(__func__, column, comparison, value, condition);
}

gpuemit_status gpuemit_condition_compare_columns(gpuemit_buffer left, gpuemit_comparison comparison,
                                                 gpuemit_buffer right,
                                                 gpuemit_condition* condition) {
  return create<Buffer>(__func__, left, "left", condition, [&](Context& context, Buffer& found) {
    return arrow::compare(context, found, comparison, context.find<Buffer>(right, "right"));
  });
}

gpuemit_status gpuemit_condition_among_bytes(gpuemit_buffer column, const void* bytes,
                                             int64_t length, gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition,
                        [&](Context& context, Buffer& found) {
                          return arrow::among_bytes(context, found, bytes, length);
                        });
}

gpuemit_status gpuemit_condition_among(gpuemit_buffer column, const void* values, int64_t length,
                                       gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition,
                        [&](Context& context, Buffer& found) {
                          return arrow::among(context, found, values, length);
                        });
}

gpuemit_status gpuemit_condition_compare_decimal(gpuemit_buffer column,
                                                 gpuemit_comparison comparison, const char* value,
                                                 gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition,
                        [&](Context& context, Buffer& found) {
                          require_pointer(value, "value");
                          return arrow::compare_decimal(context, found, comparison, value);
                        });
}

gpuemit_status gpuemit_condition_among_decimals(gpuemit_buffer column, const char* values,
                                                gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition,
                        [&](Context& context, Buffer& found) {
                          require_pointer(values, "values");
                          return arrow::among_decimals(context, found, values);
                        });
}

gpuemit_status gpuemit_condition_among_strings(gpuemit_buffer column, const void* bytes,
                                               const void* offsets, int64_t length,
                                               gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition,
                        [&](Context& context, Buffer& found) {
                          return arrow::among_strings(context, found, bytes, offsets, length);
                        });
}

gpuemit_status gpuemit_condition_finite(gpuemit_buffer column, gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition, [](Context& context, Buffer& found) {
    return arrow::finite(context, found);
  });
}

gpuemit_status gpuemit_condition_changes(gpuemit_buffer column, gpuemit_condition* condition) {
  return create<Buffer>(__func__, column, "column", condition, [](Context& context, Buffer& found) {
    return arrow::changes(context, found);
  });
}

gpuemit_status gpuemit_condition_and(gpuemit_condition left, gpuemit_condition right,
                                     gpuemit_condition* condition) {
  return join(__func__, left, right, false, condition);
}

gpuemit_status gpuemit_condition_or(gpuemit_condition left, gpuemit_condition right,
                                    gpuemit_condition* condition) {
  return join(__func__, left, right, true, condition);
}

gpuemit_status gpuemit_condition_not(gpuemit_condition operand, gpuemit_condition* condition) {
  return create<Condition>(__func__, operand, "operand", condition,
                           [](Context&, Condition& found) { return Condition::negate(found); });
}

gpuemit_status gpuemit_condition_destroy(gpuemit_condition condition) {
  return guard_destruction<Condition>(__func__, condition);
}
