// A copy, shift or rotation, and the same made of plain copies, on the host or on a device.
#pragma once

#include <cstdlib>

#include "library.hpp"

namespace gpuemit::bench {

enum class Motion { kCopy, kShift, kRotate };

// Bytes of the input, and where they go in the output.
struct Piece {
  int64_t from;
  int64_t to;
  int64_t bytes;
};

struct Move {
  Motion motion;
  int item_bytes = 1;
  int64_t shift = 0;
  // Items from a well-aligned address to the start of each array.
  int input_skip = 0;
  int output_skip = 0;
  bool in_place = false;

  [[nodiscard]] std::string name() const {
    constexpr std::array kNames{"copy", "shift", "rotate"};
    std::ostringstream name;
    name << kNames.at(static_cast<size_t>(motion));
    if (motion != Motion::kCopy) name << std::showpos << shift << std::noshowpos;
    name << '/' << item_bytes << "B/";
    if (in_place) return name.str() + "in-place";
    name << input_skip * item_bytes << "-to-" << output_skip * item_bytes;
    return name.str();
  }

  void run(gpuemit_buffer input, gpuemit_buffer output) const {
    if (motion == Motion::kCopy) check(gpuemit_copy(input, output));
    if (motion == Motion::kShift) check(gpuemit_shift(input, shift, nullptr, item_bytes, output));
    if (motion == Motion::kRotate) check(gpuemit_rotate(input, shift, output));
  }

  // What stays within an array of so many bytes.
  [[nodiscard]] Piece body(int64_t bytes) const {
    const int64_t distance = std::abs(shift) * item_bytes;
    return shift > 0 ? Piece{distance, 0, bytes - distance} : Piece{0, distance, bytes - distance};
  }

  // What a rotation wraps around. A shift writes zeros in its place.
  [[nodiscard]] Piece edge(int64_t bytes) const {
    const int64_t distance = std::abs(shift) * item_bytes;
    return shift > 0 ? Piece{0, bytes - distance, distance} : Piece{bytes - distance, 0, distance};
  }

  [[nodiscard]] int64_t traffic(int64_t bytes) const {
    return bytes + (motion == Motion::kShift ? body(bytes).bytes : bytes);
  }
};

inline Move in_place(Motion motion, int item_bytes, int64_t shift) {
  return {motion, item_bytes, shift, 0, 0, true};
}

}  // namespace gpuemit::bench
