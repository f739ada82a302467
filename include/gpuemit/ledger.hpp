// The rules for lengths and faults. Every call on every device opens and closes its buffers'
// accounts with this code, so all of them report the same things at the same points.
//
// Users' binaries inline these layouts and values: add to them, and never change them.
#pragma once

#include "gpuemit/config.hpp"

namespace gpuemit {
inline namespace v1 {
namespace detail {

enum class Argument : uint8_t {
  kBuffer,
  kCondition,
  kInput,
  kInputs,
  kOutput,
  kOutputs,
  kKept,
  kRejected,
  kSource,
  kDestination,
  kCounts,
  kOffsets,
  kOwners,
  kRanks,
  kSlots,
  kStarts,
  kEnds,
  kIndices,
};

enum class Cause : uint8_t {
  kOverflow = 1,
  kUnequalLengths,
  kDoesNotFitType,
  kNegative,
  kTooFewItems,
  kOutOfRange,
  kSumTooLarge,
  kPastMostPerItem,
  kOutOfBounds,  // In a run-time kernel. In place of an argument it has the array's account.
  kPartOfARow,
  kWrongNumberOfSlots,
};

// What went wrong, and with which argument; 0 is nothing.
using Flaw = uint32_t;
// A flaw, under the stamp of the call that found it; 0 is nothing. Earlier calls stamp lower.
using Fault = uint64_t;
constexpr int kFlawBits = 16;

GPUEMIT_ANYWHERE constexpr Flaw flaw_of(Argument argument, Cause cause) {
  return static_cast<Flaw>(argument) << 8 | static_cast<Flaw>(cause);
}

GPUEMIT_ANYWHERE constexpr Fault earlier(Fault left, Fault right) {
  return lesser(left - 1, right - 1) + 1;
}

// The part of a buffer that lives on the device.
struct BufferState {
  uint64_t counter;  // The length, except that appenders run it past the capacity.
  uint64_t required;
  Fault fault;
};

enum class Role : uint8_t {
  kRead,
  kReplace,
  kAppend,
  kInPlace,  // Replaced, but as it was after a fault.
  kUpdate,   // Keeps its length.
};

constexpr int64_t kLengthOnDevice = -1;

// One buffer's part in one call.
struct Account {
  BufferState* state;
  int64_t capacity;
  int64_t holds;         // The most items left in it when replaced: the least of its columns'.
  int64_t known_length;  // Unless kLengthOnDevice, `state` is out of date and has no fault.
  Role role;
  Argument argument;
  uint8_t total;      // Which of the call's totals it receives.
  bool side_by_side;  // As long as every other such account.
  bool heeded;        // A fault that it carries stops the work.
};

struct Snapshot {
  int64_t length;
  int64_t required;
  Fault fault;
};

GPUEMIT_ANYWHERE int64_t length_of(const Account& account) {
  if (account.known_length != kLengthOnDevice) return account.known_length;
  return static_cast<int64_t>(
      lesser(account.state->counter, static_cast<uint64_t>(account.capacity)));
}

// The item at which an output's new items begin.
GPUEMIT_ANYWHERE int64_t start_of(const Account& account) {
  return account.role == Role::kAppend ? length_of(account) : 0;
}

GPUEMIT_ANYWHERE Snapshot snapshot_of(const Account& account) {
  const int64_t length = length_of(account);
  if (account.known_length != kLengthOnDevice) return {length, length, 0};
  const BufferState& state = *account.state;
  return {length, static_cast<int64_t>(greater(state.counter, state.required)), state.fault};
}

// The threads that share the accounts between them. On a GPU it is a warp.
struct OneThread {
  static constexpr int kSize = 1;
  GPUEMIT_ANYWHERE static int rank() { return 0; }
  GPUEMIT_ANYWHERE static Fault earliest(Fault fault) { return fault; }
  GPUEMIT_ANYWHERE static void sync() {}
};

struct Opening {
  int64_t items;  // The length of the side-by-side accounts; 0 after a fault.
  Fault fault;    // If set, the call must do no work.
};

// Side-by-side accounts come first, so that the first one gives their length.
template <class Team, class Accounts>
GPUEMIT_ANYWHERE Opening open_accounts(const Accounts& accounts, Fault stamp) {
  const int size = static_cast<int>(accounts.size());
  const int64_t items = size > 0 && accounts[0].side_by_side ? length_of(accounts[0]) : 0;
  Fault carried = 0;
  Fault unequal = 0;
  for (int i = Team::rank(); i < size; i += Team::kSize) {
    const Account& account = accounts[i];
    if (!account.heeded) continue;
    const Snapshot now = snapshot_of(account);
    carried = earlier(carried, now.fault);
    if (account.side_by_side && now.length != items) {
      unequal = earlier(unequal, stamp | flaw_of(account.argument, Cause::kUnequalLengths));
    }
  }
  carried = Team::earliest(carried);
  const Fault fault = carried != 0 ? carried : Team::earliest(unequal);
  return {fault == 0 ? items : 0, fault};
}

GPUEMIT_ANYWHERE void close_output(const Account& account, int64_t total, bool worked,
                                   Fault fault) {
  Snapshot now = snapshot_of(account);
  if (account.role == Role::kUpdate) {
    // Only a fault is recorded.
  } else if (!worked) {
    if (account.role == Role::kReplace) now.length = now.required = 0;
  } else if (account.role == Role::kAppend) {
    now.required = now.length + total;
    if (fault == 0) now.length = now.required;
  } else {
    now.required = total;
    now.length = lesser(total, account.holds);
  }
  *account.state = {static_cast<uint64_t>(now.length), static_cast<uint64_t>(now.required),
                    now.fault != 0 ? now.fault : fault};
}

// Gives each output its length and any fault. It runs after the work's last look at an account.
// `fault` is the opening's, or one that the work found. A waiting call passes a `report`, which
// gets the count in its first length and then each account's snapshot; their faults are cleared.
template <class Team, class Accounts>
GPUEMIT_ANYWHERE void close_accounts(const Accounts& accounts, Fault stamp, Fault fault,
                                     const int64_t* totals, Snapshot* report) {
  const int size = static_cast<int>(accounts.size());
  const bool worked = fault == 0;
  for (int i = Team::rank(); worked && i < size; i += Team::kSize) {
    const Account& account = accounts[i];
    if (account.role == Role::kRead || account.role == Role::kUpdate) continue;
    if (totals[account.total] > account.capacity - start_of(account)) {
      fault = earlier(fault, stamp | flaw_of(account.argument, Cause::kOverflow));
    }
  }
  fault = Team::earliest(fault);
  for (int i = Team::rank(); i < size; i += Team::kSize) {
    const Account& account = accounts[i];
    if (account.role != Role::kRead) close_output(account, totals[account.total], worked, fault);
  }
  if (report == nullptr) return;

  Team::sync();
  if (Team::rank() == 0) report[0] = {worked ? totals[0] : 0, 0, fault};
  for (int i = Team::rank(); i < size; i += Team::kSize) {
    Account account = accounts[i];
    if (account.role != Role::kRead) account.known_length = kLengthOnDevice;
    report[i + 1] = snapshot_of(account);
  }
  Team::sync();
  for (int i = Team::rank(); i < size; i += Team::kSize) accounts[i].state->fault = 0;
}

}  // namespace detail
}  // namespace v1
}  // namespace gpuemit
