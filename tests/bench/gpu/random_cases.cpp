#include "gpu/random_cases.hpp"

#include "groups.hpp"

namespace gpuemit::bench {

Draw::Draw(Harness& harness, int index)
    : harness_(harness),
      options_(harness.options()),
      name_(std::to_string(index)),
      next_(random_at(options_.seed, index)) {
  options_.setting.pace = pick({Pace::kQueued, Pace::kQueued, Pace::kReplayed, Pace::kWaited});
  if (one_in(4)) options_.setting.spare = number(10, 10'000);
}

double Draw::between(double least, double most) {
  constexpr int64_t kSteps = 1 << 30;
  return least * std::pow(most / least, static_cast<double>(below(kSteps)) / kSteps);
}

int64_t Draw::number(int64_t least, int64_t most) {
  const double real = between(static_cast<double>(least), static_cast<double>(most + 1));
  return std::max(std::min(static_cast<int64_t>(real), most), least);
}

int64_t Draw::items(int64_t item_bytes) {
  return std::max<int64_t>((number(1000, 1'000'000'000) >> options_.shrink) / item_bytes, 2);
}

int Draw::item_bytes() { return one_in(3) ? pick({3, 12, 16, 64}) : pick({1, 2, 4, 4, 8, 8}); }

int Draw::skipped() { return one_in(2) ? 0 : static_cast<int>(1 + below(15)); }

Layout Draw::layout() {
  return {one_in(3) ? static_cast<int>(number(2, kMostColumns)) : 1, item_bytes(), skipped()};
}

gpuemit_type Draw::integer_type(int64_t most) {
  for (;;) {
    const gpuemit_type type =
        pick({GPUEMIT_INT8, GPUEMIT_UINT8, GPUEMIT_INT16, GPUEMIT_UINT16, GPUEMIT_INT32,
              GPUEMIT_INT32, GPUEMIT_UINT32, GPUEMIT_INT64, GPUEMIT_UINT64});
    const int bits = 8 * scalar_bytes(type) - (is_signed(type) ? 1 : 0);
    if (static_cast<int>(std::bit_width<uint64_t>(most)) <= bits) return type;
  }
}

Workload Draw::workload(const Layout& layout, int64_t rows) {
  const int bytes = layout.item_bytes;
  Test test = pick({Test::kBits, Test::kBits, Test::kBytes, Test::kBytes, Test::kCompare,
                    Test::kCompare, Test::kWords, Test::kChanges, Test::kTerms, Test::kTerms});
  if (test == Test::kChanges && bytes != 1 && bytes != 4) test = Test::kCompare;
  if (test == Test::kCompare && bytes == 3) test = Test::kBytes;
  return {test,
          bytes,
          one_in(2) ? between(0.0001, 0.5) : static_cast<double>(1 + below(99)) / 100,
          rows,
          pick({Pattern::kRandom, Pattern::kRandom, Pattern::kClustered, Pattern::kHalfSparse,
                Pattern::kPeriodic}),
          layout.skipped,
          layout.columns,
          test == Test::kTerms ? static_cast<int>(2 + below(kMostTerms - 1)) : 0};
}

Workload Draw::workload(const Layout& layout) {
  Workload drawn = workload(layout, 1024);
  drawn.items = items(layout.row_bytes() + mask_bytes(drawn) / drawn.items);
  return drawn;
}

Counts Draw::counts(int64_t item_bytes, int64_t result_bytes, int64_t bound) {
  const Spread spread =
      pick({Spread::kUniform, Spread::kUniform, Spread::kOneInTwenty, Spread::kEmptyRuns,
            Spread::kStrided, Spread::kPowerLaw, Spread::kPowerLaw, Spread::kOneHuge});
  if (spread < Spread::kPowerLaw) {
    const int64_t most = number(1, std::min<int64_t>(bound, 200));
    return {spread, items(item_bytes + result_bytes * (1 + most / 2)), 0, most};
  }
  constexpr int64_t kMean = 4;
  const int64_t length = items(item_bytes + result_bytes * kMean);
  const int64_t most = spread == Spread::kOneHuge ? kMean * length : number(2, kMean * length);
  return {spread, length, 0, std::min(most, bound)};
}

Indices Draw::keys(int64_t items, int64_t places) {
  const Spacing spacing =
      pick({Spacing::kEven, Spacing::kEven, Spacing::kNearlySorted, Spacing::kHot,
            Spacing::kHeavyTail, Spacing::kGaps, Spacing::kStrided});
  return {spacing, items, places, spacing == Spacing::kStrided ? pick({1, 3, 32, 1024}) : 1};
}

void Draw::run(const std::string& name, const std::function<Measurement()>& measure) {
  constexpr std::array kPaces{"", "/replayed", "/waited"};
  const Setting& setting = options_.setting;
  harness_.run_case(name_ + "/" + name + kPaces.at(static_cast<size_t>(setting.pace)) +
                        (setting.spare == 0 ? "" : "/spare-" + std::to_string(setting.spare)),
                    measure);
}

namespace {

constexpr int kCases = 500;

void random_cases(Harness& harness) {
  std::vector<void (*)(Draw&)> lots;
  for (const auto& [name, family] : RandomFamily::all())
    lots.insert(lots.end(), family.weight, family.draw);
  for (int index = 0; index < kCases; ++index) {
    Draw draw(harness, index);
    lots[draw.below(std::ssize(lots))](draw);
  }
  harness.print_distribution();
}

const Group kRandomGroup{"random", "wide", random_cases,
                         "500 cases drawn from the seed, each beside its best peer"};

}  // namespace
}  // namespace gpuemit::bench
