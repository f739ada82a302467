// Conditional writes, beside a kernel for any shape and each fixed strategy that suits the case.
#include "gpu/select_case.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

constexpr uint32_t kOnes = 0x01010101;
constexpr int kLongestItem = 64;
constexpr int kWholeVectors = 128;

bool is_aligned(const Workload& workload) {
  return workload.skipped == 0 && workload.items % kWholeVectors == 0;
}

int64_t count_kept(const SelectCase& gpu) {
  int64_t kept = 0;
  check(gpuemit_count(gpu.condition, &kept));
  return kept;
}

// Each side starts from the same random output. Running it again changes nothing more.
Measurement compare_writes(SelectCase& gpu, const Work& ours, const Peers& peers,
                           int64_t items_moved) {
  const Workload& workload = gpu.workload;
  const auto reset = [&](std::byte* output) {
    generate_bytes(kOutputSequence, workload.items * workload.item_bytes, output, gpu.stream());
  };
  Measurement result;
  reset(gpu.output.data);
  result.micros = gpu.micros(ours);
  gpu.run_peers(
      result, peers, [&] { reset(gpu.expected); },
      [&] { return gpu.holds(gpu.output, gpu.expected, workload.item_bytes, workload.items); });
  result.produced = count_kept(gpu);
  result.limit_micros = limit_micros(tested_bytes(workload) + items_moved * workload.item_bytes);
  return result;
}

Peers writes_by_hand(const SelectCase& gpu, const Choice& choice) {
  const Workload& workload = gpu.workload;
  Peers peers{{"any shape", [&, choice] {
                 choose_by_hand(gpu.selection.predicate, choice, workload.item_bytes,
                                workload.items, gpu.expected, gpu.stream());
               }}};
  if (!is_aligned(workload) || workload.test > Test::kBytes || choice.otherwise != nullptr ||
      (workload.item_bytes != 1 && workload.item_bytes != 4)) {
    return peers;
  }
  const MaskedWrite write{workload, gpu.cub.mask, choice.kept, kOnes, gpu.expected};
  const auto add = [&](const char* name, Strategy strategy) {
    peers.push_back({name, [=, stream = gpu.stream()] { plain_write(strategy, write, stream); }});
  };
  if (choice.leaves_others) {
    add("if", Strategy::kIf);
    add("selective", Strategy::kSelective);
    add("blend", Strategy::kBlend);
  } else {
    add("whole", Strategy::kWhole);
  }
  return peers;
}

Measurement fill_places(SelectCase& gpu, bool leaves_others) {
  const std::vector<uint8_t> ones(kLongestItem, 1);
  const std::vector<uint8_t> zeros(kLongestItem, 0);
  const Work ours = [&] {
    check(gpuemit_fill_where(gpu.condition, ones.data(), leaves_others ? nullptr : zeros.data(),
                             gpu.workload.item_bytes, gpu.output.buffer));
  };
  return compare_writes(gpu, ours, writes_by_hand(gpu, {nullptr, nullptr, leaves_others}),
                        leaves_others ? count_kept(gpu) : gpu.workload.items);
}

Measurement measure_fill_where(SelectCase& gpu) { return fill_places(gpu, true); }

Measurement measure_otherwise(SelectCase& gpu) { return fill_places(gpu, false); }

Measurement measure_copy_where(SelectCase& gpu) {
  const Work ours = [&] {
    check(gpuemit_copy_where(gpu.input.buffer, gpu.condition, gpu.output.buffer));
  };
  return compare_writes(gpu, ours, writes_by_hand(gpu, {gpu.input.data, nullptr, true}),
                        2 * count_kept(gpu));
}

Measurement measure_merge(SelectCase& gpu) {
  const Workload& workload = gpu.workload;
  const Array other = gpu.random_array(workload.item_bytes, workload.items, workload.skipped);
  Peers peers = writes_by_hand(gpu, {gpu.input.data, other.data, false});
  if (is_aligned(workload) && workload.test == Test::kBytes && workload.item_bytes == kWordBytes) {
    peers.push_back({"whole", [&] {
                       plain_merge(gpu.input.words(), other.words(),
                                   static_cast<const uint8_t*>(gpu.cub.mask), workload.items,
                                   gpu.theirs[0].words(), gpu.stream());
                     }});
  }
  const Work ours = [&] {
    check(gpuemit_merge(gpu.input.buffer, other.buffer, gpu.condition, gpu.output.buffer));
  };
  return compare_writes(gpu, ours, peers, 3 * workload.items);
}

Measurement measure_unpack(SelectCase& gpu) {
  const Work ours = [&] {
    check(gpuemit_unpack(gpu.input.buffer, gpu.condition, gpu.output.buffer));
  };
  const Work peer = [&, packer = gpu.packer()] {
    packer.pack(gpu.inputs.table, gpu.theirs.table, Packing::kUnpack);
  };
  return compare_writes(gpu, ours, {{"count+unpack", peer}}, 2 * count_kept(gpu));
}

