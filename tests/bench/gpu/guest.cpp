// How long calls hold the host, beside other work and among many graphs.
#include <chrono>

#include "gpu/gpu_case.hpp"
#include "gpu/plain_kernels.hpp"
#include "groups.hpp"
#include "many_columns.hpp"

namespace gpuemit::bench {
namespace {

// The longest of the calls that it has timed.
class Stopwatch {
 public:
  template <class Call>
  void operator()(Call call) {
    const auto start = std::chrono::steady_clock::now();
    check(call());
    longest = std::max(
        longest, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
                     .count());
  }

  double longest = 0;
};

// A buffer's whole life, with scratch memory that has to grow.
bool live_and_die(gpuemit_context context, int64_t length, Stopwatch& timed) {
  gpuemit_buffer items = nullptr;
  gpuemit_buffer kept = nullptr;
  gpuemit_condition is_set = nullptr;
  int64_t count = 0;
  timed([&] { return gpuemit_buffer_create(context, GPUEMIT_UINT32, 1, length, &items); });
  timed([&] { return gpuemit_buffer_create(context, GPUEMIT_UINT32, 1, 1, &kept); });
  timed([&] { return gpuemit_fill(&kOne, 4, length, items); });
  timed([&] { return gpuemit_condition_nonzero(items, &is_set); });
  timed([&] { return gpuemit_rotate(items, length / 3, items); });
  timed([&] { return gpuemit_compact(items, is_set, kept, GPUEMIT_GROW, &count); });
  timed([&] { return gpuemit_buffer_reserve(kept, 2 * length); });
  timed([&] { return gpuemit_buffer_destroy(items); });
  timed([&] { return gpuemit_buffer_destroy(kept); });
  return count == length;
}

class SideStream {
 public:
  SideStream() { check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream() {
    cudaStreamSynchronize(stream_);
    cudaStreamDestroy(stream_);
  }

  [[nodiscard]] cudaStream_t get() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

// The peer is the same on an idle card.
Measurement measure_beside_kernel(int64_t longest_length, int busy_milliseconds) {
  const auto run = [&](int milliseconds, Measurement& result) {
    const SideStream other;
    const Context context("cuda");
    Stopwatch timed;
    result.agrees = true;
    for (int64_t length = longest_length >> 12; length <= longest_length; length *= 16) {
      sleep_on_device(milliseconds, other.get());
      result.agrees &= live_and_die(context.handle(), std::max<int64_t>(length, 3), timed);
      check(cudaStreamSynchronize(other.get()));
    }
    return timed.longest;
  };
  Measurement result;
  run(0, result);  // Loads the kernels.
  result.micros = run(busy_milliseconds, result);
  result.peers.push_back({"idle card", run(0, result)});
  return result;
}

Measurement measure_lending(const Options& options) {
  constexpr int64_t kLength = 1 << 20;
  GpuCase gpu(options);
  const Array flags = gpu.array(4, kLength);
  const Array items = gpu.array(4, kLength);
  check(gpuemit_fill(&kOne, 4, kLength, flags.buffer));
  gpuemit_condition all = nullptr;
  check(gpuemit_condition_nonzero(flags.buffer, &all));
  const auto behind_work = [&](const auto& call) {
    std::vector<double> times;
    for (int round = 0; round <= options.repeats; ++round) {
      sleep_on_device(10, gpu.stream());
      Stopwatch timed;
      timed(call);
      times.push_back(timed.longest);
      check(cudaStreamSynchronize(gpu.stream()));
    }
    return median(times);
  };
  Measurement result;
  result.micros = behind_work([&] {
    gpuemit_buffer lent = nullptr;
    check(gpuemit_buffer_register(gpu.context().handle(), items.data, GPUEMIT_UINT32, 1, kLength,
                                  kLength, GPUEMIT_STREAM_ORDERED, &lent));
    check(gpuemit_fill_where(all, &kOne, nullptr, 4, lent));
    return gpuemit_buffer_destroy(lent);
  });
  const MaskedWrite write{
      {Test::kBytes, 4, 1, kLength}, flags.data, nullptr, kOne, gpu.allocate(4 * kLength)};
  result.peers.push_back({"bare launch", behind_work([&] {
                            plain_write(Strategy::kWhole, write, gpu.stream());
                            return GPUEMIT_OK;
                          })});
  result.agrees = gpu.holds(items, flags.data, 4, kLength);
  return result;
}

Measurement measure_among_graphs(const Options& options, int graphs) {
  GpuCase gpu(options);
  const Array output = gpu.array(4, 1000);
  const Work call = [&] { check(gpuemit_fill(&kOne, 4, 1000, output.buffer)); };
  Measurement result;
  result.peers.push_back({"no graphs", wall_micros(200, call)});
  std::vector<std::shared_ptr<CUgraph_st>> alive;
  for (int k = 0; k < graphs; ++k) {
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(gpu.stream(), cudaStreamCaptureModeGlobal));
    call();
    check(cudaStreamEndCapture(gpu.stream(), &graph));
    alive.emplace_back(graph, cudaGraphDestroy);
  }
  result.micros = wall_micros(200, call);
  result.agrees = words_of(output.buffer) == std::vector<uint32_t>(1000, kOne);
  return result;
}

// A short result in a new output. The peer's output is as short as the result.
Measurement measure_new_output(const Options& options, int64_t capacity) {
  Context context("cuda");
  gpuemit_buffer items = context.copy_of(std::vector<uint32_t>(1000, kOne));
  gpuemit_condition all = nullptr;
  check(gpuemit_condition_nonzero(items, &all));
  Measurement result;
  const auto filter_into = [&](int64_t room) {
    return [&, room] {
      gpuemit_buffer output = context.create(GPUEMIT_UINT32, room);
      check(gpuemit_compact(items, all, output, 0, &result.produced));
      check(gpuemit_buffer_destroy(output));
    };
  };
  result.micros = wall_micros(10 * options.repeats, filter_into(capacity));
  result.agrees = result.produced == 1000;
  result.peers.push_back({"no spare room", wall_micros(10 * options.repeats, filter_into(1000))});
  return result;
}

// A step that cuts a result to a fixed size and keeps its whole count. The peer waits for the
// count.
Measurement measure_cut_short(const Options& options) {
  constexpr int kSteps = 100;
  Context context("cuda");
  gpuemit_buffer items = context.copy_of(std::vector<uint32_t>(1000, kOne));
  gpuemit_buffer output = context.create(GPUEMIT_UINT32, 100);
  gpuemit_buffer stored = context.create(GPUEMIT_UINT32, 1);
  gpuemit_condition all = nonzero(items);
  const auto micros_of_step = [&](const Work& count) {
    const Work steps = [&] {
      for (int step = 0; step < kSteps; ++step) {
        check(gpuemit_compact(items, all, output, 0, nullptr));
        count();
      }
      check(gpuemit_context_synchronize(context.handle()));
    };
    return wall_micros(options.repeats, steps) / kSteps;
  };
  Measurement result;
  result.micros = micros_of_step([&] { check(gpuemit_buffer_store_required(output, stored)); });
  gpuemit_status status = GPUEMIT_OK;
  const Work wait = [&] { status = gpuemit_buffer_required(output, &result.produced); };
  result.peers.push_back({"waiting", micros_of_step(wait)});
  result.agrees = status == GPUEMIT_OVERFLOW && result.produced == 1000 &&
                  words_of(stored) == std::vector<uint32_t>{1000};
  return result;
}

void as_a_guest(Harness& harness) {
  const Options& options = harness.options();
  harness.run_case("beside-200ms", [&] { return measure_beside_kernel(harness.items(26), 200); });
  harness.run_case("lend-behind-10ms", [&] { return measure_lending(options); });
  harness.run_case("5000-graphs",
                   [&] { return measure_among_graphs(options, 5000 >> options.shrink); });
  harness.run_case("new-1GiB-output",
                   [&] { return measure_new_output(options, harness.items(28)); });
  harness.run_case("store-required", [&] { return measure_cut_short(options); });
}

const Group kGuestGroup{"guest", "gpu", as_a_guest,
                        "How long calls hold the host, by the wall clock"};
const Group kManyColumnsGroup{"many-columns", "gpu",
                              [](Harness& harness) { run_many_columns(harness, "cuda"); },
                              "1,024 columns in one call, by the wall clock"};

}  // namespace
}  // namespace gpuemit::bench
