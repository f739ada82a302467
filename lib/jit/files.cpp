#include "jit/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "core/error.hpp"

namespace gpuemit::jit {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::optional<std::string> Descriptor::read_all() const {
  if (number_ < 0) return std::nullopt;
  std::string bytes;
  std::array<char, 16384> piece{};
  for (;;) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(number_, piece.data(), piece.size()));
    if (size < 0) return std::nullopt;
    if (size == 0) return bytes;
    bytes.append(piece.data(), size);
  }
}

bool Descriptor::write_all(std::string_view bytes) const {
  while (number_ >= 0 && !bytes.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(number_, bytes.data(), bytes.size()));
    if (size < 0) return false;
    bytes.remove_prefix(size);
  }
  return number_ >= 0;
}

void fail_with_errno(const std::string& doing) {
  throw core::Error(GPUEMIT_UNAVAILABLE, core::text("kernel: cannot ", doing, ": ",
                                                    std::generic_category().message(errno)));
}

WorkFolder::WorkFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  errno = error.value();
  std::string name = error ? "" : fs::absolute(parent / "gpuemit-XXXXXX");
  if (error || mkdtemp(name.data()) == nullptr) {
    fail_with_errno("make a temporary folder (TMPDIR says where)");
  }
  path_ = name;
}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void WorkFolder::write(std::string_view name, std::string_view bytes) const {
  const fs::path file = path_ / name;
  std::error_code shows_when_opening;
  fs::create_directories(file.parent_path(), shows_when_opening);
  const Descriptor descriptor(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!descriptor.write_all(bytes)) fail_with_errno("write " + file.string());
}

std::optional<std::string> WorkFolder::read(std::string_view name) const {
  return Descriptor(open(path(name).c_str(), O_RDONLY | O_CLOEXEC)).read_all();
}

}  // namespace gpuemit::jit
