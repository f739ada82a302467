#include "gpu/sink_kernels.hpp"
#include "gpuemit/device.cuh"
#include "library.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kThreads = 256;
constexpr int kStagedRows = 2560;

uint32_t blocks_for(const NumberedRows& rows) {
  return detail::divide_up<int64_t>(rows.items, kThreads);
}

struct Item {
  __device__ Item(const NumberedRows& rows, uint32_t block) {
    i = block * kThreads + threadIdx.x;
    count = i < rows.items ? rows.counts[i] : 0;
    value = rows.input[i < rows.items ? i : 0];
  }

  uint32_t i;
  uint32_t count;
  uint32_t value;
};

template <int kColumns, class Emitter, class SinkType>
__device__ void emit_rows(const Item& item, Emitter& emitter, const SinkType& sink) {
  auto out = emitter.reserve(sink, item.count);
  for (uint32_t k = 0; k < item.count; ++k) {
    if constexpr (kColumns == 1) {
      out.emit(item.value + k);
    } else {
      out.emit(item.value + k, item.i);
    }
  }
  out.commit();
}

template <int kColumns, class SinkType>
__global__ void block_kernel(NumberedRows rows, SinkType sink) {
  __shared__ BlockEmitter<SinkType, kStagedRows> emitter;
  emit_rows<kColumns>(Item(rows, blockIdx.x), emitter, sink);
}

template <int kColumns, class SinkType>
__global__ void loop_kernel(NumberedRows rows, SinkType sink) {
  __shared__ BlockEmitter<SinkType, kStagedRows> emitter;
  for (const int64_t tile : emitter.tiles(sink)) {
    emit_rows<kColumns>(Item(rows, tile), emitter, sink);
  }
}

__global__ void bounded_kernel(NumberedRows rows, Sink<uint32_t> sink) {
  __shared__ BlockEmitter<Sink<uint32_t>, kStagedRows> emitter;
  const Item item(rows, blockIdx.x);
  LocalRows<16, uint32_t> made;
  for (uint32_t k = 0; k < item.count; ++k) made.emit(item.value + k);
  emitter.commit(sink, made);
}

__global__ void collector_kernel(NumberedRows rows, Appender<uint32_t> appender) {
  __shared__ BlockCollector<uint32_t, kStagedRows> collector;
  const Item item(rows, blockIdx.x);
  collector.start(appender);
  for (uint32_t k = 0; k < item.count; ++k) collector.append(item.value + k);
  collector.flush();
}

__global__ void appender_kernel(NumberedRows rows, Appender<uint32_t> appender) {
  const Item item(rows, blockIdx.x);
  if (item.count == 0) return;
  const auto slots = appender.reserve(item.count);
  for (uint32_t k = 0; k < item.count; ++k) slots.put(k, item.value + k);
}

template <class... Columns>
void fill_sink(Way way, const NumberedRows& rows,
               const gpuemit_buffer (&outputs)[sizeof...(Columns)]) {
  constexpr int kColumns = sizeof...(Columns);
  const auto launch = [&](auto kernel, const auto& sink, uint32_t blocks) {
    kernel<<<blocks, kThreads, 0, rows.stream>>>(rows, sink);
    check(sink.close());
  };
  if (way == Way::kSink) {
    Sink<Columns...> sink;
    check(sink.open(outputs));
    launch(block_kernel<kColumns, decltype(sink)>, sink, blocks_for(rows));
  } else if (way == Way::kOrderedSink) {
    OrderedSink<Columns...> sink;
    check(sink.open(outputs, rows.items, kThreads));
    launch(block_kernel<kColumns, decltype(sink)>, sink, blocks_for(rows));
  } else if (way == Way::kCountedSink) {
    CountedSink<Columns...> sink;
    check(sink.open(outputs, rows.counts_buffer, kThreads));
    launch(block_kernel<kColumns, decltype(sink)>, sink, blocks_for(rows));
  } else {
    TiledSink<Columns...> sink;
    check(sink.open(outputs, rows.items, kThreads));
    launch(loop_kernel<kColumns, decltype(sink)>, sink, 2048);
  }
}

void number_by_emit(Way way, const NumberedRows& rows) {
  const uint32_t* input = rows.input;
  const uint32_t* counts = rows.counts;
  const auto one = [=] __device__(int64_t i, auto& values) {
    for (uint32_t k = 0; k < counts[i]; ++k) values.emit(input[i] + k);
  };
  if (way == Way::kLooseEmit)
    return check(emit<uint32_t, kLooseBound>(rows.items, one, rows.values));
  if (way == Way::kHold) return check(emit<uint32_t, 33>(rows.items, one, rows.values));
  if (way == Way::kCountAndEmit && rows.owners == nullptr)
    return check(count_and_emit<uint32_t>(rows.items, one, rows.values));
  if (rows.owners == nullptr) return check(emit<uint32_t, 16>(rows.items, one, rows.values));

  const auto two = [=] __device__(int64_t i, auto& values, auto& owners) {
    for (uint32_t k = 0; k < counts[i]; ++k) {
      values.emit(input[i] + k);
      owners.emit(i);
    }
  };
  if (way == Way::kCountAndEmit)
    return check(count_and_emit<uint32_t, uint32_t>(rows.items, two, {rows.values, rows.owners}));
  using Column = UpTo<uint32_t, 16>;
  check(emit<Column, Column>(rows.items, two, {rows.values, rows.owners}));
}

void number_by_expand(const NumberedRows& rows) {
  const auto count = [input = rows.input, counts = rows.counts] __device__(int64_t i) {
    return Rows{counts[i], input[i]};
  };
  const auto one = [] __device__(int64_t /*i*/, int64_t k, uint32_t first) { return first + k; };
  const auto two = [] __device__(int64_t i, int64_t k, uint32_t first) {
    return Row{first + k, i};
  };
  check(rows.owners == nullptr
            ? expand<uint32_t>(rows.items, count, one, rows.values)
            : expand<uint32_t, uint32_t>(rows.items, count, two, {rows.values, rows.owners}));
}

}  // namespace

void number_rows(Way way, const NumberedRows& rows) {
  if (way == Way::kExpand) return number_by_expand(rows);
  if (way == Way::kEmit || way == Way::kLooseEmit || way == Way::kCountAndEmit || way == Way::kHold)
    return number_by_emit(way, rows);
  if (way == Way::kBoundedSink) {
    Sink<uint32_t> sink;
    check(sink.open({rows.values}));
    bounded_kernel<<<blocks_for(rows), kThreads, 0, rows.stream>>>(rows, sink);
    check(sink.close());
  } else if (way == Way::kCollector || way == Way::kAppender) {
    Appender<uint32_t> appender;
    check(appender.open(rows.values));
    check(gpuemit_buffer_set_length(rows.values, 0));
    const auto kernel = way == Way::kCollector ? collector_kernel : appender_kernel;
    kernel<<<blocks_for(rows), kThreads, 0, rows.stream>>>(rows, appender);
  } else if (rows.owners == nullptr) {
    fill_sink<uint32_t>(way, rows, {rows.values});
  } else {
    fill_sink<uint32_t, uint32_t>(way, rows, {rows.values, rows.owners});
  }
}

}  // namespace gpuemit::bench
