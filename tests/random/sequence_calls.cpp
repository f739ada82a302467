// The calls of a sequence, each with the model's answer.
#include <algorithm>
#include <array>

#include "random/sequence.hpp"
#include "support/record_batch.hpp"

namespace gpuemit::test {
namespace {

using Produced = std::optional<Items>;
using Positions = std::vector<int64_t>;

Effect::Role role_of(int32_t flags) {
  return (flags & GPUEMIT_APPEND) != 0 ? Effect::kAppend : Effect::kReplace;
}

Produced gathered(const Items& items, const Positions& positions) {
  Items result(items.shape(), std::ssize(positions));
  for (int64_t i = 0; i < result.length(); ++i) {
    if (positions[i] < 0 || positions[i] >= items.length()) return std::nullopt;
    std::copy_n(items.at(positions[i]), items.item_bytes(), result.at(i));
  }
  return result;
}

Positions integers_of(const Items& items) {
  if (facts(items.shape().type).real) return {};  // The call is refused.
  Positions values(items.length());
  for (int64_t i = 0; i < items.length(); ++i) {
    values[i] = static_cast<int64_t>(std::clamp<Exact>(items.value(i), -1, kMaxItems + 1));
  }
  return values;
}

void compact(Sequence& draw) {
  KnownBuffer& input = draw.buffer();
  const KnownCondition& keep = draw.condition(input.items.length());
  KnownBuffer& output = draw.output_for(input);
  const int32_t flags = draw.flags(output);
  const bool in_place = &input == &output;
  draw.refused_if(in_place ? (flags & GPUEMIT_APPEND) != 0 : keep.reads(output));
  draw.side_by_side(input.items.length(), keep.length());
  draw.expect(gpuemit_compact(input.handle, keep.handle, output.handle, flags, nullptr),
              {output, in_place ? Effect::kUpdate : role_of(flags),
               [&] { return model::compact(input.items, keep.mask()); }});
}

void count(Sequence& draw) {
  const KnownCondition& keep = draw.condition();
  int64_t kept = -1;
  int64_t* result = draw.rarely() ? nullptr : &kept;
  draw.refused_if(result == nullptr);
  if (draw.accepted(gpuemit_count(keep.handle, result))) {
    EXPECT_EQ(kept, model::count(keep.mask()));
  }
}

void indices(Sequence& draw) {
  const KnownCondition& keep = draw.condition();
  KnownBuffer& output = draw.integers();
  const int64_t base = draw.below(3) - 1;
  const int32_t flags = draw.flags(output);
  draw.refused_if(keep.reads(output));
  const auto produce = [&]() -> Produced {
    const gpuemit_type type = output.items.shape().type;
    const Items wide = model::indices(keep.mask(), base, GPUEMIT_INT64);
    for (int64_t i = 0; i < wide.length(); ++i) {
      if (wide.value(i) < facts(type).lowest || wide.value(i) > facts(type).highest) return {};
    }
    return model::indices(keep.mask(), base, type);
  };
  draw.expect(gpuemit_indices(keep.handle, base, output.handle, flags, nullptr),
              {output, role_of(flags), produce});
}

void append(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  KnownBuffer& output = draw.output_for(input);
  draw.refused_if(&input == &output);
  draw.expect(gpuemit_append(input.handle, output.handle, nullptr),
              {output, Effect::kAppend, [&] { return input.items; }});
}

void repeat(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  const KnownBuffer& counts = draw.integers(input.items.length());
  KnownBuffer& output = draw.output_for(input);
  // Counts that an earlier call wrote may be of any size.
  const Positions all = integers_of(counts.items);
  const bool is_huge = std::ranges::any_of(all, [](int64_t times) { return times > 9; });
  const int32_t flags = is_huge || input.items.length() > 20000 ? 0 : draw.flags(output);
  draw.refused_if(&input == &output || &counts == &output);
  draw.side_by_side(input.items.length(), counts.items.length());
  const auto produce = [&]() -> Produced {
    Positions owners;
    int64_t owner = 0;
    int64_t sum = 0;
    for (const int64_t times : all) {
      sum += times;
      if (times < 0 || sum > kMaxItems) return {};
      // One past the capacity is enough to make an overflow.
      const int64_t most = (flags & GPUEMIT_GROW) != 0 ? kMaxItems : output.capacity + 1;
      owners.resize(std::min(std::ssize(owners) + times, most), owner++);
    }
    return gathered(input.items, owners);
  };
  draw.expect(gpuemit_repeat(input.handle, counts.handle, output.handle, flags, nullptr),
              {output, role_of(flags), produce});
}

void copy_where(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  const KnownCondition& keep = draw.condition(input.items.length());
  KnownBuffer& output = draw.output_for(input);
  draw.refused_if(&input == &output);
  draw.side_by_side(input.items.length(), keep.length());
  draw.side_by_side(output.items.length(), keep.length());
  const auto produce = [&] {
    const Mask mask = keep.mask();
    Items result = output.items;
    for (int64_t i = 0; i < result.length(); ++i) {
      if (mask[i] != 0) std::copy_n(input.items.at(i), result.item_bytes(), result.at(i));
    }
    return result;
  };
  draw.expect(gpuemit_copy_where(input.handle, keep.handle, output.handle),
              {output, Effect::kUpdate, produce});
}

void copy(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  KnownBuffer& output = draw.output_for(input);
  draw.expect(gpuemit_copy(input.handle, output.handle),
              {output, Effect::kReplace, [&] { return input.items; }});
}

void rotate(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  KnownBuffer& output = draw.output_for(input);
  const int64_t shift = draw.rarely() ? INT64_MIN : draw.below(256) - 128;
  const auto produce = [&] {
    const int64_t length = input.items.length();
    const int64_t first = length == 0 ? 0 : (shift % length + length) % length;
    return input.items.slice(first, length - first) + input.items.slice(0, first);
  };
  draw.expect(gpuemit_rotate(input.handle, shift, output.handle),
              {output, Effect::kReplace, produce});
}

void gather(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  const KnownBuffer& positions = draw.integers();
  KnownBuffer& output = draw.output_for(input);
  draw.refused_if(&input == &output || &positions == &output);
  draw.expect(gpuemit_gather(input.handle, positions.handle, 0, output.handle),
              {output, Effect::kReplace,
               [&] { return gathered(input.items, integers_of(positions.items)); }});
}

void scatter(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  const KnownBuffer& positions = draw.integers(input.items.length());
  KnownBuffer& output = draw.output_for(input);
  const bool drops = draw.below(2) == 0;
  draw.refused_if(&input == &output || &positions == &output);
  draw.side_by_side(input.items.length(), positions.items.length());
  const auto produce = [&]() -> Produced {
    Positions places = integers_of(positions.items);
    for (int64_t& place : places) {
      if (place >= output.items.length()) place = -1;
      if (place < 0 && !drops) return {};
    }
    return model::scatter(input.items, places, output.items);
  };
  draw.expect(gpuemit_scatter_columns(1, &input.handle, positions.handle, 0, &output.handle,
                                      drops ? GPUEMIT_DROP_OUTSIDE : 0),
              {output, Effect::kUpdate, produce});
}

void split(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  const KnownBuffer& keys = draw.integers(input.items.length());
  KnownBuffer& output = draw.output_for(input);
  // Keys may be BIT, unlike other integers.
  if (keys.items.shape().is_bits()) return draw.pardon();
  const int64_t parts = draw.below(2) == 0 ? draw.below(6) : int64_t{1} << draw.below(33);
  const bool drops = draw.below(2) == 0;
  draw.refused_if(&input == &output || &keys == &output || parts < 1 || parts > int64_t{1} << 31);
  draw.side_by_side(input.items.length(), keys.items.length());
  const auto produce = [&]() -> Produced {
    const Positions order = model::split_order(integers_of(keys.items), parts);
    return drops || std::ssize(order) == input.items.length() ? gathered(input.items, order)
                                                              : std::nullopt;
  };
  draw.expect(gpuemit_split(1, &input.handle, keys.handle, 0, parts, &output.handle, nullptr,
                            nullptr, drops ? GPUEMIT_DROP_OUTSIDE : 0, nullptr),
              {output, Effect::kReplace, produce});
}

void clear(Sequence& draw) {
  KnownBuffer& one = draw.buffer();
  KnownBuffer& other = draw.buffer();
  if (!draw.accepted(gpuemit_clear_columns(2, std::array{one.handle, other.handle}.data()))) return;
  for (KnownBuffer* known : {&one, &other}) known->items = Items(known->items.shape());
}

void write(Sequence& draw) {
  KnownBuffer& known = draw.buffer();
  const int64_t present = known.items.length();
  const int64_t first = draw.below(present + 3) - 1;
  const int64_t room = std::max<int64_t>(known.capacity - std::max<int64_t>(first, 0), 0);
  const Items items = draw.items(known.items.shape(), draw.below(room + 1));
  draw.refused_if(first < 0 || first > present);
  const Bytes packed = items.packed();
  if (!draw.accepted(gpuemit_buffer_write(known.handle, first, items.length(), packed.data()))) {
    return;
  }
  const int64_t end = std::min(first + items.length(), present);
  known.items = known.items.slice(0, first) + items + known.items.slice(end, present - end);
}

void shorten(Sequence& draw) {
  KnownBuffer& known = draw.buffer();
  const int64_t length =
      draw.rarely() ? known.capacity + 1 : known.items.length() - draw.below(256);
  draw.refused_if(length < 0 || length > known.capacity);
  if (draw.accepted(gpuemit_buffer_set_length(known.handle, length))) {
    known.items = known.items.slice(0, length);
  }
}

void reserve(Sequence& draw) {
  KnownBuffer& known = draw.buffer();
  const int64_t capacity = draw.rarely() ? kMaxItems + 1 : 4 * draw.below(256) - 1;
  draw.refused_if(capacity < 0 || capacity > kMaxItems ||
                  (capacity > known.capacity && !known.can_grow));
  if (draw.accepted(gpuemit_buffer_reserve(known.handle, capacity))) {
    known.capacity = std::max(known.capacity, capacity);
  }
}

void trim(Sequence& draw) {
  if (draw.below(4) == 0) must(gpuemit_context_trim(draw.context()));
}

void destroy_buffer(Sequence& draw) {
  KnownBuffer& known = draw.buffer();
  if (known.handle == nullptr) draw.pardon();
  draw.accepted(gpuemit_buffer_destroy(known.handle));
  known.live = false;
}

// The cases check these calls' results. Here they meet arguments of every sort.
void call_with_anything(Sequence& draw) {
  const KnownBuffer& input = draw.buffer();
  gpuemit_buffer items = input.handle;
  gpuemit_buffer counts = draw.integers(input.items.length()).handle;
  gpuemit_condition keep = draw.condition(input.items.length()).handle;
  KnownBuffer& like_input = draw.output_for(input);
  KnownBuffer& of_integers = draw.integers(input.items.length());
  gpuemit_buffer out = like_input.handle;
  gpuemit_buffer numbers = of_integers.handle;
  const int64_t a = draw.number();
  const int64_t b = draw.number();
  const auto flags = static_cast<int32_t>(draw.below(5));
  const auto layout = static_cast<gpuemit_layout>(draw.below(4));
  const auto type = static_cast<gpuemit_type>(draw.below(15));
  const Bytes item(input.items.item_bytes(), 1);
  const int64_t bytes = draw.rarely() ? b : std::ssize(item);
  const std::array from{items, counts};
  const std::array to{out, numbers};
  Buffer view;
  Condition of_view;
  int64_t count = 0;
  const std::array<std::function<gpuemit_status()>, 32> calls{
      [&] { return gpuemit_merge(items, out, keep, out); },
      [&] { return gpuemit_shift_axis(items, a, b, flags - 2, item.data(), bytes, out); },
      [&] { return gpuemit_rotate_axis(items, a, b, flags - 2, out); },
      [&] { return gpuemit_count_axis(keep, a, b, numbers); },
      [&] {
        const Bytes values = input.items.bytes();
        gpuemit_condition_among(items, values.data(), std::min(a, input.items.length()),
                                of_view.out());
        return gpuemit_compact(items, of_view, out, flags, nullptr);
      },
      [&] {
        gpuemit_buffer_field(items, a, type, view.out());
        return gpuemit_compact(view, keep, numbers, flags, nullptr);
      },
      [&] {
        return gpuemit_split(1, &items, counts, a, b, &out, flags == 0 ? nullptr : numbers,
                             flags == 0 ? numbers : nullptr, GPUEMIT_DROP_OUTSIDE, nullptr);
      },
      [&] {
        return gpuemit_compact_segments(1, &items, keep, counts, a, &out, numbers, 0, nullptr);
      },
      [&] {
        gpuemit_offsets(counts, 0, numbers, nullptr);
        return gpuemit_compact_ranges(items, numbers, a, keep, out, nullptr, flags, nullptr);
      },
      [&] { return gpuemit_compact_ranges(items, counts, a, keep, out, numbers, flags, nullptr); },
      [&] {
        return gpuemit_gather_columns(2, from.data(), counts, a, to.data(),
                                      flags | GPUEMIT_FROM_END, nullptr);
      },
      [&] {
        return gpuemit_scatter_columns(2, from.data(), counts, a, to.data(),
                                       flags | GPUEMIT_FROM_END);
      },
      [&] { return gpuemit_compact_columns(2, from.data(), keep, to.data(), flags, nullptr); },
      [&] { return gpuemit_append_columns(2, from.data(), to.data(), nullptr); },
      [&] { return gpuemit_partition(counts, keep, numbers, out, flags, nullptr); },
      [&] { return gpuemit_indices_by_row(keep, a, b, numbers, out, nullptr); },
      [&] { return gpuemit_offsets(counts, a, numbers, nullptr); },
      [&] { return gpuemit_expand(counts, a, numbers, b == 0 ? nullptr : out, flags, nullptr); },
      [&] { return gpuemit_pack_slots(items, counts, a, layout, out, flags, nullptr); },
      [&] {
        return gpuemit_gather_ranges(items, counts, nullptr, a, out, numbers, flags, nullptr);
      },
      [&] { return gpuemit_mask(keep, out); },
      [&] { return gpuemit_fill_where(keep, item.data(), nullptr, bytes, out); },
      [&] { return gpuemit_unpack(items, keep, out); },
      [&] { return gpuemit_fill(item.data(), bytes, a, out); },
      [&] { return gpuemit_shift(items, a, item.data(), bytes, out); },
      [&] { return gpuemit_scatter(items, counts, a, out); },
      [&] { return gpuemit_buffer_share_length(items, 2, to.data(), nullptr); },
      [&] { return gpuemit_buffer_store_length(items, numbers); },
      [&] { return gpuemit_buffer_store_required(items, numbers); },
      [&] { return gpuemit_buffer_load_length(out, counts); },
      [&] {
        gpuemit_buffer_slice(out, a, b, view.out());
        return gpuemit_copy(view, out);
      },
      [&] {
        gpuemit_buffer_field(items, a, type, view.out());
        gpuemit_condition_nonzero(view, of_view.out());
        return gpuemit_count(of_view, &count);
      }};
  draw.tolerate(calls.at(draw.below(calls.size()))(), {&like_input, &of_integers});
}

// Each row has a string, and a list of it. Now and then an offset is damaged.
void select_from_table(Sequence& draw) {
  const int64_t rows = draw.below(40);
  Strings texts;
  for (int64_t row = 0; row < rows; ++row) texts.emplace_back(std::string(draw.below(9), 'a'));
  ArrowColumn strings = string_column(texts);
  ArrowColumn lists{
      "+l", rows, {{}, sequence(GPUEMIT_INT32, 0, rows + 1).bytes()}, {{"", strings}}};
  const bool is_damaged = rows > 1 && draw.below(4) == 3;
  if (is_damaged) {
    Bytes& offsets = (draw.below(2) == 0 ? strings : lists).buffers[1];
    offsets[4 + draw.below(4 * (rows - 1))] = draw.below(256);
  }
  Producer producer(draw.context(), struct_column({{"text", strings}, {"list", lists}}),
                    draw.below(2) == 0 ? Memory::kDevice : Memory::kPageable);
  const Table table = producer.import();

  Table result;
  gpuemit_status status = GPUEMIT_OK;
  std::function<Positions()> chosen;
  if (draw.below(2) == 0) {
    const KnownCondition& keep = draw.condition(rows);
    draw.refused_if(keep.length() != rows);
    status = gpuemit_table_filter(table, keep.handle, result.out());
    chosen = [&keep] { return integers_of(model::indices(keep.mask(), 0, GPUEMIT_INT64)); };
  } else {
    const KnownBuffer& list = draw.integers();
    status = gpuemit_table_take(table, list.handle, nullptr, result.out());
    chosen = [&list] { return integers_of(list.items); };
  }
  if (!draw.accepted(status == GPUEMIT_INVALID_DATA ? GPUEMIT_OK : status) || is_damaged) return;
  Strings expected;
  for (const int64_t row : chosen()) {
    if (row < 0 || row >= rows) {
      EXPECT_EQ(status, GPUEMIT_INVALID_DATA);
      return;
    }
    expected.push_back(texts[row]);
  }
  must(status);
  const Consumer consumer(result);
  EXPECT_EQ(strings_of(consumer.column(0)), expected);
  EXPECT_EQ(strings_of(*consumer.column(1).children[0]), expected);
}

void check_buffers(Sequence& draw) { draw.check_buffers(); }

struct Call {
  const char* name;
  void (*make)(Sequence&);
};

constexpr std::array kCalls{Call{"compact", compact},
                            Call{"count", count},
                            Call{"indices", indices},
                            Call{"append", append},
                            Call{"repeat", repeat},
                            Call{"copy_where", copy_where},
                            Call{"copy", copy},
                            Call{"rotate", rotate},
                            Call{"gather", gather},
                            Call{"write", write},
                            Call{"scatter", scatter},
                            Call{"split", split},
                            Call{"table", select_from_table},
                            Call{"clear", clear},
                            Call{"shorten", shorten},
                            Call{"reserve", reserve},
                            Call{"trim", trim},
                            Call{"destroy", destroy_buffer},
                            Call{"check", check_buffers},
                            Call{"anything", call_with_anything}};

}  // namespace

void run_sequence(gpuemit_context context, std::span<const uint8_t> choices) {
  Sequence sequence(context, choices);
  std::string history = "after the calls";
  while (sequence.has_choices()) {
    const Call& call = kCalls.at(sequence.below(kCalls.size()));
    history += std::string(" ") + call.name;
    run_described(history, [&] { call.make(sequence); });
  }
  run_described(history, [&] { sequence.check_buffers(); });
}

}  // namespace gpuemit::test
