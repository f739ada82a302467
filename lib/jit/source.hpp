// Wraps a kernel's text in what makes it a program for one kind of device.
#pragma once

#include <string>
#include <vector>

#include "core/generator/program.hpp"
#include "gpuemit/detail/generator_plan.hpp"
#include "jit/embedded.hpp"

namespace gpuemit::jit {

constexpr const char* kMainFile = "kernel";
constexpr const char* kEntry = "gpuemit_entry";

// The user's texts are files of their own, so that messages have their own line numbers.
struct Source {
  // All that `main` may include.
  [[nodiscard]] std::vector<File> headers() const;

  std::string main;
  std::string definitions;
  std::string body;
  std::string count{};
  size_t inputs = 0;  // Arrays and scalars.
  // For a GPU, another `main` with just one copy of the body. See sample.hpp.
  std::string sample{};
};

Source source_for_cpu(const core::KernelText& kernel);
Source source_for_gpu(const core::KernelText& kernel);

// A compiler's messages, less their long traces through the library's own templates.
std::string without_wrapping(std::string_view log);

// How the GPU's kernel is launched.
struct Blocks {
  detail::Schedule schedule;
  int threads;
  detail::BlockNeeds needs;
};

Blocks blocks_for_gpu(const core::KernelText& kernel);

}  // namespace gpuemit::jit
