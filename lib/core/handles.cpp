#include "core/handles.hpp"

#include <unordered_map>

#include "core/fork_safe_lock.hpp"

namespace gpuemit::core {
namespace {

struct Table {
  std::unordered_map<Id, std::shared_ptr<Context>> owners;
  Id issued = 0;
};

// Never destroyed: exit handlers and finalisers may still be using their handles.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

// An odd multiplier scatters the ids, so that a damaged handle is not its neighbour's.
Id scattered(Id serial) { return (serial * 0x9e3779b97f4a7c15) >> 2 | Id{1} << 62; }

}  // namespace

Id issue_handle(std::shared_ptr<Context> owner) {
  Table& all = table();
  const ForkSafeLock<Table> lock;
  const Id id = scattered(all.issued += 4);
  all.owners.emplace(id, std::move(owner));
  return id;
}

void revoke_handle(Id id) noexcept {
  Table& all = table();
  const ForkSafeLock<Table> lock;
  all.owners.erase(id);
}

std::shared_ptr<Context> owner_of(Id id) {
  Table& all = table();
  const ForkSafeLock<Table> lock;
  const auto found = all.owners.find(id);
  return found == all.owners.end() ? nullptr : found->second;
}

}  // namespace gpuemit::core
