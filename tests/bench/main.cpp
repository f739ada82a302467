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

void print_help() {
  std::puts(R"(Usage: gpuemit_bench [GROUP...] [OPTION...]

Times gpuemit beside its peers, and checks that their results agree. Times are medians. The share is
the time that a case's least traffic takes at the device's copy rate, over the time measured.
A speed-up is over the quickest peer, unless it names one. A row ends with the methods that
the GPU's dispatcher chose for it.

  --case TEXT   only cases whose name contains TEXT, such as /4B/0.5; may be repeated
  --repeats N   timed runs of each case (11)
  --shrink N    divide the large item counts by 2^N (0)
  --seed N      what the group "random" draws its cases from (1)
  --no-peers    check results against the peers, but do not time them
  --csv FILE    also write a line for each case and peer to FILE
  --help        print this text

Exit status: 0 if all agree, 1 if one differs or fails, 2 for bad arguments, 77 if a GPU group was
named and there is no GPU.

Groups ("gpu", "wide" and "cpu" name families; the default is "cpu", and "gpu" if there is one):)");
  for (const auto& [key, group] : Group::all())
    std::printf("  %-15s %s\n", group.name, group.title);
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
    const auto named = [&](const auto& entry) { return is_named(entry.second, argument); };
    if (argument == "--help") return std::nullopt;
    if (argument == "--case") {
      options.filters.emplace_back(value());
    } else if (argument == "--repeats") {
      options.repeats = parse_number(argument, value(), 1, 10000);
    } else if (argument == "--shrink") {
      options.shrink = parse_number(argument, value(), 0, 20);
    } else if (argument == "--seed") {
      options.seed = parse_number(argument, value(), 0, UINT16_MAX);
    } else if (argument == "--no-peers") {
      options.time_peers = false;
    } else if (argument == "--csv") {
      options.csv = value();
    } else if (std::ranges::any_of(Group::all(), named)) {
      options.groups.push_back(argument);
    } else {
      throw std::invalid_argument("this build has no group or option " + argument);
    }
  }
  return options;
}

std::vector<Group> choose_groups(const Options& options, bool has_gpu) {
  std::vector<Group> chosen;
  for (const auto& entry : Group::all()) {
    const Group& group = entry.second;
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
