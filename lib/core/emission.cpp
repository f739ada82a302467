#include "core/emission.hpp"

#include "core/call.hpp"

namespace gpuemit::core {
namespace {

// Input order is one of the orders that UNORDERED allows, and costs no more here.
Role emission_role(int32_t flags) {
  require_known_flags(flags, GPUEMIT_APPEND | GPUEMIT_UNORDERED);
  return role_of(flags);
}

Emission read_counts(Call& call, Emitted emitted, Buffer& counts, Argument argument) {
  counts.require_integers(argument);
  Emission emission;
  emission.emitted = emitted;
  emission.counts = call.read_side_by_side(counts, argument);
  return emission;
}

Numbers write_numbers(Call& call, Buffer* buffer, Argument argument, int64_t base, Role role,
                      int64_t most, uint8_t total) {
  if (buffer == nullptr) return {};
  buffer->require_integers(argument);
  return {call.write(*buffer, argument, role, most, total), base,
          fitting(scalar_of(buffer->type()), base)};
}

Numbers write_offsets(Call& call, Buffer* offsets, int64_t base) {
  return write_numbers(call, offsets, Argument::kOffsets, base, Role::kReplace, call.bound() + 1,
                       1);
}

Numbers from(const Numbers& numbers, int64_t position) {
  return {numbers.operand, plus(numbers.base, position), numbers.fitting.from(position)};
}

void run_emission(Call& call, const Emission& whole, int64_t* count, const RowLayout& layout = {}) {
  call.refuse_overlaps();
  if (whole.emitted == Emitted::kRanges || whole.emitted == Emitted::kSlotMajorSlots) {
    // Any of their rows may read any part of the input.
    return call.run(count, [&](Backend& backend, const Job& job) { backend.emit(job, whole); });
  }
  call.run_by_rows(count, layout, [&](Backend& backend, const Job& job, const Origin& origin) {
    Emission emission = whole;
    emission.owners = from(whole.owners, origin.row);
    emission.offsets = from(whole.offsets, origin.output);
    emission.ranks.base = plus(whole.ranks.base, origin.skipped);
    backend.emit(job, emission);
  });
}

}  // namespace

void offsets(Context& context, Buffer& counts, int64_t base, Buffer& output, int64_t* count) {
  Call call(context);
  Emission emission = read_counts(call, Emitted::kNothing, counts, Argument::kCounts);
  emission.offsets = write_offsets(call, &output, base);
  run_emission(call, emission, count, {.has_offsets = true});
}

void repeat(Context& context, Buffer& input, Buffer& counts, Buffer& output, int32_t flags,
            int64_t* count) {
  const Role role = emission_role(flags);
  Call call(context);
  const int32_t items = call.read_side_by_side(input, Argument::kInput);
  const Emission emission = read_counts(call, Emitted::kRepeats, counts, Argument::kCounts);
  call.write_column(items, output, Argument::kOutput, role, kMostItems);
  run_emission(call, emission, count);
}

void expand(Context& context, Buffer& counts, int64_t base, Buffer* owners, Buffer* ranks,
            int32_t flags, int64_t* count) {
  const Role role = emission_role(flags);
  if (owners == nullptr && ranks == nullptr) refuse("owners", "is null, and so is ranks");
  Call call(context);
  Emission emission = read_counts(call, Emitted::kOwnersAndRanks, counts, Argument::kCounts);
  emission.owners = write_numbers(call, owners, Argument::kOwners, base, role, kMostItems, 0);
  emission.ranks = write_numbers(call, ranks, Argument::kRanks, base, role, kMostItems, 0);
  run_emission(call, emission, count);
}

void pack_slots(Context& context, Buffer& slots, Buffer& counts, int64_t slots_per_item,
                gpuemit_layout layout, Buffer& output, int32_t flags, int64_t* count) {
  const Role role = emission_role(flags);
  require_between(slots_per_item, 0, kMostItems, "slots_per_item");
  if (layout != GPUEMIT_ITEM_MAJOR && layout != GPUEMIT_SLOT_MAJOR) {
    refuse("layout", static_cast<int32_t>(layout), " is not a gpuemit_layout");
  }
  Call call(context);
  Emission emission = read_counts(
      call, layout == GPUEMIT_ITEM_MAJOR ? Emitted::kItemMajorSlots : Emitted::kSlotMajorSlots,
      counts, Argument::kCounts);
  emission.slots_per_item = slots_per_item;
  const int32_t items = call.read(slots, Argument::kSlots);
  call.write_column(items, output, Argument::kOutput, role, slots.length().bound);
  run_emission(call, emission, count, {items, slots_per_item});
}

void gather_ranges(Context& context, Buffer& input, Buffer& starts, Buffer* ends, int64_t base,
                   Buffer& output, Buffer* offsets, int32_t flags, int64_t* count) {
  const Role role = emission_role(flags);
  if (offsets != nullptr) require_ordered_for_offsets(flags);
  Call call(context);
  Emission emission = read_counts(call, Emitted::kRanges, starts, Argument::kStarts);
  emission.base = base;
  if (ends != nullptr) {
    ends->require_integers(Argument::kEnds);
    emission.ends = call.read_side_by_side(*ends, Argument::kEnds);
  }
  const int32_t items = call.read(input, Argument::kInput);
  call.write_column(items, output, Argument::kOutput, role, kMostItems);
  emission.offsets = write_offsets(call, offsets, base);
  run_emission(call, emission, count);
}

}  // namespace gpuemit::core
