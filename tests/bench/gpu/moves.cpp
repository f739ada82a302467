// Moves of 1 GiB, beside the CUDA runtime's copies and fills, and a kernel by hand.
#include <numeric>

#include "gpu/any_shape.hpp"
#include "gpu/random_cases.hpp"
#include "groups.hpp"
#include "move.hpp"

namespace gpuemit::bench {
namespace {

void move_plainly(const GpuCase& gpu, const Move& move, const std::byte* input, std::byte* output,
                  int64_t bytes) {
  const Piece body = move.body(bytes);
  const Piece edge = move.edge(bytes);
  gpu.copy(output + body.to, input + body.from, body.bytes);
  if (move.motion == Motion::kRotate) gpu.copy(output + edge.to, input + edge.from, edge.bytes);
  if (move.motion == Motion::kShift) {
    check(cudaMemsetAsync(output + edge.to, 0, edge.bytes, gpu.stream()));
  }
}

Measurement measure_move(GpuCase& gpu, const Move& move, int64_t bytes) {
  const int64_t items = bytes / move.item_bytes;
  const Array input = gpu.random_array(move.item_bytes, items, move.input_skip);
  const Array output = gpu.array(move.item_bytes, items, move.output_skip);
  std::byte* expected = gpu.array(move.item_bytes, items, move.output_skip).data;

  Measurement result;
  if (move.in_place) {
    // cudaMemcpy takes no overlap, so the peer goes through a second array.
    std::byte* scratch = gpu.allocate(bytes);
    result.micros = gpu.micros([&] { move.run(output.buffer, output.buffer); },
                               [&] { gpu.copy(output.data, input.data, bytes); });
    gpu.run_peer(
        result, "cudaMemcpy*2",
        [&] {
          gpu.copy(scratch, expected, bytes);
          move_plainly(gpu, move, scratch, expected, bytes);
        },
        [&] { gpu.copy(expected, input.data, bytes); });
  } else {
    result.micros = gpu.micros([&] { move.run(input.buffer, output.buffer); });
    gpu.run_peer(result, "cudaMemcpy",
                 [&] { move_plainly(gpu, move, input.data, expected, bytes); });
  }
  result.produced = items;
  result.limit_micros = limit_micros(move.traffic(bytes));
  const auto agrees = [&] { return gpu.holds(output, expected, move.item_bytes, items); };
  result.agrees = agrees();
  // The kernel by hand shifts toward the front alone.
  if (result.agrees && !move.in_place && (move.motion != Motion::kShift || move.shift > 0)) {
    const Work by_hand = [&] {
      move_axis_by_hand({1, static_cast<uint32_t>(items), 1}, (move.shift + items) % items,
                        move.motion == Motion::kRotate, move.item_bytes, input.data, expected,
                        gpu.stream());
    };
    gpu.run_peers(result, {{"any shape", by_hand}}, gpu.clearing(expected, bytes), agrees);
  }
  return result;
}

Measurement measure_fill(GpuCase& gpu, int item_bytes, int skipped, int64_t items) {
  const int64_t bytes = items * item_bytes;
  const Array output = gpu.array(item_bytes, items, skipped);
  std::byte* expected = gpu.array(item_bytes, items, skipped).data;
  std::vector<uint8_t> item(item_bytes);
  std::iota(item.begin(), item.end(), 1);

  Measurement result;
  result.micros =
      gpu.micros([&] { check(gpuemit_fill(item.data(), item_bytes, items, output.buffer)); });
  gpu.run_peer(result, "cudaMemset",
               [&] { check(cudaMemsetAsync(expected, 1, bytes, gpu.stream())); });

  // cudaMemset repeats one byte alone, so the expected items are made by doubling.
  check(cudaMemcpyAsync(expected, item.data(), item_bytes, cudaMemcpyHostToDevice, gpu.stream()));
  for (int64_t done = item_bytes; done < bytes; done *= 2) {
    gpu.copy(expected + done, expected, std::min(done, bytes - done));
  }
  result.produced = items;
  result.limit_micros = limit_micros(bytes);
  result.agrees = gpu.holds(output, expected, item_bytes, items);
  return result;
}

std::vector<Move> moves_within(int64_t bytes) {
  std::vector<Move> moves;
  for (const auto& [from, to] : {std::pair{0, 0}, {1, 0}, {4, 0}, {0, 1}, {0, 4}, {3, 5}, {7, 7}}) {
    moves.push_back({Motion::kCopy, 1, 0, from, to});
  }
  moves.insert(moves.end(), {{Motion::kShift, 1, 1},
                             {Motion::kShift, 1, -1},
                             {Motion::kShift, 1, 1, 3, 9},
                             {Motion::kShift, 4, 1},
                             {Motion::kShift, 4, -1}});
  const int64_t far = bytes / 3;
  for (const int64_t distance : {int64_t{1}, std::min<int64_t>(4097, far - 1), far}) {
    moves.push_back(in_place(Motion::kShift, 1, distance));
    moves.push_back(in_place(Motion::kShift, 1, -distance));
  }
  for (const int64_t distance : {int64_t{1}, far}) {
    moves.push_back({Motion::kRotate, 1, distance});
    moves.push_back(in_place(Motion::kRotate, 1, distance));
  }
  return moves;
}

void move_arrays(Harness& harness) {
  const auto run = [&](const std::string& name, const auto& measure, const auto&... arguments) {
    harness.run_case(name, [&] {
      GpuCase gpu(harness.options());
      return measure(gpu, arguments...);
    });
  };
  const int64_t bytes = harness.items(30);
  for (const Move& move : moves_within(bytes)) run(move.name(), measure_move, move, bytes);
  run("fill/1B/at-0", measure_fill, 1, 0, bytes);
  run("fill/1B/at-1", measure_fill, 1, 1, bytes);
  run("fill/4B/at-4", measure_fill, 4, 1, bytes / 4);
  run("fill/12B/at-0", measure_fill, 12, 0, bytes / 12);
}

void move_few(Harness& harness) {
  for_short_calls(harness, [&](const Options& options, int64_t rows, const std::string& suffix) {
    for (const Move& move : {Move{Motion::kCopy, 4}, Move{Motion::kCopy, 12, 0, 1, 2},
                             Move{Motion::kShift, 1, 3, 5}}) {
      harness.run_case(move.name() + suffix, [&] {
        GpuCase gpu(options);
        return measure_move(gpu, move, rows * move.item_bytes);
      });
    }
  });
}

void draw_move(Draw& draw) {
  Move move{draw.pick({Motion::kCopy, Motion::kShift, Motion::kRotate}), draw.item_bytes()};
  const int64_t items = draw.items(move.item_bytes) + 1;
  if (move.motion != Motion::kCopy) {
    const int64_t distance = draw.number(1, items - 1);
    move.shift = draw.pick({distance, -distance});
  }
  move.in_place = move.motion != Motion::kCopy && draw.one_in(3);
  if (!move.in_place) {
    move.input_skip = draw.skipped();
    move.output_skip = draw.skipped();
  }
  draw.run("move/" + move.name() + "/n=" + std::to_string(items), [&] {
    GpuCase gpu(draw.options());
    return measure_move(gpu, move, items * move.item_bytes);
  });
}

const RandomFamily kRandomMove{"move", 1, draw_move};
const Group kShortMovesGroup{"short-moves", "wide", move_few, "Moves of 1,024 to a million items"};
const Group kMovesGroup{"moves", "gpu", move_arrays,
                        "Moves of 1 GiB, between byte alignments or in place"};

}  // namespace
}  // namespace gpuemit::bench
