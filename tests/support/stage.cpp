#include "support/stage.hpp"

#include <algorithm>
#include <ostream>

#include "support/fixture.hpp"
#include "support/sweeps.hpp"

namespace gpuemit::test {

std::ostream& operator<<(std::ostream& out, const Setting& setting) {
  return out << "seed " << setting.seed << ", " << setting.shape << ", length " << setting.length
             << '+' << setting.spare << (setting.hides_lengths ? " on the device" : "")
             << ", input " << setting.input_place << ", control " << setting.control_place
             << ", output " << setting.output_place;
}

Setting mostly_empty(Random& random, Shape shape, int64_t length) {
  return {.seed = random.bits(),
          .shape = shape,
          .length = length,
          .spare = scaled(200000, 20000),
          .hides_lengths = true};
}

Setting draw_setting(Random& random, Shape shape, int64_t length) {
  const int64_t offsets = offsets_for(shape.item_bytes());
  return {.seed = random.bits(),
          .shape = shape,
          .length = length,
          .spare = random.chance(0.5) ? 0 : random.below(offsets),
          .hides_lengths = random.chance(0.2),
          .input_place = draw_place(random, offsets),
          .control_place = draw_place(random, 128),
          .output_place = draw_place(random, offsets)};
}

void expect_replaced(gpuemit_status status, const std::string& call, Placed& output,
                     const Items& expected) {
  const int64_t room = capacity_of(output);
  if (room < expected.length()) {
    expect_failure(status, GPUEMIT_OVERFLOW, call + ": output");
    output.expect(expected.slice(0, room));
  } else {
    must(status);
    output.expect(expected);
  }
  EXPECT_EQ(required_of(output), expected.length());
}

void Stage::set_length(gpuemit_buffer buffer, int64_t length) {
  if (setting_.hides_lengths) return hide_length(context_, buffer, length);
  must(gpuemit_buffer_set_length(buffer, length));
}

Placed& Stage::place(const Items& items, int64_t spare, Place where) {
  Placed& buffer = buffers_.emplace_back(context_, items, spare, where);
  if (setting_.hides_lengths) set_length(buffer, items.length());
  return buffer;
}

Placed& Stage::read_only(Items items, Place where) {
  where.guarded = false;
  Placed& buffer = place(items, setting_.spare, where);
  inputs_.emplace_back(&buffer, std::move(items));
  return buffer;
}

gpuemit_status Stage::outcome(gpuemit_status status, bool asked_count) {
  const auto on_host = [](const Placed& buffer) { return buffer.is_host_memory(); };
  if (asked_count || std::any_of(buffers_.begin(), buffers_.end(), on_host)) return status;
  must(status);
  return gpuemit_context_synchronize(context_);
}

void Stage::expect_inputs_unchanged() {
  for (const auto& [buffer, items] : inputs_) buffer->expect(items);
}

}  // namespace gpuemit::test
