// A run-time kernel as a back end sees it: text to compile, and then a program to run.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/generator/generation.hpp"
#include "gpuemit/detail/generator_plan.hpp"

namespace gpuemit::core {

constexpr int32_t kMaxKernelInputs = 128;  // Arrays and scalars.

enum class BoundAs : uint8_t { kScalar, kArray, kWritableArray, kOutput };

// All that the compiler knows of a bound name.
struct Declaration {
  bool operator==(const Declaration&) const = default;

  [[nodiscard]] int64_t item_bytes() const { return scalar_of(type).bytes * width; }

  std::string name;
  BoundAs bound_as;
  gpuemit_type type;
  int64_t width = 1;
  int64_t most_per_item = 0;  // For an output; 0 is no bound.
  bool may_have_offsets = false;
  int64_t field_stride = 0;  // For a field, the size of its records.
};

struct KernelText {
  // The most that one item emits; or something past kMaxBytesPerItem, if it is or has no bound.
  [[nodiscard]] int64_t output_bytes() const {
    int64_t bytes = 0;
    for (const Declaration& each : declarations) {
      if (each.bound_as != BoundAs::kOutput) continue;
      const int64_t most = each.most_per_item == 0 ? kMaxItems : each.most_per_item;
      bytes += lesser(most, kMaxBytesPerItem + 1) * each.item_bytes();
    }
    return bytes;
  }
  // Whether a GPU can hold an item's outputs while it finds their place. If not, it runs the body
  // once to count and again to write.
  [[nodiscard]] bool holds_outputs() const { return output_bytes() <= kMaxBytesPerItem; }

  std::string definitions;
  std::string body;
  std::vector<Declaration> declarations;
  bool checks_bounds = true;
  std::string count{};  // Unless it is empty, the body runs for each (i, k).
};

// What Backend::compile() makes, for that back end alone.
class Program : public std::enable_shared_from_this<Program> {
 public:
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;
};

// An array, or else a scalar's bytes.
struct KernelInput {
  int32_t operand = kNoOperand;
  uint64_t scalar = 0;
  FaultCode out_of_bounds = 0;
};

// The inputs and the generation's outputs are each in the order of their declarations.
struct KernelRun {
  Program* program;
  std::span<const KernelInput> inputs;
  Generation generation;  // Without its kernel.
};

}  // namespace gpuemit::core
