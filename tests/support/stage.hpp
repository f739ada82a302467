// The buffers of one trial: where they lie, how their lengths are known, and when faults show.
#pragma once

#include <gpuemit.h>

#include <array>
#include <cstdint>
#include <deque>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include "support/placed.hpp"
#include "support/random.hpp"

namespace gpuemit::test {

struct Setting {
  uint64_t seed = 0;
  Shape shape = GPUEMIT_INT32;
  int64_t length = 0;
  int64_t spare = 0;           // Capacity past the length of each buffer that the call reads.
  bool hides_lengths = false;  // The host knows the capacities alone.
  Place input_place{};
  Place control_place{};  // Of the counts, indices or masks.
  Place output_place{Memory::kSlice};
};

inline constexpr std::array kPlacesOfSetting{&Setting::input_place, &Setting::control_place,
                                             &Setting::output_place};

std::ostream& operator<<(std::ostream& out, const Setting& setting);

// Created buffers, whose lengths the host does not know, with far more capacity than items.
Setting mostly_empty(Random& random, Shape shape, int64_t length);
Setting draw_setting(Random& random, Shape shape, int64_t length);

// The output must hold the expected items, or as many as fit and then the call has overflowed.
void expect_replaced(gpuemit_status status, const std::string& call, Placed& output,
                     const Items& expected);

class Stage {
 public:
  Stage(gpuemit_context context, const Setting& setting)
      : context_(context), setting_(setting), random_(setting.seed) {}

  Random& random() { return random_; }

  Placed& input(Items items) { return read_only(std::move(items), setting_.input_place); }
  Placed& control(Items items) { return read_only(std::move(items), setting_.control_place); }
  Placed& output(const Items& items, int64_t spare) {
    return place(items, spare, setting_.output_place);
  }

  // On the device alone, if the setting hides lengths.
  void set_length(gpuemit_buffer buffer, int64_t length);

  // What came of a call: its own status if it waited, and if not, that of the next wait.
  gpuemit_status outcome(gpuemit_status status, bool asked_count = false);
  void expect_inputs_unchanged();

 private:
  Placed& place(const Items& items, int64_t spare, Place where);
  Placed& read_only(Items items, Place where);

  gpuemit_context context_;
  Setting setting_;
  Random random_;
  std::deque<Placed> buffers_;
  std::vector<std::pair<Placed*, Items>> inputs_;
};

}  // namespace gpuemit::test
