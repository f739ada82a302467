// The process-wide table that says which context owns a handle.
#pragma once

#include <cstdint>
#include <memory>

namespace gpuemit::core {

class Context;

// Never 0, never reused, and never a small number or a likely address.
using Id = uint64_t;

Id issue_handle(std::shared_ptr<Context> owner);
void revoke_handle(Id id) noexcept;
// Null unless the handle is live.
std::shared_ptr<Context> owner_of(Id id);

inline Id id_of(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

template <class Handle>
Handle handle_of(Id id) {
  return reinterpret_cast<Handle>(id);  // NOLINT(performance-no-int-to-ptr): never dereferenced.
}

}  // namespace gpuemit::core
