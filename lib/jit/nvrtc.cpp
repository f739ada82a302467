// Kernels for a GPU, by NVRTC. It is loaded on first use, so that all else works without it.
#include <dlfcn.h>
#include <nvrtc.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cfenv>
#include <csignal>

#include <filesystem>
#include <memory>
#include <mutex>
#include <vector>

#include "core/error.hpp"
#include "gpuemit/detail/abi/generator_params.hpp"
#include "jit/compiler.hpp"
#include "jit/files.hpp"
#include "jit/nvrtc_search.hpp"
#include "jit/prelude/arguments.hpp"
#include "jit/sample.hpp"
#include "jit/variables.hpp"

namespace gpuemit::jit {
namespace {

using core::text;

// The host's threads may have as little as 1 MiB, which a long body overflows.
constexpr size_t kStackBytes = size_t{256} << 20;

// It is never unloaded.
struct Library {
  explicit Library(void* opened) : handle(opened) {}

  void* find(const char* name) const {
    void* function = dlsym(handle, name);
    if (function == nullptr)
      throw core::Error(GPUEMIT_UNAVAILABLE, text("kernel: NVRTC has no ", name));
    return function;
  }

  void* handle;
#define GPUEMIT_FUNCTION(name) \
  decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))  // NOLINT
  GPUEMIT_FUNCTION(nvrtcCompileProgram);
  GPUEMIT_FUNCTION(nvrtcCreateProgram);
  GPUEMIT_FUNCTION(nvrtcDestroyProgram);
  GPUEMIT_FUNCTION(nvrtcGetCUBIN);
  GPUEMIT_FUNCTION(nvrtcGetCUBINSize);
  GPUEMIT_FUNCTION(nvrtcGetErrorString);
  GPUEMIT_FUNCTION(nvrtcGetNumSupportedArchs);
  GPUEMIT_FUNCTION(nvrtcGetPTX);
  GPUEMIT_FUNCTION(nvrtcGetPTXSize);
  GPUEMIT_FUNCTION(nvrtcGetProgramLog);
  GPUEMIT_FUNCTION(nvrtcGetProgramLogSize);
  GPUEMIT_FUNCTION(nvrtcGetSupportedArchs);
  GPUEMIT_FUNCTION(nvrtcVersion);
#undef GPUEMIT_FUNCTION
};

void check(const Library& library, nvrtcResult result) {
  if (result == NVRTC_SUCCESS) return;
  throw core::Error(
      result == NVRTC_ERROR_OUT_OF_MEMORY ? GPUEMIT_OUT_OF_MEMORY : GPUEMIT_UNAVAILABLE,
      text("kernel: NVRTC failed: ", library.nvrtcGetErrorString(result)));
}

// NVRTC does not tell its patch level, so the size of its file stands in for that.
std::string version_of(const Library& library, int major, int minor) {
  Dl_info found{};
  dladdr(reinterpret_cast<void*>(library.nvrtcVersion), &found);
  std::error_code ignored;
  return text("NVRTC ", major, ".", minor, " ",
              std::filesystem::file_size(found.dli_fname, ignored));
}

