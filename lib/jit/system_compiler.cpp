// Kernels for the CPU, by the system's C++ compiler.
#include <fcntl.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "core/error.hpp"
#include "jit/compiler.hpp"
#include "jit/files.hpp"
#include "jit/variables.hpp"

namespace gpuemit::jit {
namespace {

using core::text;

// clang-format off
constexpr std::array kOptions{
    "-std=c++20", "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-exceptions",
    "-fno-math-errno", "-ffp-contract=off", "-fwrapv",
    // Otherwise a short loop's speed varies by a fifth with the place that it happens to get.
    "-falign-loops=64", "-falign-jumps=32",
    "-w", "-Wno-narrowing",  // Braces convert as they do in C.
    "-fmax-errors=20",       // Clang ignores it, and has the same limit.
    "-Wl,-z,defs",           // A function with no definition is the compiler's error.
    "-x", "c++"};
// clang-format on

[[noreturn]] void fail_to_use(const std::string& program, const std::string& cause) {
  throw core::Error(
      GPUEMIT_UNAVAILABLE,
      text("kernel: the CPU needs a C++20 compiler (GCC 10, Clang 10 or later), and \"", program,
           "\" ", cause, ". Install g++ or clang++, or set GPUEMIT_CXX to the path of one"));
}

// The child has none of the host's blocked or ignored signals, and none of its input or output.
pid_t start(std::vector<std::string> arguments, const std::string& log) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    fail_to_use(arguments[0], "cannot be started: " + std::generic_category().message(error));
  }
  return child;
}

struct Finished {
  bool failed;
  std::string log;
};

// A host that ignores SIGCHLD, or reaps every child, takes the exit status. The wait still lasts
// until the child has ended, and then only its files tell how.
Finished run(std::vector<std::string> arguments, const WorkFolder& folder) {
  const pid_t child = start(std::move(arguments), folder.path("log"));
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return {status != 0, folder.read("log").value_or("")};
}

std::string without(std::string_view whole, const std::string& part) {
  std::string rest;
  for (size_t at = 0; (at = whole.find(part)) != std::string_view::npos;) {
    rest += whole.substr(0, at);
    whole.remove_prefix(at + part.size());
  }
  return rest += whole;
}

Finished run_compiler(const std::string& program, const WorkFolder& folder) {
  std::vector<std::string> arguments{program};
  arguments.insert(arguments.end(), kOptions.begin(), kOptions.end());
  arguments.insert(arguments.end(), {"-iquote", folder.path(""), folder.path(kMainFile), "-o",
                                     folder.path("binary")});
  return run(std::move(arguments), folder);
}

void require_new_enough(const std::string& program, const std::string& version) {
  const WorkFolder folder;
  folder.write(kMainFile, "template <class T> concept any = true;\nvoid take(any auto) {}\n");
  if (const Finished finished = run_compiler(program, folder); !folder.read("binary")) {
    fail_to_use(program, text("is ", version.substr(0, version.find('\n')),
                              ", which says: ", finished.log.substr(0, finished.log.find('\n'))));
  }
}

std::string compile(const std::string& program, const std::string& version, const Source& source) {
  const WorkFolder folder;
  folder.write(kMainFile, source.main);
  for (const File& file : source.headers()) folder.write(file.name, file.text);
  const Finished finished = run_compiler(program, folder);
  std::optional<std::string> binary = folder.read("binary");
  if (finished.failed || !binary) {
    require_new_enough(program, version);
    throw core::Error(GPUEMIT_COMPILE_ERROR,
                      text("kernel: ", program, " cannot compile it:\n",
                           without_wrapping(without(finished.log, folder.path("")))));
  }
  refuse_variables_in_elf(*binary);
  return std::move(*binary);
}

}  // namespace

Compiler system_compiler() {
  const char* chosen = secure_getenv("GPUEMIT_CXX");
  const std::string program = chosen != nullptr && *chosen != '\0' ? chosen : "c++";
  const Finished version = run({program, "--version"}, WorkFolder());
  if (version.failed || version.log.empty()) fail_to_use(program, "does not tell its version");
  utsname system{};
  uname(&system);
  std::string identity = text(program, "\n", version.log, system.machine);
  for (const char* option : kOptions) identity += text(" ", option);
  return {identity, [program, version](const Source& source) {
            return compile(program, version.log, source);
          }};
}

}  // namespace gpuemit::jit
