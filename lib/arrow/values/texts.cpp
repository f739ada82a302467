#include "arrow/values/texts.hpp"

#include <cstring>
#include <unordered_set>

#include "arrow/copy.hpp"
#include "arrow/select/totals.hpp"
#include "arrow/values/table_column.hpp"
#include "core/bits.hpp"

namespace gpuemit::arrow {
namespace {

template <class Integer>
int64_t load(const std::byte* data, int64_t index) {
  Integer value = 0;
  std::memcpy(&value, data + index * sizeof value, sizeof value);
  return value;
}

// A column's values, on the host.
class Texts {
 public:
  Texts(core::Context& context, const TextColumn& source)
      : field_(source.field),
        column_(source.on_host ? source.column
                               : copy_column(Workspace(context, true), field_, source.column)) {}

  [[nodiscard]] bool is_null(int64_t row) const {
    const int64_t bit = column_.offset + row;
    return column_.may_have_nulls() &&
           (std::to_integer<int>(column_.validity.get()[bit / 8]) >> bit % 8 & 1) == 0;
  }

  [[nodiscard]] std::string_view operator[](int64_t row) const {
    const std::byte* values = column_.values.get();
    if (field_.layout == Layout::kView) return viewed(values + 16 * (column_.first_item + row));
    if (field_.layout == Layout::kFixed) {
      const int64_t size = field_.values.width * field_.items_per_row;
      return text(values + column_.first_item * field_.values.width + row * size, size);
    }
    const int64_t begin = offset(row);
    const int64_t end = offset(row + 1);
    if (begin < column_.first_item || end < begin || end > column_.first_item + column_.items) {
      fail_for_offsets(field_);
    }
    return text(values + begin, end - begin);
  }

 private:
  static std::string_view text(const std::byte* data, int64_t size) {
    return {reinterpret_cast<const char*>(data), static_cast<size_t>(size)};
  }

  [[nodiscard]] int64_t offset(int64_t row) const {
    return field_.offsets.type == GPUEMIT_INT32
               ? load<int32_t>(column_.offsets.get(), column_.offset + row)
               : load<int64_t>(column_.offsets.get(), column_.offset + row);
  }

  // A size, and then up to 12 bytes; or else a prefix, a buffer's number and an offset.
  [[nodiscard]] std::string_view viewed(const std::byte* view) const {
    const int64_t size = load<uint32_t>(view, 0);
    if (size <= 12) return text(view + 4, size);
    const ViewData& data = *column_.view_data;
    const int64_t buffer = load<uint32_t>(view, 2);
    const int64_t begin = load<uint32_t>(view, 3);
    if (buffer >= std::ssize(data.sizes) || begin + size > data.sizes[buffer]) {
      fail_for_offsets(field_);
    }
    return text(data.buffers[buffer].get() + begin, size);
  }

  const Field& field_;
  Column column_;
};

// What lies under a null is not read.
template <class Test>
Column mask_of(const Workspace& space, const Column& column, const Texts& texts, Test passes) {
  std::vector<uint8_t> bits(core::bytes_for_bits(column.length));
  for (int64_t row = 0; row < column.length; ++row) {
    bits[row / 8] |= (!texts.is_null(row) && passes(row) ? 1 : 0) << row % 8;
  }
  Column mask;
  mask.offset = column.offset;
  mask.length = mask.items = column.length;
  mask.null_count = column.null_count;
  mask.validity = column.validity;
  mask.values = space.copy_of(bits.data(), std::ssize(bits));
  return mask;
}

}  // namespace

const Field& mask_field() {
  // Never destroyed, as exit handlers may still be making conditions.
  static const auto* const field = [] {
    auto* made = new Field;
    made->format.push_back('b');
    made->kind = Kind::kNumber;
    made->values = {GPUEMIT_BIT};
    return made;
  }();
  return *field;
}

Column texts_among(const Workspace& space, const Field& field, const Column& column,
                   std::span<const std::string_view> values) {
  if (&field.decoded() != &field) {
    const Column entries = field.dictionary != nullptr
                               ? texts_among(space, *field.dictionary, *column.dictionary, values)
                               : texts_among(space, field.children[1], column.children[1], values);
    return look_up(space, field, column, mask_field(), entries);
  }
  const std::unordered_set<std::string_view> set(values.begin(), values.end());
  uint64_t sizes = 0;  // Most rows are ruled out by their size alone.
  for (const std::string_view value : values) sizes |= uint64_t{1} << value.size() % 64;
  const Texts texts(space.context(), {field, column, space.on_host()});
  return mask_of(space, column, texts, [&](int64_t row) {
    const std::string_view value = texts[row];
    return (sizes >> value.size() % 64 & 1) != 0 && set.contains(value);
  });
}

Column texts_differ(const Workspace& space, const TextColumn& left, const TextColumn& right,
                    int64_t lag) {
  const Texts texts(space.context(), left);
  const Texts others = &left.column == &right.column ? texts : Texts(space.context(), right);
  return mask_of(space, left.column, texts, [&](int64_t row) {
    return row < lag || others.is_null(row - lag) || texts[row] != others[row - lag];
  });
}

}  // namespace gpuemit::arrow