// `kind` is that of the mask that is written. The items are a multiple of 8.
Measurement measure_mask(SelectCase& gpu, Test kind) {
  const int64_t items = gpu.workload.items;
  const Workload written{kind, kWordBytes, gpu.workload.fraction, items};
  const Array mask = gpu.typed_array(mask_type(kind), items);
  const Array expected = gpu.typed_array(mask_type(kind), items);
  const int64_t bytes = mask_bytes(written);

  Measurement result;
  result.micros = gpu.micros([&] { check(gpuemit_mask(gpu.condition, mask.buffer)); });
  Peers peers{{"any shape", [&, packer = gpu.packer()] {
                 if (kind == Test::kBits) return packer.mark(expected.words());
                 choose_by_hand(gpu.selection.predicate, {}, 1, items, expected.data, gpu.stream());
               }}};
  if (is_aligned(gpu.workload) && gpu.workload.test == Test::kCompare &&
      gpu.workload.item_bytes == kWordBytes) {
    peers.push_back(
        {"plain", [&] { plain_mask(written, gpu.input.words(), expected.data, gpu.stream()); }});
  }
  gpu.run_peers(result, peers, gpu.clearing(expected.data, bytes), [&] {
    return length_of(mask.buffer) == items &&
           gpu.checksum(mask.data, 1, bytes) == gpu.checksum(expected.data, 1, bytes);
  });
  result.produced = items;
  result.limit_micros = limit_micros(tested_bytes(gpu.workload) + bytes);
  return result;
}

Measurement measure_bit_mask(SelectCase& gpu) { return measure_mask(gpu, Test::kBits); }

Measurement measure_byte_mask(SelectCase& gpu) { return measure_mask(gpu, Test::kBytes); }

void write_where(Harness& harness) {
  const auto run = [&](const std::string& call, const MeasureSelection& measure, Test test,
                       int item_bytes, std::initializer_list<double> fractions,
                       Pattern pattern = Pattern::kRandom) {
    for (const double fraction : fractions) {
      const Workload workload{test, item_bytes, fraction, harness.items(kGpuItemsPower), pattern};
      run_selection(harness, call + "/" + full_name(workload), workload, measure);
    }
  };
  for (const auto& [call, measure] :
       {std::pair{"fill", &measure_fill_where}, {"copy", &measure_copy_where}}) {
    run(call, measure, Test::kBytes, 4, {0.0001, 0.01, 0.1, 0.3, 0.5, 0.9});
    run(call, measure, Test::kBytes, 4, {0.5, 0.9}, Pattern::kHalfSparse);
    run(call, measure, Test::kBytes, 1, {0.01, 0.5});
    run(call, measure, Test::kBits, 4, {0.01, 0.5});
  }
  run("otherwise", measure_otherwise, Test::kBytes, 4, {0.5});
  run("merge", measure_merge, Test::kBytes, 4, {0.5});
  run("byte-mask", measure_byte_mask, Test::kCompare, 4, {0.5});
  run("bit-mask", measure_bit_mask, Test::kCompare, 4, {0.5});
  run("unpack", measure_unpack, Test::kBytes, 4, {0.01, 0.1, 0.5, 0.9});
}

void write_few(Harness& harness) {
  for_short_calls(harness, [&](const Options& options, int64_t rows, const std::string& suffix) {
    const auto run = [&](const char* call, const MeasureSelection& measure, Test test,
                         int item_bytes, int skipped) {
      const Workload workload{test, item_bytes, 0.5, rows, Pattern::kRandom, skipped};
      harness.run_case(call + full_name(workload) + suffix, [&] {
        SelectCase gpu(options, workload);
        return measure(gpu);
      });
    };
    run("fill/", measure_fill_where, Test::kBytes, 4, 0);
    run("copy/", measure_copy_where, Test::kBits, 12, 1);
    run("merge/", measure_merge, Test::kCompare, 8, 0);
    run("byte-mask/", measure_byte_mask, Test::kCompare, 4, 3);
    run("bit-mask/", measure_bit_mask, Test::kCompare, 4, 0);
  });
}

void draw_write(Draw& draw) {
  const auto [call, measure] = draw.pick({std::pair{"where/fill", &measure_fill_where},
                                          {"where/copy", &measure_copy_where},
                                          {"where/otherwise", &measure_otherwise},
                                          {"where/merge", &measure_merge},
                                          {"where/bit-mask", &measure_bit_mask},
                                          {"where/byte-mask", &measure_byte_mask},
                                          {"where/unpack", &measure_unpack}});
  Workload workload = draw.workload({1, draw.item_bytes(), draw.skipped()});
  // The quickest peers need whole, aligned vectors.
  workload.items =
      detail::round_up<int64_t>(workload.items, workload.skipped == 0 ? kWholeVectors : 8);
  run_selection(draw, call, workload, measure);
}

const RandomFamily kRandomWrite{"where", 2, draw_write};
const Group kShortWhereGroup{"short-where", "wide", write_few,
                             "Conditional writes of 1,024 to a million items"};
const Group kWhereGroup{"where", "gpu", write_where, "Conditional writes of 2^28 items"};

}  // namespace
}  // namespace gpuemit::bench
