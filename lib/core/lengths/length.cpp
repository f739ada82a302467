#include "core/lengths/length.hpp"

#include "core/context.hpp"

namespace gpuemit::core {

Length::Length(Backend& device, int64_t length, int64_t most)
    : backend(device),
      state(device.create_state()),
      capacity(most),
      bound(length),
      required(length) {}

Length::~Length() {
  const Standing standing = host_knows_length ? Standing::kKnown : Standing::kUnknown;
  backend.retire_state(state, is_exposed() ? Standing::kExposed : standing);
  if (shared != nullptr) backend.retire_state(shared, Standing::kKnown);
}

BufferArg Length::arg(Role role, Argument argument) const {
  const int64_t known = host_knows_length ? bound : kLengthOnDevice;
  return {state, capacity, capacity, known, role, argument, 0, false, role != Role::kReplace, 0};
}

void Length::learn(const BufferStatus& status) {
  if (is_exposed()) return;
  host_knows_length = true;
  bound = status.length;
  required = status.required;
  link.leave();
  if (view != nullptr) view->set_suspect(false);
}

void Length::forget(Context& context) {
  host_knows_length = false;
  link.join(context.may_have_faults);
  if (view != nullptr) view->set_suspect(true);
}

void Length::give_fault(Context& context, const BufferStatus& status) {
  const BufferState value{static_cast<uint64_t>(status.length),
                          static_cast<uint64_t>(status.required), status.fault, 0, generation};
  backend.publish(state, &value, sizeof value);
  forget(context);
}

void Length::expose(Context& context) {
  if (is_exposed()) return;
  const uint32_t first = ++context.exposures << 16 | 1;
  if (host_knows_length) {
    const BufferState value{static_cast<uint64_t>(bound), static_cast<uint64_t>(required), 0, 0,
                            first};
    backend.publish(state, &value, sizeof value);
  } else {
    backend.publish(&state->generation, &first, sizeof first);
  }
  generation = first;
  bound = capacity;
  forget(context);
}

uint16_t Length::join_graph(Context& context) {
  expose(context);
  backend.hold_for_replays(shared_from_this());
  return static_cast<uint16_t>(generation);
}

void Length::note_move() {
  if (!is_exposed()) return;
  generation = (generation & 0xffff0000) | ((generation & 0xffff) % 0xffff + 1);
  backend.publish(&state->generation, &generation, sizeof generation);
}

}  // namespace gpuemit::core
