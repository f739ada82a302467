// Whole files, and a folder to work in.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gpuemit::jit {

// Closes its file, unless it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }
  // Each fails if the file could not be opened, and then leaves errno as it was.
  [[nodiscard]] std::optional<std::string> read_all() const;
  [[nodiscard]] bool write_all(std::string_view bytes) const;

 private:
  int number_;
};

// Throws GPUEMIT_UNAVAILABLE with errno's words. `doing` completes "cannot ...".
[[noreturn]] void fail_with_errno(const std::string& doing);

// A new folder for this user alone, removed with all that is in it.
class WorkFolder {
 public:
  WorkFolder();
  WorkFolder(const WorkFolder&) = delete;
  WorkFolder& operator=(const WorkFolder&) = delete;
  ~WorkFolder();

  [[nodiscard]] std::string path(std::string_view name) const { return path_ / name; }
  void write(std::string_view name, std::string_view bytes) const;
  [[nodiscard]] std::optional<std::string> read(std::string_view name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace gpuemit::jit
