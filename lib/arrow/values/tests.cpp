#include "arrow/values/tests.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "arrow/values/decimal.hpp"
#include "arrow/values/table_column.hpp"
#include "arrow/values/texts.hpp"
#include "core/conditions/comparison.hpp"
#include "core/integers.hpp"

namespace gpuemit::arrow {
namespace {

using core::Buffer;
using core::Condition;
using core::Context;

bool is_real(const Buffer& word) {
  return core::scalar_of(word.type()).number == core::Number::kReal;
}

bool holds_text(const Buffer& buffer) {
  const TableColumn* column = TableColumn::of(buffer);
  return column != nullptr && column->field.decoded().kind == Kind::kText;
}

TableColumn& table_column(const Buffer& buffer) {
  TableColumn* column = TableColumn::of(buffer);
  if (column == nullptr) core::refuse("column", "is not the values of a table's column");
  return *column;
}

[[noreturn]] void refuse_type(const TableColumn& column, const char* argument, const char* cause) {
  column.field.fail(GPUEMIT_INVALID_ARGUMENT, argument, "has the format \"",
                    column.field.decoded().format, "\", ", cause);
}

const Flat& numbers_of(Context& context, Buffer& buffer, const char* argument = "column") {
  TableColumn& column = table_column(buffer);
  if (holds_text(buffer) || column.field.decoded().kind == Kind::kOther) {
    refuse_type(column, argument,
                "which does not hold numbers; gpuemit_buffer_field reads its storage");
  }
  return column.flat(context, buffer);
}

// Makes a test of a column's words into one of the column.
Test of_column(Test test, const Flat& flat, const Buffer& column) {
  if (flat.validity != nullptr) test = Condition::unless_null(*test, *flat.validity);
  test->depend_on(column);
  return test;
}

Test of_mask(Context& context, Column passing, const Buffer& buffer) {
  TableColumn& column = table_column(buffer);
  const auto mask =
      std::make_shared<Flat>(context.backend(), mask_field(), std::move(passing), column.on_host);
  Test test = of_column(Condition::compare(*mask->words[0], GPUEMIT_NE, 0), *mask, buffer);
  test->depend_on(buffer, mask);
  column.share(mask);
  return test;
}

Test among_texts(Context& context, const Buffer& buffer, std::span<const std::string_view> values) {
  const TableColumn& column = table_column(buffer);
  const Workspace space(context, column.on_host);
  return of_mask(context, texts_among(space, column.field, column.column, values), buffer);
}

// Compares numbers of several words. test_word(k, comparison) compares word k alone.
template <class TestWord>
Test by_words(size_t words, gpuemit_comparison comparison, TestWord test_word) {
  Test test = test_word(0, comparison);
  const bool is_less = comparison == GPUEMIT_LT || comparison == GPUEMIT_LE;
  for (size_t k = 1; k < words; ++k) {
    if (comparison == GPUEMIT_NE) {
      test = Condition::join(*test, *test_word(k, GPUEMIT_NE), true);
      continue;
    }
    test = Condition::join(*test, *test_word(k, GPUEMIT_EQ), false);
    if (comparison == GPUEMIT_EQ) continue;
    test = Condition::join(*test, *test_word(k, is_less ? GPUEMIT_LT : GPUEMIT_GT), true);
  }
  return test;
}

Test compare_scaled(const Flat& flat, gpuemit_comparison comparison, const Scaled& value) {
  if (!value.is_exact()) {
    if (value.is_nan() || comparison == GPUEMIT_EQ || comparison == GPUEMIT_NE) {
      return Condition::compare(*flat.words[0], comparison, NAN);
    }
    // The number lies between `value` and the next integer.
    if (comparison == GPUEMIT_LT) comparison = GPUEMIT_LE;
    if (comparison == GPUEMIT_GE) comparison = GPUEMIT_GT;
  }
  const size_t words = flat.words.size();
  return by_words(words, comparison, [&](size_t k, gpuemit_comparison how) {
    return Condition::compare(*flat.words[k], how,
                              k + 1 < words ? value.words()[k] : value.from_word(k));
  });
}

// Adds the bytes of the column's value that equals a decimal, if there is one.
void add_stored(const Flat& flat, std::string_view text, std::string& stored) {
  const Buffer& top = *flat.words.back();
  const core::Scalar scalar = core::scalar_of(top.type());
  const auto add = [&](const void* bytes) {
    stored.append(static_cast<const char*>(bytes), flat.words.size() * top.host_item_bytes());
  };
  if (is_real(top)) {
    const double value = real_of(text, "values");
    if (scalar.bytes == sizeof value) return add(&value);
    const core::Term equal = core::value_term(scalar, GPUEMIT_EQ, value);
    const uint64_t sign = uint64_t{1} << (8 * scalar.bytes - 1);
    const uint64_t bits = (equal.low & sign) != 0 ? equal.low ^ sign : ~equal.low;
    if (!equal.negated) add(&bits);
    return;
  }
  const Scaled value(text, flat.field.scale, "values");
  const long double count = std::ldexp(1.0L, core::greater(8 * scalar.bytes, 1));
  const long double least = scalar.number == core::Number::kSigned ? -count / 2 : 0;
  const long double high = value.from_word(flat.words.size() - 1);
  if (value.is_exact() && high >= least && high < least + count) add(value.words());
}

// Values of two fields compare by their storage only if these are equal.
std::string unit_of(const Field& field) {
  if (field.kind == Kind::kDecimal && field.scale != 0) return core::text("e", field.scale);
  if (field.kind != Kind::kTime) return {};
  // Every time zone counts from the same moment, but a time with none does not.
  return field.format.substr(0, 4) + (field.format.size() > 4 ? "zone" : "");
}

Test compare_texts(Context& context, Buffer& left, gpuemit_comparison comparison, Buffer& right) {
  if (comparison != GPUEMIT_EQ && comparison != GPUEMIT_NE) {
    core::refuse("comparison", "must be GPUEMIT_EQ or GPUEMIT_NE for text and binaries");
  }
  TableColumn& one = table_column(left);
  TableColumn& other = table_column(right);
  if (one.column.length != other.column.length) {
    core::refuse("right", "has ", other.column.length, " rows, and left has ", one.column.length);
  }
  const Flat& first = one.flat(context, left);
  const Flat& second = other.flat(context, right);
  Test differ = of_mask(
      context,
      texts_differ(Workspace(context, one.on_host), {first.field, first.column, one.on_host},
                   {second.field, second.column, other.on_host}, 0),
      left);
  return of_column(comparison == GPUEMIT_EQ ? Condition::negate(*differ) : std::move(differ),
                   second, right);
}

}  // namespace

Test compare(Context& context, Buffer& column, gpuemit_comparison comparison, long double value) {
  if (column.meaning == nullptr) return Condition::compare(column, comparison, value);
  const Flat& flat = numbers_of(context, column);
  if (flat.field.kind == Kind::kDecimal) {
    return compare_decimal(context, column, comparison, decimal_text(value));
  }
  return of_column(Condition::compare(*flat.words[0], comparison, value), flat, column);
}

Test compare_decimal(Context& context, Buffer& column, gpuemit_comparison comparison,
                     std::string_view value) {
  const Flat& flat = numbers_of(context, column);
  return of_column(is_real(*flat.words[0])
                       ? Condition::compare(*flat.words[0], comparison, real_of(value, "value"))
                       : compare_scaled(flat, comparison, {value, flat.field.scale, "value"}),
                   flat, column);
}

Test compare(Context& context, Buffer& left, gpuemit_comparison comparison, Buffer& right) {
  if (holds_text(left) && holds_text(right)) return compare_texts(context, left, comparison, right);
  const Flat* one = left.meaning == nullptr ? nullptr : &numbers_of(context, left, "left");
  const Flat* other = right.meaning == nullptr ? nullptr : &numbers_of(context, right, "right");
  const std::vector<Buffer*> lefts = one == nullptr ? std::vector{&left} : one->words;
  const std::vector<Buffer*> rights = other == nullptr ? std::vector{&right} : other->words;

  // A plain buffer holds whole numbers, or counts of a time's own unit.
  const auto unit = [](const Flat* own, const Flat* facing) {
    if (own != nullptr) return unit_of(own->field);
    return facing != nullptr && facing->field.kind == Kind::kTime ? unit_of(facing->field) : "";
  };
  if (unit(one, other) != unit(other, one) || lefts.size() != rights.size()) {
    const auto name = [](const Flat* flat, const Buffer& buffer) {
      return flat == nullptr ? buffer.shape() : core::text("\"", flat->field.format, "\"");
    };
    core::refuse("right", "is of ", name(other, right), " and left is of ", name(one, left),
                 "; they must agree in size, scale and unit");
  }
  Test test = by_words(lefts.size(), comparison, [&](size_t k, gpuemit_comparison how) {
    return Condition::compare(*lefts[k], how, *rights[k]);
  });
  if (one != nullptr) test = of_column(std::move(test), *one, left);
  return other == nullptr ? std::move(test) : of_column(std::move(test), *other, right);
}

Test among_decimals(Context& context, Buffer& column, std::string_view values) {
  const Flat& flat = numbers_of(context, column);
  std::string stored;
  int64_t listed = 0;
  for (size_t begin = 0; !values.empty() && begin <= values.size();) {
    if (++listed > core::kMaxSetValues) core::refuse("values", "has more than 2^24 numbers");
    const size_t end = core::lesser(values.find(',', begin), values.size());
    add_stored(flat, values.substr(begin, end - begin), stored);
    begin = end + 1;
  }
  const int64_t size = std::ssize(flat.words) * flat.words[0]->host_item_bytes();
  const int64_t length = std::ssize(stored) / size;
  if (flat.words.size() == 1) {
    return of_column(Condition::among(context.backend(), *flat.words[0], stored.data(), length),
                     flat, column);
  }
  std::vector<std::string_view> members;
  for (int64_t i = 0; i < length; ++i) members.emplace_back(&stored[i * size], size);
  return among_texts(context, column, members);
}

Test among(Context& context, Buffer& column, const void* values, int64_t length) {
  if (column.meaning == nullptr) return Condition::among(context.backend(), column, values, length);
  const Flat& flat = numbers_of(context, column);
  if (flat.words[0] == &column && flat.field.scale == 0) {
    return of_column(Condition::among(context.backend(), column, values, length), flat, column);
  }
  if (column.width() != 1) {
    refuse_type(table_column(column), "column",
                "and comes as records; gpuemit_condition_among_decimals takes it");
  }
  // They are integers, of the type of a dictionary's codes or of a decimal's storage.
  core::require_between(length, 0, core::kMaxSetValues, "length");
  if (length > 0) core::require_pointer(values, "values");
  const core::Scalar scalar = core::scalar_of(column.type());
  std::string texts;
  for (int64_t i = 0; i < length; ++i) {
    uint64_t bits = 0;
    std::memcpy(&bits, static_cast<const std::byte*>(values) + i * scalar.bytes, scalar.bytes);
    if (i > 0) texts += ',';
    texts += scalar.number == core::Number::kSigned
                 ? core::text(static_cast<int64_t>(core::widened(bits, scalar)))
                 : core::text(bits);
  }
  return among_decimals(context, column, texts);
}

Test among_bytes(Context& context, Buffer& column, const void* bytes, int64_t length) {
  // This checks the arguments. The bytes of strings are no rows, and have no nulls.
  Test test = Condition::among_bytes(column, bytes, length);
  if (column.meaning == nullptr || table_column(column).field.has_offsets()) return test;
  return among(context, column, bytes, length);
}

Test among_strings(Context& context, Buffer& column, const void* bytes, const void* offsets,
                   int64_t length) {
  if (!holds_text(column))
    refuse_type(table_column(column), "column", "which is not text or binary");
  core::require_between(length, 0, core::kMaxSetValues, "length");
  if (length > 0) core::require_pointer(offsets, "offsets");
  std::vector<std::string_view> values;
  for (int64_t i = 0; i < length; ++i) {
    std::array<int64_t, 2> ends{};
    std::memcpy(ends.data(), static_cast<const std::byte*>(offsets) + 8 * i, sizeof ends);
    if (ends[0] < 0 || ends[1] < ends[0]) core::refuse("offsets", "are negative or out of order");
    if (ends[1] > 0) core::require_pointer(bytes, "bytes");
    values.emplace_back(static_cast<const char*>(bytes) + ends[0], ends[1] - ends[0]);
  }
  return among_texts(context, column, values);
}

Test finite(Context& context, Buffer& column) {
  if (column.meaning == nullptr) return Condition::finite(column);
  const Flat& flat = numbers_of(context, column);
  return of_column(Condition::finite(*flat.words[0]), flat, column);
}

Test changes(Context& context, Buffer& column) {
  if (column.meaning == nullptr) return Condition::changes(column);
  if (holds_text(column)) {
    TableColumn& texts = table_column(column);
    const Flat& flat = texts.flat(context, column);
    const TextColumn own{flat.field, flat.column, texts.on_host};
    return of_mask(context, texts_differ(Workspace(context, texts.on_host), own, own, 1), column);
  }
  const Flat& flat = numbers_of(context, column);
  Test test = by_words(flat.words.size(), GPUEMIT_NE, [&](size_t k, gpuemit_comparison /*how*/) {
    return Condition::changes(*flat.words[k]);
  });
  // A value after a null starts a run, whatever lies under the null.
  if (flat.validity) test = Condition::join(*test, *Condition::changes(*flat.validity), true);
  return of_column(std::move(test), flat, column);
}

}  // namespace gpuemit::arrow
