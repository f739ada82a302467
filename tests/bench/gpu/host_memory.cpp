// Compaction from host memory to host memory, beside CUB between copies and the CPU back end.
#include <cstring>
#include <utility>

#include "cpu/host.hpp"
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kHostItemsPower = 27;
constexpr int64_t kItemBytes = 4;

// Pinning takes longer than a case, so all cases share these.
struct HostArrays {
  HostArrays(int64_t items, bool pinned)
      : mask(take(items, pinned)),
        input(take(items * kItemBytes, pinned)),
        output(take(items * kItemBytes, pinned)),
        expected(take(items * kItemBytes, pinned)) {}

  static std::shared_ptr<void> take(int64_t bytes, bool pinned) {
    if (pinned) return pinned_memory(bytes);
    return std::make_shared<std::byte[]>(bytes);
  }

  std::shared_ptr<void> mask;
  std::shared_ptr<void> input;
  std::shared_ptr<void> output;
  std::shared_ptr<void> expected;
};

void copy_and_wait(const SelectCase& gpu, void* to, const void* from, int64_t bytes) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu.stream()));
  check(cudaStreamSynchronize(gpu.stream()));
}

// Bytes in a microsecond, from pinned memory to the GPU.
double measure_link_rate(const HostArrays& pinned, int64_t bytes) {
  const Memory device = device_memory(bytes);
  return static_cast<double>(bytes) / wall_micros(5, [&] {
           check(cudaMemcpy(device.get(), pinned.input.get(), bytes, cudaMemcpyHostToDevice));
         });
}

Work compaction(Context& context, const Workload& workload, const HostArrays& host, void* output,
                int64_t& count) {
  gpuemit_buffer from = context.full_items(host.input.get(), kItemBytes, workload.items);
  gpuemit_buffer to = context.full_items(output, kItemBytes, workload.items);
  gpuemit_condition condition = context.condition(workload, from, host.mask.get());
  return [=, &count] { check(gpuemit_compact(from, condition, to, 0, &count)); };
}

Measurement measure(const Options& options, SelectCase& gpu, const HostArrays& host,
                    double link_rate) {
  const Workload& workload = gpu.workload;
  const int64_t bytes = workload.items * kItemBytes;
  copy_and_wait(gpu, host.mask.get(), gpu.cub.mask, mask_bytes(workload));
  copy_and_wait(gpu, host.input.get(), gpu.input.data, bytes);
  std::memset(host.output.get(), 0, bytes);

  Measurement result;
  result.micros = wall_micros(options.repeats, compaction(gpu.context(), workload, host,
                                                          host.output.get(), result.produced));
  result.limit_micros = static_cast<double>(traffic(workload, result.produced)) / link_rate;
  result.agrees = true;
  int64_t kept = 0;
  const auto compare = [&](const char* name, const Work& work) {
    std::memset(host.expected.get(), 0, result.produced * kItemBytes);
    run_peer(options, result, name, work);
    result.agrees &=
        std::exchange(kept, -1) == result.produced &&
        std::memcmp(host.output.get(), host.expected.get(), result.produced * kItemBytes) == 0;
  };
  compare("copy+CUB+copy", [&] {
    copy_and_wait(gpu, gpu.cub.mask, host.mask.get(), mask_bytes(workload));
    copy_and_wait(gpu, gpu.input.data, host.input.get(), bytes);
    cub_select(gpu.cub, gpu.input.data, gpu.expected);
    kept = fetch(gpu.cub.count, gpu.stream());
    copy_and_wait(gpu, host.expected.get(), gpu.expected, kept * kItemBytes);
  });
  for (const auto& [name, threads] : {std::pair{"one core", 1}, {"all cores", 0}}) {
    CpuContext cpu(threads);
    compare(name, compaction(cpu, workload, host, host.expected.get(), kept));
  }
  return result;
}

void select_host_memory(Harness& harness) {
  const int64_t most = harness.items(kHostItemsPower);
  const HostArrays pinned(most, true);
  const HostArrays pageable(most, false);
  const double link_rate = measure_link_rate(pinned, most * kItemBytes);
  for (const HostArrays* host : {&pinned, &pageable}) {
    const auto run = [&](Test test, double fraction, int64_t items) {
      const Workload workload{test, kItemBytes, fraction, std::max<int64_t>(items, 1)};
      const std::string name = (host == &pinned ? "pinned/" : "pageable/") + full_name(workload);
      run_selection(
          harness, name + "/n=" + std::to_string(workload.items), workload,
          [&](SelectCase& gpu) { return measure(harness.options(), gpu, *host, link_rate); });
    };
    for (const Test test : kTests) run(test, 0.5, most);
    run(Test::kBits, 0.01, most);
    for (const int shorter : {4, 10}) run(Test::kBytes, 0.5, most >> shorter);
  }
}

const Group kHostGroup{"host", "gpu", select_host_memory,
                       "Host to host; shares are of the link's rate one way"};

}  // namespace
}  // namespace gpuemit::bench
