#include <algorithm>
#include <cstring>

#include "by_hand.hpp"

namespace gpuemit::bench {
namespace {

Particle load(const Columns& columns, int row) {
  Particle particle;
  for (int k = 0; k < kReals; ++k) particle.reals[k] = columns.reals[k][row];
  for (int k = 0; k < kIntegers; ++k) particle.integers[k] = columns.integers[k][row];
  return particle;
}

void store(const Columns& columns, int row, const Particle& particle) {
  for (int k = 0; k < kReals; ++k) columns.reals[k][row] = particle.reals[k];
  for (int k = 0; k < kIntegers; ++k) columns.integers[k][row] = particle.integers[k];
}

class OnCpu final : public ByHand {
 public:
  explicit OnCpu(int capacity)
      : leavers_(capacity + 1), rows_(capacity), order_(capacity), out_(capacity), in_(capacity) {}

  int migrate(Columns& columns, Columns& /*spare*/, int length, const int32_t* ranks,
              bool is_ordered) override {
    const int own = counts_.rank;
    int leaving = 0;
    for (int row = 0; row < length; ++row) {
      leavers_[leaving] = row;
      leaving += ranks[row] != own ? 1 : 0;
    }
    std::ranges::fill(counts_.to, 0);
    for (int i = 0; i < leaving; ++i) ++counts_.to[ranks[leavers_[i]]];
    counts_.share();
    std::vector<int> next = counts_.to_starts;
    if (is_ordered) {
      for (int i = 0; i < leaving; ++i)
        out_[next[ranks[leavers_[i]]]++] = load(columns, leavers_[i]);
      leavers_[leaving] = length;
      for (double* column : columns.reals) close_gaps(column, leaving);
      for (int32_t* column : columns.integers) close_gaps(column, leaving);
      length -= leaving;
    } else {
      // From the end, so that the last row is always one that stays.
      for (int i = leaving - 1; i >= 0; --i) {
        out_[--next[ranks[leavers_[i]] + 1]] = load(columns, leavers_[i]);
        store(columns, leavers_[i], load(columns, --length));
      }
    }
    return length + deliver(columns, length);
  }

  void plan(const int32_t* rows, const int32_t* ranks, int entries) override {
    std::ranges::fill(counts_.to, 0);
    for (int j = 0; j < entries; ++j) ++counts_.to[ranks[j]];
    counts_.share();
    std::vector<int> next = counts_.to_starts;
    for (int j = 0; j < entries; ++j) {
      const int place = next[ranks[j]]++;
      order_[place] = j;
      rows_[place] = rows[j];
    }
  }

  int send(const Columns& columns, int length) override {
    const int entries = counts_.sent();
    for (int j = 0; j < entries; ++j) out_[j] = load(columns, rows_[j]);
    return deliver(columns, length);
  }

  void reply(const Columns& columns, int length, const Columns& answers) override {
    auto* out = reinterpret_cast<double*>(out_.data());
    auto* in = reinterpret_cast<double*>(in_.data());
    const int ghosts = counts_.received();
    const int entries = counts_.sent();
    for (int j = 0; j < ghosts; ++j) {
      for (int k = 0; k < kForces; ++k) out[kForces * j + k] = columns.reals[k][length + j];
    }
    counts_.reply(out, in);
    for (int j = 0; j < entries; ++j) {
      for (int k = 0; k < kForces; ++k) answers.reals[k][order_[j]] = in[kForces * j + k];
    }
  }

 private:
  template <class Item>
  void close_gaps(Item* column, int leaving) const {
    for (int i = 0; i < leaving; ++i) {
      Item* gap = column + leavers_[i];
      std::memmove(gap - i, gap + 1, (leavers_[i + 1] - leavers_[i] - 1) * sizeof(Item));
    }
  }

  int deliver(const Columns& columns, int length) {
    counts_.send(out_.data(), in_.data());
    const int arrivals = counts_.received();
    for (int j = 0; j < arrivals; ++j) store(columns, length + j, in_[j]);
    return arrivals;
  }

  Counts counts_;
  std::vector<int> leavers_, rows_, order_;
  std::vector<Particle> out_, in_;
};

}  // namespace

std::unique_ptr<ByHand> by_hand_on_cpu(int capacity) { return std::make_unique<OnCpu>(capacity); }

}  // namespace gpuemit::bench
