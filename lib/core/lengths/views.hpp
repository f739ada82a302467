// A buffer and its slices are views of one memory, and a fault in writing one concerns those that
// overlap it. This finds the ones that may carry a fault, however many others there are.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

namespace gpuemit::core {

struct Length;

class View {
 public:
  // Of the whole memory, however it grows.
  explicit View(Length& whole);
  // Of some of the bits of the same memory as `parent`.
  View(Length& slice, const View& parent, int64_t first_bit, int64_t bits);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() { set_suspect(false); }

  [[nodiscard]] Length& length() const { return length_; }
  // It outlives the handles of its slices.
  [[nodiscard]] Length& whole() const { return family_->whole; }

  // Whether it may carry a fault. This allocates nothing.
  void set_suspect(bool is_suspect) noexcept;

  // A suspect needs to pass its fault to another view only once for each time that it is written.
  void note_written() { written_at_ = ++family_->clock; }
  [[nodiscard]] bool was_written() const { return written_at_ != 0; }
  void note_informed() { informed_at_ = family_->clock; }
  [[nodiscard]] bool has_news_for(const View& other) const {
    return written_at_ > other.informed_at_;
  }

  // Calls visit(view) for each other suspect that overlaps this view.
  template <class Visit>
  void for_each_suspect(Visit visit) const {
    const Suspects& all = family_->suspects;
    for (auto at = all.begin(); at != all.end();) {
      const int level = at->first.first;
      at = all.lower_bound({level, begin_ - (int64_t{1} << level)});
      for (; at != all.end() && at->first < Key{level, end_}; ++at) {
        if (at->second != this && at->second->end_ > begin_) visit(*at->second);
      }
      at = all.lower_bound({level + 1, 0});
    }
  }

 private:
  // The level and the first bit. A view has fewer than 2^level bits, and at least half as many.
  using Key = std::pair<int, int64_t>;
  using Suspects = std::multimap<Key, View*>;

  struct Family {
    explicit Family(Length& of) : whole(of) {}

    Length& whole;
    Suspects suspects;
    uint64_t clock = 0;
  };

  View(Length& length, std::shared_ptr<Family> family, int64_t begin, int64_t end);

  Length& length_;
  std::shared_ptr<Family> family_;
  int64_t begin_;
  int64_t end_;
  Suspects::node_type node_;  // Empty while it is among the suspects, at `place_`.
  Suspects::iterator place_;
  uint64_t written_at_ = 0;
  uint64_t informed_at_ = 0;
};

}  // namespace gpuemit::core
