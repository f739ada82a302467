#include "support/where_trial.hpp"

#include <algorithm>
#include <sstream>
#include <string>

#include "support/fixture.hpp"

namespace gpuemit::test {
namespace {

std::string call_of(Writer writer) {
  constexpr std::array kNames{"mask", "fill_where", "fill_where", "copy_where", "unpack"};
  return std::string("gpuemit_") + kNames.at(static_cast<size_t>(writer));
}

std::string describe(const WhereTrial& trial) {
  std::ostringstream out;
  out << call_of(trial.writer) << (trial.writer == Writer::kFillBoth ? " with otherwise: " : ": ")
      << trial.setting << ", kept " << trial.pattern << " by " << trial.source << " ("
      << facts(trial.mask_type).name << "), room " << trial.room;
  return out.str();
}

class WhereRunner {
 public:
  WhereRunner(gpuemit_context context, const WhereTrial& trial)
      : trial_(trial),
        shape_(trial.setting.shape),
        length_(trial.setting.length),
        stage_(context, trial.setting),
        random_(stage_.random()),
        mask_(random_.mask(length_, trial.pattern)) {
    if (trial.source == Source::kOwnChanges && length_ > 0) mask_[0] = 1;
  }

  void run() {
    const bool replaced = replaces() && !reads_output();
    const int64_t room = replaced ? draw_room(random_, trial_.room, length_, shape_)
                                  : length_ + trial_.setting.spare;
    const Items before = replaced ? random_.items(shape_, random_.below(room + 1))
                                  : own_items(random_, trial_.source, shape_, mask_);
    Placed& output = stage_.output(before, room - before.length());
    const Keeper keeper(
        random_, trial_.source, trial_.mask_type, mask_, output,
        [&](Items column) -> gpuemit_buffer { return stage_.control(std::move(column)); });
    const Items values = draw_values();
    const gpuemit_status status = stage_.outcome(call(keeper, values, output));

    if (trial_.writer == Writer::kUnpack && values.length() < model::count(mask_)) {
      expect_failure(status, GPUEMIT_INVALID_DATA, "gpuemit_unpack: input");
      output.expect(before);
    } else {
      expect_replaced(status, call_of(trial_.writer), output,
                      written(replaced ? Items(shape_, length_) : before, values));
    }
    stage_.expect_inputs_unchanged();
  }

 private:
  [[nodiscard]] bool replaces() const {
    return trial_.writer == Writer::kMask || trial_.writer == Writer::kFillBoth;
  }

  [[nodiscard]] bool reads_output() const {
    const std::vector<Source> own = own_sources(shape_);
    return std::find(own.begin(), own.end(), trial_.source) != own.end();
  }

  // The input; or the item for kept places, and then that for the others.
  Items draw_values() {
    if (trial_.writer == Writer::kMask) return numbers(shape_.type, {1, 0});
    if (trial_.writer == Writer::kCopy) return random_.items(shape_, length_);
    if (trial_.writer != Writer::kUnpack) return random_.items(shape_, 2);
    return random_.items(shape_, draw_room(random_, trial_.room, model::count(mask_), shape_));
  }

  gpuemit_status call(gpuemit_condition condition, const Items& values, gpuemit_buffer output) {
    switch (trial_.writer) {
      case Writer::kMask:
        return gpuemit_mask(condition, output);
      case Writer::kCopy:
        return gpuemit_copy_where(stage_.input(values), condition, output);
      case Writer::kUnpack:
        return gpuemit_unpack(stage_.input(values), condition, output);
      default:
        return gpuemit_fill_where(condition, values.at(0), replaces() ? values.at(1) : nullptr,
                                  values.item_bytes(), output);
    }
  }

  // The model.
  [[nodiscard]] Items written(Items places, const Items& values) const {
    int64_t next = 0;
    for (int64_t i = 0; i < length_; ++i) {
      if (mask_[i] == 0 && !replaces()) continue;
      int64_t from = 1 - mask_[i];
      if (trial_.writer == Writer::kCopy) from = i;
      if (trial_.writer == Writer::kUnpack) from = next++;
      std::copy_n(values.at(from), values.item_bytes(), places.at(i));
    }
    return places;
  }

  const WhereTrial& trial_;
  Shape shape_;
  int64_t length_;
  Stage stage_;
  Random& random_;
  Mask mask_;
};

}  // namespace

std::vector<Source> own_sources(Shape shape) {
  if (shape.width > 1) return {Source::kOwnField};
  if (shape.is_bits()) return {Source::kOwnValue, Source::kOwnChanges};
  return {Source::kOwnValue, Source::kOwnChanges, Source::kOwnField};
}

WhereTrial draw_where(Random& random, Writer writer, Shape shape, int64_t length) {
  if (writer == Writer::kMask) shape.width = 1;
  WhereTrial trial{.setting = draw_setting(random, shape, length), .writer = writer};
  trial.pattern = random.chance(0.2) ? Pattern{0.9, Pattern::kHalfSparse} : random.pick(patterns());
  trial.mask_type = random.pick(std::array{GPUEMIT_BIT, GPUEMIT_UINT8, random.pick(kTypes)});
  const Source compared = trial.mask_type == GPUEMIT_BIT ? Source::kMask : Source::kOtherColumn;
  trial.source = random.pick(std::array{Source::kMask, Source::kMask, Source::kMask, compared,
                                        Source::kTwoTerms, random.pick(own_sources(shape))});
  trial.room = random.chance(0.5) ? Room::kAmple : Room::kExact;
  return trial;
}

void run(gpuemit_context context, const WhereTrial& trial) {
  run_described(describe(trial), [&] { WhereRunner(context, trial).run(); });
}

}  // namespace gpuemit::test
