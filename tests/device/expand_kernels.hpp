// Expansion behind plain functions, so that nvcc never sees the test framework.
#pragma once

#include <gpuemit.h>

#include <cstdint>
#include <vector>

namespace gpuemit::test {

// Row k of item i is `row_of(i, k)` in each scalar of its first column, and i in any second one.
constexpr int64_t kRowFactor = 1009;
inline int64_t row_of(int64_t item, int64_t k) { return item * kRowFactor + k; }

struct ExpandCall {
  const int32_t* counts = nullptr;
  int32_t* runs = nullptr;  // Each run for item i adds 1 to runs[i].
  int32_t kept_one_in = 1;  // A filter keeps the rows that are multiples of this.
  int64_t items = 0;
  gpuemit_buffer over = nullptr;  // Unless null, its length replaces `items`.
  gpuemit_buffer values = nullptr;
  gpuemit_buffer owners = nullptr;
  int32_t flags = 0;
  gpuemit_buffer offsets = nullptr;
  int64_t base = 0;
  int64_t* count = nullptr;
};

enum class Form { kExpand, kFilter, kCountFirst };

struct Expander {
  Form form;
  gpuemit_type type;  // Of the first column's scalars.
  int width;
  bool has_owners;  // As INT64.
  gpuemit_status (*run)(const ExpandCall& call);
};

// Each form, with rows that are stored in each way. The first expands to one column of INT32.
const std::vector<Expander>& expanders();

// Each item has `each` results, as UINT8 `i + k`. A filter keeps k = 0 and k = each - 1 as INT64.
gpuemit_status expand_evenly(Form form, int64_t each, const ExpandCall& call);

// Each evaluation of a count, or run of a generator, gives one more than the last, by `runs`.
gpuemit_status expand_unsteadily(Form form, const ExpandCall& call);

}  // namespace gpuemit::test
