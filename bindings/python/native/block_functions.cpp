// Moves the rows of pandas' blocks, which hold several NumPy columns each.
//
// A block comes as its first column, its number of columns, and the bytes from one to the next. Its
// result has a first axis for the columns.
#include <algorithm>
#include <utility>

#include "module.hpp"
#include "operands.hpp"

namespace gpuemit::python {
namespace {

constexpr int64_t kMaxColumnsInCall = 1024;

// move(columns, inputs, outputs) gives each output `rows` rows.
template <class Move>
nb::list move_blocks(Call& call, nb::handle blocks, int64_t rows, Move move) {
  nb::list results;
  std::vector<gpuemit_buffer> inputs;
  std::vector<gpuemit_buffer> outputs;
  for (const nb::handle block : blocks) {
    Array input = call.read(block[0], "data");
    const auto columns = nb::cast<int64_t>(block[1]);
    const auto stride = nb::cast<int64_t>(block[2]);
    Shape shape = input.shape;
    shape[0] = rows;
    const int64_t column_bytes = product(shape) * input.item_bytes;
    shape.insert(shape.begin(), columns);
    Array output = call.allocate(input, shape, kOtherType);
    results.append(output.owner);
    output.shape.erase(output.shape.begin());
    for (int64_t column = 0; column < columns; ++column) {
      inputs.push_back(call.rows(input, 1, Access::kRead));
      outputs.push_back(call.rows(output, 1, Access::kReplace));
      input.data = static_cast<std::byte*>(input.data) + stride;
      output.data = static_cast<std::byte*>(output.data) + column_bytes;
    }
  }
  for (int64_t first = 0; first < std::ssize(inputs); first += kMaxColumnsInCall) {
    const auto columns =
        static_cast<int32_t>(std::min(std::ssize(inputs) - first, kMaxColumnsInCall));
    check(without_gil([&] { return move(columns, &inputs[first], &outputs[first]); }));
  }
  return results;
}

// The last result is the numbers of the kept rows, which takes after `like`.
nb::list compact_blocks(nb::handle blocks, int64_t length, nb::handle keep, nb::handle like) {
  Call call("compact");
  const Array first = call.read(like, "data");
  Operands operands(call);
  gpuemit_condition condition = operands.condition(keep);
  require_length(operands.shape(), length, "keep");
  condition = operands.settled(condition);
  int64_t count = 0;
  check(without_gil([&] { return gpuemit_count(condition, &count); }));
  const Array rows = call.allocate(first, {count}, kIndexType);
  gpuemit_buffer numbers = call.rows(rows, 1, Access::kReplace);
  check(without_gil([&] { return gpuemit_indices(condition, 0, numbers, 0, nullptr); }));
  nb::list results =
      move_blocks(call, blocks, count, [&](int32_t columns, auto* inputs, auto* outputs) {
        return gpuemit_compact_columns(columns, inputs, condition, outputs, 0, nullptr);
      });
  results.append(rows.owner);
  return results;
}

// The last results are the numbers of the rows, and the offsets of the parts.
nb::list split_blocks(nb::handle blocks, int64_t length, nb::handle keys, int64_t parts,
                      nb::handle like) {
  Call call("split");
  const Array first = call.read(like, "data");
  Operands operands(call);
  const Operand list =
      operands.integers(keys, "keys", {.allows_booleans = true, .allows_codes = true});
  require_length(list.shape, length, "keys");
  const Array rows = call.allocate(first, {length}, kIndexType);
  const Array offsets = call.allocate(first, {parts + 1}, kIndexType);
  gpuemit_buffer numbers = call.rows(rows, 1, Access::kReplace);
  gpuemit_buffer bounds = call.rows(offsets, 1, Access::kReplace);
  const auto split = [&](int32_t columns, const gpuemit_buffer* inputs,
                         const gpuemit_buffer* outputs) {
    int64_t count = 0;  // Asking for it makes the call wait, and so report a bad key.
    return gpuemit_split(columns, inputs, list.values, 0, parts, outputs,
                         std::exchange(bounds, nullptr), std::exchange(numbers, nullptr), 0,
                         &count);
  };
  nb::list results = move_blocks(call, blocks, length, split);
  if (numbers != nullptr) check(without_gil([&] { return split(0, nullptr, nullptr); }));
  results.append(rows.owner);
  results.append(offsets.owner);
  return results;
}

// One column at a time is the likeliest to fit the cache.
nb::list take_blocks(const char* function, nb::handle blocks, nb::handle rows) {
  Call call(function);
  const Array list = call.read(rows, "indices");
  gpuemit_buffer numbers = call.rows(list, 1, Access::kRead);
  return move_blocks(call, blocks, list.shape[0],
                     [&](int32_t columns, auto* inputs, auto* outputs) {
                       gpuemit_status status = GPUEMIT_OK;
                       for (int32_t i = 0; i < columns && status == GPUEMIT_OK; ++i) {
                         status = gpuemit_gather(inputs[i], numbers, 0, outputs[i]);
                       }
                       return status;
                     });
}

}  // namespace

void define_block_functions(nb::module_& module) {
  module.def("compact_blocks", compact_blocks);
  module.def("split_blocks", split_blocks);
  module.def("take_blocks", take_blocks);
}

}  // namespace gpuemit::python
