// Assertions on statuses and items. Each reports its caller's line.
#pragma once

#include <gpuemit.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/items.hpp"

namespace gpuemit::test {

struct Line {
  explicit Line(const char* path = __builtin_FILE(), int line = __builtin_LINE())
      : file(path), number(line) {}

  const char* file;
  int number;
};

// Records a failure and ends the test.
[[noreturn]] void stop(const std::string& reason, Line line);

// Ends the test unless the call succeeded.
void must(gpuemit_status status, Line line = Line());

// The error text must read "gpuemit_call: argument: cause", and begin with `opening`.
void expect_failure(gpuemit_status status, gpuemit_status expected, std::string_view opening,
                    Line line = Line());
void expect_refusal(gpuemit_status status, std::string_view opening, Line line = Line());

void expect_same(const Items& actual, const Items& expected, Line line = Line());

// The rows that run across the `actual` columns must be among the `expected` ones, in any order,
// and none more often than there.
void expect_rows_among(const std::vector<Items>& actual, const std::vector<Items>& expected,
                       Line line = Line());

}  // namespace gpuemit::test
