// A buffer's length and capacity, which its fields share, and what the host knows of them.
#pragma once

#include <memory>

#include "core/backend.hpp"
#include "core/intrusive_list.hpp"
#include "core/lengths/views.hpp"

namespace gpuemit::core {

class Context;

struct Length : std::enable_shared_from_this<Length> {
  Length(Backend& device, int64_t length, int64_t most);
  Length(const Length&) = delete;
  Length& operator=(const Length&) = delete;
  ~Length();

  // Its part in a call.
  [[nodiscard]] BufferArg arg(Role role, Argument argument = Argument::kBuffer) const;

  // A wait has found this status, and cleared any fault.
  void learn(const BufferStatus& status);
  // Work that nothing has waited for writes the state.
  void forget(Context& context);
  // Has a fault wait there. No work may be pending.
  void give_fault(Context& context, const BufferStatus& status);
  // From now on, work that the library does not see may change the length.
  void expose(Context& context);
  // Exposes it to the graph that is being captured. Returns BufferArg::generation.
  uint16_t join_graph(Context& context);
  // Has graphs and appenders find that the items have moved. No work may be pending.
  void note_move();

  [[nodiscard]] bool is_exposed() const { return generation != 0; }

  Backend& backend;
  BufferState* state;
  BufferState* shared = nullptr;  // Its counter is what the program's kernels read, once they do.
  int64_t capacity;
  int64_t bound;     // The length is no more than this.
  int64_t required;  // Good only while host_knows_length.
  // The length is `bound` and there is no fault, so calls need not read `state`.
  bool host_knows_length = true;
  // 0 until it is exposed. The high half tells buffers apart, and the low half counts moves from 1.
  uint32_t generation = 0;
  IntrusiveList<Length> link{this};  // In its context's may_have_faults.
  std::unique_ptr<View> view;        // Once its memory has a slice.
  std::shared_ptr<OpenedSink> sink;  // While the caller's kernel fills it.
};

}  // namespace gpuemit::core
