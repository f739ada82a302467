// The rules for lengths and faults. Every call on every device reads and commits its buffers'
// lengths with this code, so all of them report the same things at the same points.
//
// Users' binaries inline these layouts and values, so a change needs a new kLayoutVersion.
#pragma once

#include "gpuemit/detail/config.hpp"

namespace gpuemit {
inline namespace v2 {
namespace detail {

constexpr int64_t kMaxItems = int64_t{1} << 48;
constexpr int32_t kMaxTotals = 16;  // Separately counted outputs of one call.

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
  kKernel,
  kKeys,
  kOrder,
  kNewOffsets,
  kBuffers,
  kOtherwise,
};

enum class Cause : uint8_t {
  kOverflow = 1,
  kUnequalLengths,
  kDoesNotFitType,
  kNegative,
  kTooFewItems,
  kOutOfRange,
  kSumTooLarge,
  kPastMaxPerItem,
  kOutOfBounds,  // In a run-time kernel. In place of an argument it has the id of an array's name.
  kPartOfARow,
  kWrongNumberOfSlots,
  kNotAsReserved,
  kNotAsCounted,
  kWrongLaunch,
  kWaitedTooLong,
  kNotSegments,
  kNotOneMore,
  kPartOfAPlane,
  kMoved,
  kNotFlushed,
  kRunsDiffer,
};

// What went wrong, and with which argument; 0 is nothing.
using FaultCode = uint32_t;
// A code, under the id of the call that found it; 0 is nothing. Earlier calls have lower ids.
using Fault = uint64_t;
constexpr int kFaultCodeBits = 16;
constexpr int kCauseBits = 5;

GPUEMIT_HOST_DEVICE constexpr FaultCode code_of(Argument argument, Cause cause) {
  return static_cast<FaultCode>(argument) << kCauseBits | static_cast<FaultCode>(cause);
}

GPUEMIT_HOST_DEVICE constexpr Cause cause_of(Fault fault) {
  return static_cast<Cause>(fault % (1 << kCauseBits));
}

GPUEMIT_HOST_DEVICE constexpr Fault earlier(Fault left, Fault right) {
  return lesser(left - 1, right - 1) + 1;
}

// The part of a buffer that lives on the device.
struct BufferState {
  uint64_t counter;  // The length, except that appenders run it past the capacity.
  uint64_t required;
  Fault fault;
  uint32_t unflushed;  // How many blocks' collectors hold items for it.
  // Set once a graph or an appender has its address, and changed whenever that address ends.
  uint32_t generation;
};

GPUEMIT_HOST_DEVICE Fault fault_of(const BufferState& state) {
  constexpr Fault kNotFlushed = code_of(Argument::kBuffer, Cause::kNotFlushed);
  return state.fault != 0 || state.unflushed == 0 ? state.fault : kNotFlushed;
}

enum class Role : uint8_t {
  kRead,
  kReplace,
  kAppend,
  kInPlace,  // Replaced, but as it was after a fault.
  kUpdate,   // Keeps its length.
};

constexpr int64_t kLengthOnDevice = -1;

// One buffer's part in one call.
struct BufferArg {
  BufferState* state;
  int64_t capacity;
  int64_t max_length;    // The most items left in it when replaced: the least of its columns'.
  int64_t known_length;  // Unless kLengthOnDevice, `state` is out of date and has no fault.
  Role role;
  Argument argument;
  uint8_t total;        // Which of the call's totals it receives.
  bool same_length;     // As long as every other such buffer.
  bool stops_on_fault;  // A fault that it carries stops the work.
  uint16_t generation;  // In a graph, the low bits of the state's at the capture. Otherwise 0.
};

struct BufferStatus {
  int64_t length;
  int64_t required;
  Fault fault;
};

GPUEMIT_HOST_DEVICE int64_t length_in(const BufferState& state, const BufferArg& arg) {
  return static_cast<int64_t>(lesser(state.counter, static_cast<uint64_t>(arg.capacity)));
}

GPUEMIT_HOST_DEVICE int64_t length_of(const BufferArg& arg) {
  return arg.known_length != kLengthOnDevice ? arg.known_length : length_in(*arg.state, arg);
}

// Whether the buffer has grown since the call was captured.
GPUEMIT_HOST_DEVICE bool has_moved(const BufferState& state, const BufferArg& arg) {
  return arg.generation != 0 && static_cast<uint16_t>(state.generation) != arg.generation;
}

// The item at which an output's new items begin.
GPUEMIT_HOST_DEVICE int64_t start_of(const BufferArg& arg) {
  return arg.role == Role::kAppend ? length_of(arg) : 0;
}

GPUEMIT_HOST_DEVICE BufferStatus status_of(const BufferArg& arg) {
  const int64_t length = length_of(arg);
  if (arg.known_length != kLengthOnDevice) return {length, length, 0};
  const BufferState& state = *arg.state;
  return {length, static_cast<int64_t>(greater(state.counter, state.required)), fault_of(state)};
}

// The threads that share the buffers between them. On a GPU it is a warp.
struct OneThread {
  static constexpr int kSize = 1;
  GPUEMIT_HOST_DEVICE static int rank() { return 0; }
  GPUEMIT_HOST_DEVICE static int64_t of_first(int64_t value) { return value; }
  GPUEMIT_HOST_DEVICE static Fault earliest(Fault fault) { return fault; }
  GPUEMIT_HOST_DEVICE static void sync() {}
};

struct InputStatus {
  int64_t items;  // The length of the same-length buffers; 0 after a fault.
  Fault fault;    // If set, the call must do no work.
};

// Same-length buffers come first, so that the first one gives their length. A short call waits for
// this, so each state is read whole and at once.
template <class Team, class Args>
GPUEMIT_HOST_DEVICE InputStatus read_lengths(const Args& args, Fault call_id) {
  const int size = static_cast<int>(args.size());
  int64_t items = 0;
  Fault carried = 0;
  Fault unequal = 0;
  GPUEMIT_NO_UNROLL
  for (int first = 0; first < size; first += Team::kSize) {
    const BufferArg arg = args[lesser(first + Team::rank(), size - 1)];
    const BufferState state =
        arg.known_length == kLengthOnDevice
            ? *arg.state
            : BufferState{static_cast<uint64_t>(arg.known_length), 0, 0, 0, arg.generation};
    const int64_t length = length_in(state, arg);
    if (first == 0) items = Team::of_first(arg.same_length ? length : 0);
    if (has_moved(state, arg))
      carried = earlier(carried, call_id | code_of(arg.argument, Cause::kMoved));
    if (!arg.stops_on_fault) continue;
    if (fault_of(state) != 0) carried = earlier(carried, fault_of(state));
    if (arg.same_length && length != items)
      unequal = earlier(unequal, call_id | code_of(arg.argument, Cause::kUnequalLengths));
  }
  carried = Team::earliest(carried);
  const Fault fault = carried != 0 ? carried : Team::earliest(unequal);
  return {fault == 0 ? items : 0, fault};
}

GPUEMIT_HOST_DEVICE void commit_output(const BufferArg& arg, int64_t total, bool worked,
                                       Fault fault) {
  const bool replaces = arg.role == Role::kReplace || arg.role == Role::kInPlace;
  if (replaces && fault == 0 && arg.known_length == kLengthOnDevice) {
    // The same as below, with no wait for the old state.
    arg.state->counter = static_cast<uint64_t>(lesser(total, arg.max_length));
    arg.state->required = static_cast<uint64_t>(total);
    return;
  }
  BufferStatus now = status_of(arg);
  if (arg.role == Role::kUpdate) {
    // Only a fault is recorded.
  } else if (!worked) {
    if (arg.role == Role::kReplace) now.length = now.required = 0;
  } else if (arg.role == Role::kAppend) {
    now.required = now.length + total;
    if (fault == 0) now.length = now.required;
  } else {
    now.required = total;
    now.length = lesser(total, arg.max_length);
  }
  // After a move, `now` is cut to the old capacity.
  if (arg.role == Role::kReplace || !has_moved(*arg.state, arg)) {
    arg.state->counter = static_cast<uint64_t>(now.length);
    arg.state->required = static_cast<uint64_t>(now.required);
  }
  arg.state->fault = now.fault != 0 ? now.fault : fault;
  // A block that is reading this state must find the fault in one place or the other.
  if (arg.known_length != kLengthOnDevice) arg.state->unflushed = 0;
}

// Gives each output its length and any fault. It runs after the work's last read a length.
// `fault` is from read_lengths(), or one that the work found. A waiting call passes a `report`,
// which gets the count in its first length and then each buffer's status; their faults are cleared.
template <class Team, class Args>
GPUEMIT_HOST_DEVICE void commit_lengths(const Args& args, Fault call_id, Fault fault,
                                        const int64_t* totals, BufferStatus* report) {
  const int size = static_cast<int>(args.size());
  const bool worked = fault == 0;
  GPUEMIT_NO_UNROLL
  for (int i = Team::rank(); worked && i < size; i += Team::kSize) {
    const BufferArg& arg = args[i];
    if (arg.role == Role::kRead || arg.role == Role::kUpdate) continue;
    if (totals[arg.total] > arg.capacity - start_of(arg)) {
      fault = earlier(fault, call_id | code_of(arg.argument, Cause::kOverflow));
    }
  }
  fault = Team::earliest(fault);
  GPUEMIT_NO_UNROLL
  for (int i = Team::rank(); i < size; i += Team::kSize) {
    const BufferArg& arg = args[i];
    if (arg.role != Role::kRead) commit_output(arg, totals[arg.total], worked, fault);
  }
  if (report == nullptr) return;

  Team::sync();
  if (Team::rank() == 0) report[0] = {worked ? totals[0] : 0, 0, fault};
  GPUEMIT_NO_UNROLL
  for (int i = Team::rank(); i < size; i += Team::kSize) {
    BufferArg arg = args[i];
    if (arg.role != Role::kRead) arg.known_length = kLengthOnDevice;
    report[i + 1] = status_of(arg);
  }
  Team::sync();
  GPUEMIT_NO_UNROLL
  for (int i = Team::rank(); i < size; i += Team::kSize) {
    args[i].state->fault = 0;
    args[i].state->unflushed = 0;
  }
}

}  // namespace detail
}  // namespace v2
}  // namespace gpuemit
