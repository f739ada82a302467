// Run-time kernels: their text, what is bound to them, and the checks of a run.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/call.hpp"
#include "core/generator/program.hpp"

namespace gpuemit::core {

class Kernel final : public Object {
 public:
  static constexpr const char* kKind = "kernel";

  Kernel(const char* definitions, const char* body);

  void set_count(const char* count);
  void bind_array(const char* name, const Buffer& buffer, int32_t flags);
  void bind_output(const char* name, const Buffer& buffer, int64_t most_per_item, int32_t flags);
  void bind_offsets(const char* output_name, int64_t base, const Buffer* offsets);
  void bind_scalar(const char* name, gpuemit_type type, const void* value, int64_t value_bytes);

  void compile(Context& context, int32_t flags, bool for_host = false);
  // Unless it is null, the length of `over` replaces `items`.
  void run(Context& context, Buffer* over, int64_t items, int32_t flags, int64_t* count);

 private:
  // What can change with no new compile. Buffers are ids, since they may end before the kernel.
  struct Value {
    Id buffer = 0;
    uint64_t scalar = 0;
    FaultCode out_of_bounds = 0;
    int32_t flags = 0;
    Id offsets = 0;
    int64_t base = 0;
  };

  Value& declare(Declaration declaration);
  // Its first array that the body may write, if there is one.
  [[nodiscard]] const Declaration* writable_array() const;
  void require_exactly_once() const;
  [[nodiscard]] Label label_of(size_t position, Argument argument) const;
  void add_arrays(Context& context, Call& call, BoundAs bound_as);
  void add_outputs(Context& context, Call& call, Generation& generation, int32_t flags) const;

  KernelText text_;
  std::vector<Value> values_;  // One for each declaration.
  std::vector<KernelInput> inputs_;
  // For the context's device, and for its host. Null until compiled for the present declarations.
  std::array<std::shared_ptr<Program>, 2> programs_;
};

}  // namespace gpuemit::core
