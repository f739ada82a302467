// Tells which methods the GPU contexts that open after it have chosen.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <set>
#include <string>

namespace gpuemit::test {

class MethodLog {
 public:
  MethodLog() { setenv(kVariable, path_.c_str(), 1); }
  MethodLog(const MethodLog&) = delete;
  MethodLog& operator=(const MethodLog&) = delete;
  ~MethodLog() {
    unsetenv(kVariable);
    close(file_);
  }

  [[nodiscard]] std::set<std::string> methods() const {
    std::set<std::string> names;
    std::ifstream lines(path_);
    for (std::string name; lines >> name;) names.insert(name);
    return names;
  }

 private:
  static constexpr const char* kVariable = "GPUEMIT_TEST_METHOD_LOG";

  int file_ = memfd_create("methods", MFD_CLOEXEC);
  std::string path_ = "/proc/self/fd/" + std::to_string(file_);
};

}  // namespace gpuemit::test
