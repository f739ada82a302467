#include <gpuemit/expand.cuh>

#include "device/expand_kernels.hpp"
#include "device/record.cuh"

namespace gpuemit::test {
namespace {

ItemCount items_in(const ExpandCall& call) {
  return call.over != nullptr ? ItemCount(call.over) : ItemCount(call.items);
}

EmitOptions options_of(const ExpandCall& call) {
  return {call.flags, call.offsets, call.base, call.count};
}

using Triple = Record<int32_t, 3>;

__device__ Triple triple_of(int64_t row) {
  const auto scalar = static_cast<int32_t>(row);
  return {{scalar, scalar, scalar}};
}

struct Start {
  int64_t row;
  int64_t item;
  int64_t spare;
};

gpuemit_status expand_words(const ExpandCall& call) {
  return expand<int32_t>(
      items_in(call), [=] __device__(int64_t i) { return call.counts[i]; },
      [=] __device__(int64_t i, int64_t k) {
        atomicAdd(call.runs + i, 1);
        return i * kRowFactor + k;
      },
      call.values, options_of(call));
}

gpuemit_status expand_records(const ExpandCall& call) {
  return expand<Triple, int64_t>(
      items_in(call),
      [=] __device__(int64_t i) {
        return Rows{int64_t{call.counts[i]}, Start{i * kRowFactor, i, 0}};
      },
      [=] __device__(int64_t i, int64_t k, const Start& start) {
        atomicAdd(call.runs + i, 1);
        return Row{triple_of(start.row + k), start.item};
      },
      {call.values, call.owners}, options_of(call));
}

gpuemit_status filter_words(const ExpandCall& call) {
  return expand_and_filter<int32_t>(
      items_in(call),
      [=] __device__(int64_t i) {
        return Rows{call.counts[i], i * kRowFactor};
      },
      [=] __device__(int64_t i, int64_t k, int64_t first, auto& out) {
        atomicAdd(call.runs + i, 1);
        if ((first + k) % call.kept_one_in == 0) out.emit(first + k);
      },
      call.values, options_of(call));
}

gpuemit_status filter_records(const ExpandCall& call) {
  return expand_and_filter<Triple, int64_t>(
      items_in(call), [=] __device__(int64_t i) { return call.counts[i]; },
      [=] __device__(int64_t i, int64_t k, auto& out) {
        atomicAdd(call.runs + i, 1);
        const int64_t row = i * kRowFactor + k;
        if (row % call.kept_one_in == 0) out.emit(triple_of(row), i);
      },
      {call.values, call.owners}, options_of(call));
}

gpuemit_status count_bytes_first(const ExpandCall& call) {
  return count_and_emit<uint8_t, int64_t>(
      items_in(call),
      [=] __device__(int64_t i, auto& values, auto& owners) {
        for (int32_t k = 0; k < call.counts[i]; ++k) {
          values.emit(i * kRowFactor + k);
          owners.emit(i);
        }
      },
      {call.values, call.owners}, options_of(call));
}

}  // namespace

const std::vector<Expander>& expanders() {
  static const std::vector<Expander> all{
      {Form::kExpand, GPUEMIT_INT32, 1, false, expand_words},
      {Form::kExpand, GPUEMIT_INT32, 3, true, expand_records},
      {Form::kFilter, GPUEMIT_INT32, 1, false, filter_words},
      {Form::kFilter, GPUEMIT_INT32, 3, true, filter_records},
      {Form::kCountFirst, GPUEMIT_UINT8, 1, true, count_bytes_first}};
  return all;
}

gpuemit_status expand_evenly(Form form, int64_t each, const ExpandCall& call) {
  const auto count = [each] __device__(int64_t /*i*/) { return each; };
  if (form == Form::kExpand) {
    return expand<uint8_t>(
        call.items, count, [] __device__(int64_t i, int64_t k) { return i + k; }, call.values,
        options_of(call));
  }
  return expand_and_filter<int64_t>(
      call.items, count,
      [each] __device__(int64_t /*i*/, int64_t k, auto& out) {
        if (k == 0 || k == each - 1) out.emit(k);
      },
      call.values, options_of(call));
}

gpuemit_status expand_unsteadily(Form form, const ExpandCall& call) {
  const auto count = [runs = call.runs] __device__(int64_t i) {
    return atomicAdd(runs + i, 1) + 1;
  };
  if (form == Form::kExpand) {
    return expand<int32_t>(
        call.items, count, [] __device__(int64_t /*i*/, int64_t k) { return k; }, call.values,
        options_of(call));
  }
  return count_and_emit<int32_t>(
      call.items,
      [count] __device__(int64_t i, auto& out) {
        for (int32_t k = count(i); k > 0; --k) out.emit(k);
      },
      call.values, options_of(call));
}

}  // namespace gpuemit::test
