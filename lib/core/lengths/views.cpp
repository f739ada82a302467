#include "core/lengths/views.hpp"

#include <bit>

#include "core/types.hpp"

namespace gpuemit::core {

View::View(Length& whole) : View(whole, std::make_shared<Family>(whole), 0, 8 * kMaxBytes) {}

View::View(Length& slice, const View& parent, int64_t first_bit, int64_t bits)
    : View(slice, parent.family_, first_bit, first_bit + bits) {}

View::View(Length& length, std::shared_ptr<Family> family, int64_t begin, int64_t end)
    : length_(length), family_(std::move(family)), begin_(begin), end_(end) {
  const auto level = static_cast<int>(std::bit_width(static_cast<uint64_t>(end - begin)));
  Suspects one{{{level, begin}, this}};
  node_ = one.extract(one.begin());
}

void View::set_suspect(bool is_suspect) noexcept {
  if (is_suspect == node_.empty()) return;
  if (is_suspect) {
    place_ = family_->suspects.insert(std::move(node_));
  } else {
    node_ = family_->suspects.extract(place_);
  }
}

}  // namespace gpuemit::core
