#include "core/faults.hpp"

#include <algorithm>
#include <array>

#include "core/label.hpp"

namespace gpuemit::core {
namespace {

constexpr int kCallBits = 8;
constexpr size_t kSubjects = size_t{1} << (kFaultCodeBits - kCauseBits);

size_t subject_of(Fault fault) { return (fault >> kCauseBits) % kSubjects; }

struct Report {
  gpuemit_status status;
  const char* words;
};

// In the order of Cause.
constexpr std::array<Report, 21> kMeanings{{
    {GPUEMIT_OVERFLOW, "is too small"},
    {GPUEMIT_INVALID_ARGUMENT, "its length does not match the inputs that run beside it"},
    {GPUEMIT_INVALID_DATA, "a value to be stored in it does not fit its integer type"},
    {GPUEMIT_INVALID_DATA, "holds a negative count"},
    {GPUEMIT_INVALID_DATA, "holds too few items"},
    {GPUEMIT_INVALID_DATA, "holds a value that is out of range"},
    {GPUEMIT_INVALID_DATA, "the sum is past the limit of 2^48 items"},
    {GPUEMIT_INVALID_DATA, "an item has more outputs than the stated most"},
    {GPUEMIT_INVALID_DATA, "out of bounds"},
    {GPUEMIT_INVALID_ARGUMENT, "its length is not a multiple of row_length"},
    {GPUEMIT_INVALID_ARGUMENT, "its length is not that of counts times slots_per_item"},
    {GPUEMIT_INVALID_DATA, "a thread did not emit and commit exactly the rows that it reserved"},
    {GPUEMIT_INVALID_DATA, "a block reserved another number of rows than its counts add up to"},
    {GPUEMIT_INVALID_DATA,
     "its blocks must have block_threads threads, and reserve once for each of the sink's tiles"},
    {GPUEMIT_INVALID_DATA, "a block waited for over max_wait_ms for an earlier one to reserve"},
    {GPUEMIT_INVALID_DATA,
     "they must begin at base, never fall, and end at base plus the number of rows"},
    {GPUEMIT_INVALID_ARGUMENT, "its length is not one more than the condition's"},
    {GPUEMIT_INVALID_ARGUMENT, "its length is not a multiple of extent times inner"},
    {GPUEMIT_INVALID_ARGUMENT,
     "has grown or ended since the graph was captured or the appender was opened"},
    {GPUEMIT_INVALID_DATA, "a block ended with items in its collector, and no flush()"},
    {GPUEMIT_INVALID_DATA, "a second run, which it needed, gave another count than the first"},
}};

}  // namespace

Fault CallIds::next(const char* call) {
  auto known = std::find(calls_.begin(), calls_.end(), call);
  if (known == calls_.end()) known = calls_.insert(known, call);
  return (++issued_ << kCallBits | static_cast<uint64_t>(known - calls_.begin())) << kFaultCodeBits;
}

const char* CallIds::call_of(Fault fault) const {
  return calls_.at(static_cast<uint8_t>(fault >> kFaultCodeBits));
}

FaultCode CallIds::out_of_bounds(const std::string& array) {
  size_t id = std::ranges::find(arrays_, array) - arrays_.begin();
  if (id == kSubjects) id = 0;
  if (id == arrays_.size()) arrays_.push_back(array);
  return static_cast<FaultCode>(id << kCauseBits) | static_cast<FaultCode>(Cause::kOutOfBounds);
}

const std::string& CallIds::array_of(Fault fault) const { return arrays_.at(subject_of(fault)); }

uint64_t call_number(Fault fault) { return fault >> (kFaultCodeBits + kCallBits); }

std::string needs(const std::string& buffer, int64_t required, int64_t capacity) {
  return text(" (", buffer, " needs ", required, " items, and has a capacity of ", capacity, ")");
}

Error error_of(Fault fault, const CallIds& call_ids, const std::string& detail) {
  const Report& meaning = kMeanings.at(static_cast<size_t>(cause_of(fault)) - 1);
  const std::string message =
      cause_of(fault) == Cause::kOutOfBounds
          ? text("body: indexes ", call_ids.array_of(fault), " ", meaning.words, detail,
                 ". An array ends at its buffer's length, so set the length before writing it")
          : text(name_of(static_cast<Argument>(subject_of(fault))), ": ", meaning.words, detail);
  return {meaning.status, message, call_ids.call_of(fault)};
}

}  // namespace gpuemit::core
