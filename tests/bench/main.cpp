// The benchmark's command line.
#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <optional>
#include <span>
#include <string_view>

#include "groups.hpp"
#include "library.hpp"

#ifdef GPUEMIT_BENCH_CUDA
#include "gpu/gpu_case.hpp"
#endif

namespace gpuemit::bench {
namespace {

enum ExitStatus { kAgreed = 0, kFailed = 1, kMisused = 2, kNoGpu = 77 };

struct Group {
  const char* name;
  std::string_view family;
  void (*cases)(Harness&);
  const char* title;
};

constexpr Group kGroups[] = {
#ifdef GPUEMIT_BENCH_CUDA
    {"bits", "gpu", select_by_bits, "Compaction of 2^28 items by a bit mask"},
    {"bytes", "gpu", select_by_bytes, "Compaction of 2^28 items by a byte mask"},
    {"compare", "gpu", select_by_comparison, "Compaction of 2^28 items by a comparison on them"},
    {"unordered", "gpu", select_unordered, "Compaction of 2^28 items in any order"},
    {"indices", "gpu", select_indices, "32-bit indices of a mask of 2^28 bytes"},
    {"columns", "gpu", select_columns, "Eight columns of 2^28 items under one byte mask"},
    {"in-place", "gpu", select_in_place, "Compaction of 2^28 items in place"},
    {"partition", "gpu", select_partition, "Partition of 2^28 items"},
    {"small", "gpu", select_small, "100 kept of 10^6, until the count is on the host"},
    {"rows", "gpu", select_rows, "Index lists for 1,000 rows of 20,000 mask bytes"},
    {"host", "gpu", select_host_memory, "Host to host; shares are of the link's rate one way"},
    {"repeat", "gpu", emit_repeat, "Repeat by 32-bit counts, even and skewed"},
    {"emission", "gpu", emit_others, "Offsets, expansion, and packing of 4-byte slots"},
    {"ranges", "gpu", emit_ranges, "All or half of 2^25 strings, joined, with their offsets"},
    {"where", "gpu", write_where, "Conditional writes of 2^28 items"},
    {"moves", "gpu", move_arrays, "Moves of 1 GiB, between byte alignments or in place"},
    {"emit", "gpu", device_emit, "Ordered emit, with a generator that repeats by 32-bit counts"},
    {"choosing", "gpu", device_choosing, "Six ways for a kernel to keep some of 2^28 items"},
    {"tiles", "gpu", device_tiles, "The greatest of each three neighbours in 1 GiB of bytes"},
    {"kernels", "gpu", kernels_bounded, "Run-time kernels, beside ordered emit compiled ahead"},
    {"kernels-unbound", "gpu", kernels_unbounded, "The same with no bound, beside emit with one"},
    {"kernels-columns", "gpu", kernels_columns, "A kernel that tests and keeps 2^28 points"},
    {"wide-sizes", "wide", wide_sizes, "Compaction of 2^10 to 2^32 items"},
    {"wide-patterns", "wide", wide_patterns, "Clustered, periodic and half sparse, 2^28 items"},
    {"wide-slices", "wide", wide_slices, "Input, mask and output at unaligned addresses"},
    {"wide-records", "wide", wide_records, "1 GiB of 3- to 64-byte items"},
    {"wide-conditions", "wide", wide_conditions, "4-byte masks, and changes beside CUB's Unique"},
#endif
    {"cpu-sizes", "cpu", cpu_sizes, "One thread, 2^26 items, half kept"},
    {"cpu-fractions", "cpu", cpu_fractions, "One thread, 2^26 items, few or most kept"},
    {"cpu-threads", "cpu", cpu_threads, "Two threads to all cores, 2^26 items, half kept"},
    {"cpu-repeat", "cpu", cpu_repeat, "One thread, repeat of 2^22 items"},
    {"cpu-moves", "cpu", cpu_moves, "One thread, moves of 128 MiB"},
};

void print_help() {
  std::puts(R"(Usage: gpuemit_bench [GROUP...] [OPTION...]

Times gpuemit beside its peers, and checks that their results agree. Times are medians. The share is
the time that a case's least traffic takes at the device's copy rate, over the time measured.

  --case TEXT   only cases whose name contains TEXT, such as /4B/0.5; may be repeated
  --repeats N   timed runs of each case (11)
  --shrink N    divide the large item counts by 2^N (0)
  --no-peers    check results against the peers, but do not time them
  --csv FILE    also write a line for each case and peer to FILE
  --help        print this text

Exit status: 0 if all agree, 1 if one differs or fails, 2 for bad arguments, 77 if a GPU group was
named and there is no GPU.

Groups ("gpu", "wide" and "cpu" name families; the default is "cpu", and "gpu" if there is one):)");
  for (const Group& group : kGroups) std::printf("  %-15s %s\n", group.name, group.title);
}

int parse_number(const std::string& option, std::string_view text, int least, int most) {
  int number = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), number);
  if (parsed.ec != std::errc{} || parsed.ptr != text.end() || number < least || number > most) {
    throw std::invalid_argument(option + " takes a number from " + std::to_string(least) + " to " +
                                std::to_string(most));
  }
  return number;
}