// The newest architecture that NVRTC knows and the GPU can run.
int architecture_for(const Library& library, int capability) {
  int count = 0;
  check(library, library.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(library, library.nvrtcGetSupportedArchs(known.data()));
  const auto newer = std::ranges::upper_bound(known, capability);
  if (newer == known.begin()) {
    throw core::Error(GPUEMIT_UNAVAILABLE,
                      text("kernel: this NVRTC is too new for compute capability ", capability / 10,
                           ".", capability % 10));
  }
  return *std::prev(newer);
}

template <class Work>
void run_on_large_stack(Work work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const auto start = [](void* argument) -> void* {
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, start, &work);
  pthread_attr_destroy(&attributes);
  errno = error;
  if (error != 0) fail_with_errno("start a thread for NVRTC");
  pthread_join(thread, nullptr);
}

// NVRTC handles some signals while it compiles, and puts the host's handlers back without their
// flags. Compiles take turns, so that none saves another's handlers as the host's.
class HostSignals {
 public:
  HostSignals() {
    for (int signal = 1; signal < kSignals; ++signal)
      sigaction(signal, nullptr, &saved_.at(signal));
  }
  HostSignals(const HostSignals&) = delete;
  HostSignals& operator=(const HostSignals&) = delete;

  // A handler that the host has changed meanwhile stays.
  ~HostSignals() {
    for (int signal = 1; signal < kSignals; ++signal) {
      const struct sigaction& saved = saved_[signal];
      struct sigaction now {};
      sigaction(signal, nullptr, &now);
      if (now.sa_handler == saved.sa_handler && now.sa_flags != saved.sa_flags) {
        sigaction(signal, &saved, nullptr);
      }
    }
  }

 private:
  static constexpr int kSignals = 32;
  static inline std::mutex turns_;

  std::lock_guard<std::mutex> turn_{turns_};
  std::array<struct sigaction, kSignals> saved_{};
};

struct Settings {
  Library library;
  int architecture;
  bool is_ptx;  // For a GPU newer than NVRTC, whose driver then does the rest.
  std::vector<std::string> options;
  bool takes_long_parameters;
};

std::string compile_file(const Settings& settings, const Source& source, const std::string& main,
                         bool to_ptx, const std::vector<std::string>& macros) {
  const Library& library = settings.library;
  std::vector<const char*> names{"float.h",  "math.h",   "stdbool.h", "stddef.h",
                                 "stdint.h", "stdlib.h", "string.h"};
  std::vector<const char*> texts(names.size(), "");  // The prelude has what these would.
  for (const File& file : source.headers()) {
    names.push_back(file.name);
    texts.push_back(file.text);
  }
  const std::string target =
      text("--gpu-architecture=", to_ptx ? "compute_" : "sm_", settings.architecture);
  std::vector<const char*> options{target.c_str()};
  for (const std::string& macro : macros) options.push_back(macro.c_str());
  for (const std::string& option : settings.options) options.push_back(option.c_str());

  const HostSignals signals;
  nvrtcProgram program = nullptr;
  check(library,
        library.nvrtcCreateProgram(&program, main.c_str(), kMainFile,
                                   static_cast<int>(names.size()), texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(library.nvrtcDestroyProgram)> owner(
      &program, library.nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    size_t size = 0;
    check(library, get_size(program, &size));
    std::string bytes(size, '\0');
    check(library, get(program, bytes.data()));
    return bytes;
  };

  nvrtcResult result = NVRTC_SUCCESS;
  run_on_large_stack([&] {
    std::fesetenv(FE_DFL_ENV);  // Constants must not be folded in the host's mode.
    result = library.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  });
  if (result != NVRTC_SUCCESS) {
    throw core::Error(
        result == NVRTC_ERROR_COMPILATION ? GPUEMIT_COMPILE_ERROR : GPUEMIT_UNAVAILABLE,
        text("kernel: NVRTC cannot compile it:\n",
             without_wrapping(fetch(library.nvrtcGetProgramLogSize, library.nvrtcGetProgramLog))));
  }
  const std::string ptx = fetch(library.nvrtcGetPTXSize, library.nvrtcGetPTX);
  refuse_variables_in_ptx(ptx);
  return to_ptx ? ptx : fetch(library.nvrtcGetCUBINSize, library.nvrtcGetCUBIN);
}

std::string compile(const Settings& settings, const Source& source) {
  constexpr size_t kFewInputs = (4096 - sizeof(detail::GeneratorParams)) / sizeof(Input);
  if (source.inputs > kFewInputs && !settings.takes_long_parameters) {
    throw core::Error(GPUEMIT_UNAVAILABLE, text("kernel: has ", source.inputs,
                                                " arrays and scalars, and NVRTC 12.0 takes ",
                                                kFewInputs, ". Install NVRTC 12.1 or later"));
  }
  const std::string sample =
      compile_file(settings, source, source.sample, true, macros_for_sample());
  return compile_file(settings, source, source.main, settings.is_ptx, macros_from_sample(sample));
}

}  // namespace

Compiler nvrtc(int capability, int driver_major) {
  // CUDA 13 has dropped compute capability 7.0.
  const Library library(open_nvrtc(driver_major >= 13 && capability >= 75));
  int major = 0;
  int minor = 0;
  check(library, library.nvrtcVersion(&major, &minor));
  const int architecture = architecture_for(library, capability);
  Settings settings{library,
                    architecture,
                    architecture != capability,
                    {"--std=c++20", "--device-as-default-execution-space", "--fmad=false",
                     "--device-int128", "--no-source-include", "--disable-warnings"},
                    std::pair(major, minor) >= std::pair(12, 1)};
  if (std::pair(major, minor) >= std::pair(12, 4)) settings.options.emplace_back("--minimal");
  if (std::pair(major, minor) >= std::pair(12, 9)) settings.options.emplace_back("--no-cache");
  std::string identity =
      text(version_of(library, major, minor), settings.is_ptx ? " compute_" : " sm_", architecture);
  for (const std::string& option : settings.options) identity += " " + option;
  return {identity, [settings](const Source& source) { return compile(settings, source); }};
}

}  // namespace gpuemit::jit
