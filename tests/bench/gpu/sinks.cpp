#include "gpu/sinks.hpp"

#include "gpu/counts_case.hpp"
#include "gpu/kernel.hpp"
#include "gpu/random_cases.hpp"
#include "groups.hpp"

namespace gpuemit::bench {
namespace {

struct NumberingCase : CountsCase {
  NumberingCase(const Options& options, const Counts& wanted, bool with_owners)
      : CountsCase(options, wanted), has_owners(with_owners) {}

  Array column(bool wanted) { return wanted ? array(kWordBytes, total) : Array{}; }

  Measurement compare(const Work& ours, Order order) {
    const Numbering by_hand{input.words(), column(true).words(), column(has_owners).words()};
    Peers peers{{"balanced", number_balanced(hand(), by_hand)},
                {"look-back", number_by_look_back(hand(), by_hand)},
                {"two passes", number_in_two_passes(hand(), by_hand)}};
    if (order == Order::kAny) peers.push_back({"atomic", number_by_atomics(hand(), by_hand)});
    return measure(
        ours, peers, clearing(by_hand.values, total * kWordBytes),
        (items + (has_owners ? 2 : 1) * total) * kWordBytes, [&] {
          return holds(values, by_hand.values, kWordBytes, total, order) &&
                 (!has_owners || holds(owners, by_hand.owners, kWordBytes, total, order));
        });
  }

  bool has_owners;
  Array input = random_array(kWordBytes, items);
  Array values = column(true);
  Array owners = column(has_owners);
};

void device_sinks(Harness& harness) {
  const int64_t items = harness.items(25);
  const auto run = [&](const std::string& name, Way way, bool takes_owners) {
    const auto with = [&](const char* counts, const Counts& shape, bool has_owners) {
      harness.run_case(name + "/" + counts,
                       [&] { return measure_way(harness.options(), way, shape, has_owners); });
    };
    with("0..16", up_to(16, items), false);
    with("5%", {Spread::kOneInTwenty, items, 0, 16}, false);
    with("0..3", up_to(3, items), false);
    if (takes_owners) with("two-columns", up_to(16, items), true);
  };
  run("any-order", Way::kSink, true);
  run("ordered", Way::kOrderedSink, true);
  run("tiled", Way::kTiledSink, true);
  run("counted", Way::kCountedSink, true);
  run("emit", Way::kEmit, true);
  run("hold", Way::kHold, false);
  run("count-and-emit", Way::kCountAndEmit, true);
  run("expand", Way::kExpand, true);
  for (const Counts& shape : {Counts{Spread::kPowerLaw, items, 0, items / 512},
                              Counts{Spread::kStrided, items, 0, items / 8, items / 16}}) {
    harness.run_case("expand/" + shape.name(),
                     [&] { return measure_way(harness.options(), Way::kExpand, shape); });
  }
  run("bounded", Way::kBoundedSink, false);
  run("collector", Way::kCollector, false);
  run("appender", Way::kAppender, false);
}

void draw_generator(Draw& draw) {
  const bool is_bounded = draw.one_in(2);
  const bool has_owners = draw.one_in(2);
  const Counts shape =
      draw.counts(2 * int64_t{kWordBytes}, int64_t{kWordBytes} * (has_owners ? 2 : 1),
                  is_bounded ? 16 : kLooseBound);
  const std::string rest = (has_owners ? "/2x4B/" : "/4B/") + shape.name();
  if (draw.one_in(3)) {
    return draw.run(
        (is_bounded ? "generators/run-time" : "generators/run-time-unbound") + rest,
        [&] { return measure_run_time(draw.options(), is_bounded ? 16 : 0, shape, has_owners); });
  }
  // The host launches these with the number of items.
  draw.options().setting.spare = 0;
  const std::pair<std::string, Way> way = is_bounded && draw.one_in(2)
                                              ? std::pair{"emit", Way::kEmit}
                                              : draw.pick({std::pair{"any-order", Way::kSink},
                                                           {"ordered", Way::kOrderedSink},
                                                           {"tiled", Way::kTiledSink},
                                                           {"counted", Way::kCountedSink},
                                                           {"count-and-emit", Way::kCountAndEmit},
                                                           {"expand", Way::kExpand}});
  draw.run("generators/" + way.first + rest,
           [&] { return measure_way(draw.options(), way.second, shape, has_owners); });
}

const RandomFamily kRandomGenerator{"generators", 2, draw_generator};
const Group kSinksGroup{"sinks", "gpu", device_sinks,
                        "Ways for 2^25 threads to make up to 16 rows each"};

}  // namespace

Measurement measure_way(const Options& options, Way way, const Counts& shape, bool has_owners) {
  NumberingCase gpu(options, shape, has_owners);
  const bool is_ordered = way != Way::kSink && way != Way::kBoundedSink && way != Way::kCollector &&
                          way != Way::kAppender;
  return gpu.compare(
      [&] {
        number_rows(way, {gpu.input.words(), gpu.segments.counts, gpu.items, gpu.counts,
                          gpu.values.buffer, gpu.owners.buffer, gpu.stream()});
      },
      is_ordered ? Order::kForward : Order::kAny);
}

Measurement measure_run_time(const Options& options, int64_t bound, const Counts& shape,
                             bool has_owners) {
  NumberingCase gpu(options, shape, has_owners);
  const Kernel kernel(
      gpu, std::string("for (uint32_t k = 0; k < counts[i]; ++k) { values.emit(input[i] + k);") +
               (has_owners ? " owners.emit(i); }" : " }"));
  kernel.reads("input", gpu.input.buffer);
  kernel.reads("counts", gpu.counts);
  kernel.emits("values", gpu.values.buffer, bound);
  if (has_owners) kernel.emits("owners", gpu.owners.buffer, bound);
  return gpu.compare(kernel.run_over(gpu.counts, gpu.count()), Order::kForward);
}

}  // namespace gpuemit::bench