bool is_named(const Group& group, const std::string& name) {
  return name == group.name || name == group.family;
}

// Gives nothing for --help.
std::optional<Options> parse(std::span<char*> arguments) {
  Options options;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string argument = arguments[i];
    const auto value = [&] {
      if (++i == arguments.size()) throw std::invalid_argument(argument + " needs a value");
      return arguments[i];
    };
    const auto named = [&](const Group& group) { return is_named(group, argument); };
    if (argument == "--help") return std::nullopt;
    if (argument == "--case") {
      options.filters.emplace_back(value());
    } else if (argument == "--repeats") {
      options.repeats = parse_number(argument, value(), 1, 10000);
    } else if (argument == "--shrink") {
      options.shrink = parse_number(argument, value(), 0, 20);
    } else if (argument == "--no-peers") {
      options.time_peers = false;
    } else if (argument == "--csv") {
      options.csv = value();
    } else if (std::ranges::any_of(kGroups, named)) {
      options.groups.push_back(argument);
    } else {
      throw std::invalid_argument("this build has no group or option " + argument);
    }
  }
  return options;
}

std::vector<Group> choose_groups(const Options& options, bool has_gpu) {
  std::vector<Group> chosen;
  for (const Group& group : kGroups) {
    const auto named = [&](const std::string& name) { return is_named(group, name); };
    const bool usual = group.family == "cpu" || (has_gpu && group.family == "gpu");
    const bool by_default = options.groups.empty() && usual;
    if (by_default || std::ranges::any_of(options.groups, named)) chosen.push_back(group);
  }
  return chosen;
}

// LD_LIBRARY_PATH can swap the library, so a run says which one it measured.
void print_library() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&gpuemit_version), &library);
  std::printf("library: %s\n", library.dli_fname);
}

ExitStatus run(const Options& options) {
  int32_t gpus = 0;
  check(gpuemit_cuda_device_count(&gpus));
  const std::vector<Group> groups = choose_groups(options, gpus > 0);
  const bool needs_gpu =
      std::ranges::any_of(groups, [](const Group& group) { return group.family != "cpu"; });
  if (needs_gpu && gpus == 0) {
    std::fputs("gpuemit_bench: there is no usable GPU\n", stderr);
    return kNoGpu;
  }

  Harness harness(options);
  print_library();
#ifdef GPUEMIT_BENCH_CUDA
  if (needs_gpu) print_gpu();
#endif
  if (options.shrink > 0) std::printf("item counts are divided by 2^%d\n", options.shrink);
  for (const Group& group : groups) harness.run_group(group.name, group.title, group.cases);
  if (harness.cases_run() == 0) throw std::invalid_argument("no case matches");
  std::printf("\n%d cases, %d failed\n", harness.cases_run(), harness.failures());
  return harness.failures() == 0 ? kAgreed : kFailed;
}

}  // namespace
}  // namespace gpuemit::bench

int main(int argc, char** argv) {
  namespace bench = gpuemit::bench;
  try {
    const auto options = bench::parse({argv, static_cast<size_t>(argc)});
    if (options) return bench::run(*options);
    bench::print_help();
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "gpuemit_bench: %s; see --help\n", error.what());
    return bench::kMisused;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpuemit_bench: %s\n", error.what());
    return bench::kFailed;
  }
}
