#include "cliffs.hpp"

#include "groups.hpp"
#include "scene.hpp"

namespace gpuemit::bench {
namespace {

using Setup = std::function<Work(Scene&)>;

struct Cliffs {
  // Short calls are timed in runs, so that the wait does not hide them.
  void run(const std::string& name, const Setup& setup) const {
    harness.run_case(name, [&] {
      constexpr double kShortMicros = 100;
      constexpr int kShortRuns = 64;
      Scene scene(device, 1);
      const Work work = setup(scene);
      const auto micros_each = [&](int runs) {
        return wall_micros(harness.options().repeats,
                           [&] {
                             for (int k = 0; k < runs; ++k) work();
                             scene.wait();
                           }) /
               runs;
      };
      Measurement result;
      result.micros = micros_each(1);
      if (result.micros < kShortMicros) result.micros = micros_each(kShortRuns);
      Scene expected("cpu", std::max(usable_cores(), 3));
      setup(expected)();
      result.agrees = scene.results() == expected.results();
      return result;
    });
  }

  Harness& harness;
  const char* device;
  int64_t items;
};

Setup compact_all(const std::vector<int>& item_bytes, int64_t rows) {
  return [=](Scene& scene) -> Work {
    std::vector<gpuemit_buffer> inputs;
    std::vector<gpuemit_buffer> outputs;
    for (const int bytes : item_bytes) {
      inputs.push_back(scene.random(bytes, rows));
      outputs.push_back(scene.output(bytes, rows));
    }
    return [=, keep = scene.half(rows)] {
      check(gpuemit_compact_columns(static_cast<int32_t>(inputs.size()), inputs.data(), keep,
                                    outputs.data(), 0, nullptr));
    };
  };
}

void item_sizes(const Cliffs& cliffs) {
  const int64_t bytes = 4 * cliffs.items;
  for (const int size : {1, 3, 4, 17, 129, 8192}) {
    const int64_t items = bytes / size + 1;
    cliffs.run("compact/" + std::to_string(size) + "B", compact_all({size}, items));
    cliffs.run("unpack/" + std::to_string(size) + "B", [=](Scene& scene) -> Work {
      return [input = scene.random(size, items), keep = scene.half(items),
              out = scene.output(size, items)] { check(gpuemit_unpack(input, keep, out)); };
    });
  }
  cliffs.run("compact/bits", compact_all({0}, 4 * bytes));
  for (const int columns : {16, 1024}) {
    cliffs.run("compact/" + std::to_string(columns) + "x4B",
               compact_all(std::vector(columns, 4), cliffs.items / columns + 1));
  }
  cliffs.run("compact/4x4B-with-validity", compact_all({4, 0, 4, 0, 4, 0, 4, 0}, cliffs.items / 4));
}

// Groups of items, which offsets bound.
struct Lengths {
  gpuemit_buffer counts;
  gpuemit_buffer offsets;
  int64_t groups;
  int64_t total;
};

Work filter_strings(Scene& scene, const Lengths& all) {
  return [all, input = scene.random(1, all.total), keep = scene.half(all.groups),
          out = scene.output(1, all.total), offsets = scene.output(4, all.groups + 1)] {
    check(gpuemit_compact_ranges(input, all.offsets, 0, keep, out, offsets, 0, nullptr));
  };
}

Work join_strings(Scene& scene, const Lengths& all) {
  return [all, input = scene.random(1, all.total), out = scene.output(1, all.total)] {
    check(gpuemit_gather_ranges(input, all.offsets, nullptr, 0, out, nullptr, 0, nullptr));
  };
}

Work filter_segments(Scene& scene, const Lengths& all) {
  return [all, input = scene.random(1, all.total), keep = scene.half(all.total),
          out = scene.output(1, all.total), offsets = scene.output(4, all.groups + 1)] {
    check(gpuemit_compact_segments(1, &input, keep, all.offsets, 0, &out, offsets, 0, nullptr));
  };
}

Work repeat_bytes(Scene& scene, const Lengths& all) {
  return [all, input = scene.random(1, all.groups), out = scene.output(1, all.total)] {
    check(gpuemit_repeat(input, all.counts, out, 0, nullptr));
  };
}

// Each shape but the last has about two items for each group, which weigh less than its offset.
void group_lengths(const Cliffs& cliffs) {
  const int64_t n = cliffs.items;
  const auto of = [](Counts counts) { return [=](int64_t i) { return count_at(counts, i); }; };
  const std::vector<std::pair<const char*, std::function<uint32_t(int64_t)>>> shapes{
      {"2-each", of({Spread::kUniform, n, 2, 2})},
      {"0..4", of(up_to(4, n))},
      {"one-in-20", of({Spread::kOneInTwenty, n, 0, 80})},
      {"one-in-1000", of({Spread::kStrided, n, 0, 2000, 1000})},
      {"heavy-tail", of({Spread::kPowerLaw, n, 0, 64})},
      {"a-tenth-empty", [=](int64_t i) { return 10 * i / n == 4 ? 0 : count_at(up_to(4, n), i); }},
      {"all-in-the-first", [=](int64_t i) { return i == 0 ? 2 * n : 0; }},
      {"all-in-the-last", [=](int64_t i) { return i == n - 1 ? 2 * n : 0; }},
      {"few-in-one-in-1000", of({Spread::kStrided, n, 0, 8, 1000})}};
  for (const auto& call : {std::pair{"filter-strings/", &filter_strings},
                           {"join-strings/", &join_strings},
                           {"segments/", &filter_segments},
                           {"repeat/", &repeat_bytes}}) {
    for (const auto& shape : shapes) {
      cliffs.run(call.first + std::string(shape.first), [&](Scene& scene) {
        Lengths all{scene.words(n, shape.second), scene.empty(4, n + 1), n, 0};
        check(gpuemit_offsets(all.counts, 0, all.offsets, &all.total));
        return call.second(scene, all);
      });
    }
  }
}

void table_columns(const Cliffs& cliffs) {
  const int64_t cells = std::max(409'600 >> cliffs.harness.options().shrink, 6400);
  const auto run = [&](const char* kind, int count, bool has_nulls, bool is_text) {
    cliffs.run("tables/" + std::to_string(count) + kind, [=](Scene& scene) -> Work {
      const int64_t rows = cells / count;
      std::vector<BatchColumn> columns(count);
      for (BatchColumn& column : columns) {
        column = {4, data_of(scene.random(4, rows))};
        if (has_nulls) column.validity = data_of(scene.random(0, rows));
        if (is_text)
          column.offsets = data_of(scene.words(rows + 1, [](int64_t i) { return 4 * i; }));
      }
      return [&batch = scene.batch(rows, columns), keep = scene.half(rows)] {
        check(gpuemit_table_filter(batch.table(), keep, batch.new_result()));
      };
    });
  };
  for (const int count : {1, 10, 100}) {
    run("-of-words", count, false, false);
    run("-with-nulls", count, true, false);
    run("-of-strings", count, false, true);
  }
}

// A scatter in any order has one result if all of its items are alike.
Setup scatter_ones(int item_bytes, const Indices& shape) {
  return [=](Scene& scene) -> Work {
    return [input = scene.ones(item_bytes, shape.items), places = scene.indices(shape),
            out = scene.output(item_bytes, shape.places)] {
      check(gpuemit_scatter_columns(1, &input, places, 0, &out, GPUEMIT_UNORDERED));
    };
  };
}

Setup move_words(decltype(gpuemit_gather)* call, const Indices& shape) {
  return [=](Scene& scene) -> Work {
    return [call, input = scene.random(4, shape.items), places = scene.indices(shape),
            out = scene.output(4, shape.items)] { check(call(input, places, 0, out)); };
  };
}

Setup split_words(const Indices& shape) {
  return [=](Scene& scene) -> Work {
    return [shape, input = scene.random(4, shape.items), keys = scene.indices(shape),
            out = scene.output(4, shape.items), offsets = scene.output(4, shape.places + 1)] {
      check(gpuemit_split(1, &input, keys, 0, shape.places, &out, offsets, nullptr, 0, nullptr));
    };
  };
}

void index_spacings(const Cliffs& cliffs) {
  const int64_t n = cliffs.items;
  for (const Spacing spacing :
       {Spacing::kReversed, Spacing::kNearlySorted, Spacing::kEven, Spacing::kHeavyTail,
        Spacing::kGaps, Spacing::kTwoPlaces, Spacing::kOnePlace}) {
    const Indices shape{spacing, n, n};
    const std::string name = shape.spacing_name();
    cliffs.run("gather/" + name, move_words(gpuemit_gather, shape));
    cliffs.run("scatter/" + name, move_words(gpuemit_scatter, shape));
    cliffs.run("scatter-any-order/" + name, scatter_ones(4, shape));
    cliffs.run("scatter-bits/" + name, scatter_ones(0, shape));
    cliffs.run("split/" + name, split_words({spacing, n, n / 64 + 1}));
  }
}

void axis_shapes(const Cliffs& cliffs) {
  const auto n = detail::round_up<int64_t>(cliffs.items, 6000);
  const std::vector<std::pair<int64_t, int64_t>> shapes{{2, 1},     {3, 1},     {1000, 1},
                                                        {n, 1},     {1000, 3},  {60, 100},
                                                        {n / 3, 3}, {2, n / 2}, {n / 1000, 1000}};
  for (const auto& shape : shapes) {
    const int64_t extent = shape.first;
    const int64_t inner = shape.second;
    const std::string name = std::to_string(n / extent / inner) + "x" + std::to_string(extent) +
                             "x" + std::to_string(inner);
    cliffs.run("rotate-bits/" + name, [=](Scene& scene) -> Work {
      return [=, input = scene.random(0, n), out = scene.output(0, n)] {
        check(gpuemit_rotate_axis(input, inner, extent, 1, out));
      };
    });
    cliffs.run("shift-bytes/" + name, [=](Scene& scene) -> Work {
      return [=, input = scene.random(1, n), out = scene.output(1, n)] {
        check(gpuemit_shift_axis(input, inner, extent, 1, nullptr, 0, out));
      };
    });
    cliffs.run("count-axis/" + name, [=](Scene& scene) -> Work {
      return [=, keep = compared(scene.random(1, n), GPUEMIT_LT, 128),
              out = scene.output(extent < 256 ? 1 : 4, n / extent)] {
        check(gpuemit_count_axis(keep, inner, extent, out));
      };
    });
  }
}

// Only the device knows that each buffer has one item.
void one_item(const Cliffs& cliffs) {
  struct Buffers {
    gpuemit_buffer zero;
    gpuemit_buffer one;
    gpuemit_condition all;
    gpuemit_buffer out;
  };
  using B = const Buffers&;
  const std::vector<std::pair<const char*, gpuemit_status (*)(B)>> calls{
      {"copy", [](B b) { return gpuemit_copy(b.one, b.out); }},
      {"compact", [](B b) { return gpuemit_compact(b.one, b.all, b.out, 0, nullptr); }},
      {"repeat", [](B b) { return gpuemit_repeat(b.one, b.one, b.out, 0, nullptr); }},
      {"gather", [](B b) { return gpuemit_gather(b.one, b.zero, 0, b.out); }},
      {"scatter", [](B b) { return gpuemit_scatter(b.one, b.zero, 0, b.out); }},
      {"gather_ranges",
       [](B b) {
         return gpuemit_gather_ranges(b.one, b.zero, b.one, 0, b.out, nullptr, 0, nullptr);
       }},
      {"split", [](B b) {
         return gpuemit_split(1, &b.one, b.zero, 0, 8, &b.out, nullptr, nullptr, 0, nullptr);
       }}};
  for (const auto& call : calls) {
    for (const int64_t capacity : {int64_t{1}, cliffs.items}) {
      cliffs.run("one-item/" + std::string(call.first) + "/in-" + std::to_string(capacity),
                 [&](Scene& scene) -> Work {
                   gpuemit_buffer length = scene.words(1, [](int64_t /*i*/) { return 1; });
                   Buffers buffers{scene.empty(4, capacity), scene.empty(4, capacity), nullptr,
                                   scene.output(4, capacity)};
                   check(gpuemit_copy(length, buffers.one));
                   for (gpuemit_buffer buffer : {buffers.zero, buffers.one, buffers.out})
                     scene.hide_length(buffer, length);
                   buffers.all = nonzero(buffers.one);
                   return [=] { check(call.second(buffers)); };
                 });
    }
  }
}

void cpu_cliffs(Harness& harness) {
  run_cliffs(harness, "cpu", 21);
  harness.print_cliffs();
}

const Group kCpuCliffsGroup{"cpu-cliffs", "cpu", cpu_cliffs,
                            "One thread, 2^21 items in many shapes, by family"};

}  // namespace

void run_cliffs(Harness& harness, const char* device, int power) {
  const Cliffs cliffs{harness, device, std::max<int64_t>(harness.items(power), 64)};
  for (const auto family :
       {item_sizes, group_lengths, table_columns, index_spacings, axis_shapes, one_item})
    family(cliffs);
}

}  // namespace gpuemit::bench
