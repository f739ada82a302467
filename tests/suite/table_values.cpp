// A table's column keeps its nulls and its type as a condition, keys, counts or indices.
#include <cmath>

#include "support/fixture.hpp"
#include "support/record_batch.hpp"

namespace gpuemit::test {
namespace {

using Places = std::vector<Exact>;

ArrowColumn with_nulls(ArrowColumn column, const std::vector<Exact>& validity) {
  column.buffers[0] = numbers(GPUEMIT_BIT, validity).packed();
  return column;
}

// Each value is `words` of the numbers, least significant first.
ArrowColumn of_words(std::string format, const std::vector<Exact>& values, int64_t words = 1) {
  return {
      std::move(format), std::ssize(values) / words, {{}, numbers(GPUEMIT_INT64, values).bytes()}};
}

ArrowColumn coded(ArrowColumn codes, ArrowColumn values) {
  codes.dictionary = {std::move(values)};
  return codes;
}

ArrowColumn in_runs(int64_t rows, const std::vector<Exact>& ends, ArrowColumn values) {
  return {"+r", rows, {}, {{"run_ends", int_column(ends)}, {"values", std::move(values)}}};
}

class TableValues : public DeviceTest {
 protected:
  void TearDown() override {
    tables_.clear();
    producers_.clear();
    DeviceTest::TearDown();
  }

  // It becomes the only column of a new table.
  gpuemit_buffer column(const ArrowColumn& contents) {
    gpuemit_buffer values = nullptr;
    must(gpuemit_table_column(table_of(contents), "x", &values, nullptr, nullptr));
    return values;
  }

  gpuemit_table table_of(const ArrowColumn& contents) {
    return tables_.emplace_back(
        producers_.emplace_back(context(), struct_column({{"x", contents}})).import());
  }

  [[nodiscard]] Buffer plain(const Items& items) const {
    Buffer buffer = create(context(), items.shape(), items.length());
    write_items(buffer, 0, items);
    return buffer;
  }

  void expect_kept(gpuemit_condition condition, const Places& kept, const Places& rejected,
                   Line line = Line()) const {
    const Buffer list = create(context(), {GPUEMIT_INT32}, 0);
    must(gpuemit_indices(condition, 0, list, GPUEMIT_GROW, nullptr), line);
    expect_same(read_items(list), ints(kept), line);
    must(gpuemit_indices(negated(condition), 0, list, GPUEMIT_GROW, nullptr), line);
    expect_same(read_items(list), ints(rejected), line);
  }

  static Condition among_strings(gpuemit_buffer column, const std::vector<std::string>& values) {
    std::string bytes;
    std::vector<int64_t> offsets{0};
    for (const std::string& value : values) offsets.push_back(std::ssize(bytes += value));
    Condition made;
    must(gpuemit_condition_among_strings(column, bytes.data(), offsets.data(), std::ssize(values),
                                         made.out()));
    return made;
  }

  std::deque<Producer> producers_;
  std::deque<Table> tables_;
};
GPUEMIT_ON_EACH_DEVICE(TableValues);

TEST_P(TableValues, FailATestAndItsNegationWhereNull) {
  gpuemit_buffer x = column(with_nulls(int_column({5, 0, 50, 50}), {1, 0, 1, 1}));
  gpuemit_buffer y = column(with_nulls(int_column({1, 1, 0, 7}), {0, 1, 0, 1}));
  const Condition small = compare_int(x, GPUEMIT_LT, 10);
  expect_kept(small, {0}, {2, 3});
  expect_kept(among(x, ints({0, 5})), {0}, {2, 3});
  expect_kept(is_finite(x), {0, 2, 3}, {});
  expect_kept(compare_columns(x, GPUEMIT_GT, y), {3}, {});
  expect_kept(either(small, nonzero(y)), {0, 1, 3}, {});
  expect_kept(both(small, nonzero(y)), {}, {2, 3});
  expect_kept(changes(column(with_nulls(int_column({4, 4, 4, 4}), {1, 0, 1, 1}))), {0, 2}, {3});
  expect_kept(compare_int(slice(x, 1, 2), GPUEMIT_LT, 10), {}, {1});
  expect_kept(compare_int(field(x, 0, GPUEMIT_INT32), GPUEMIT_LT, 10), {0, 1}, {2, 3});
}

TEST_P(TableValues, CompareAsDecimals) {
  for (const ArrowColumn& prices : {of_words("d:9,2,64", {150, -150, 10, 10001}),
                                    of_words("d:30,2", {150, 0, -150, -1, 10, 0, 10001, 0}, 2)}) {
    gpuemit_buffer x = column(prices);
    expect_kept(compare_int(x, GPUEMIT_GT, 100), {3}, {0, 1, 2});
    expect_kept(compare_real(x, GPUEMIT_EQ, 0.1), {2}, {0, 1, 3});
    expect_kept(compare_real(x, GPUEMIT_LT, -1.499), {1}, {0, 2, 3});
    expect_kept(compare_real(x, GPUEMIT_LE, -1e300), {}, {0, 1, 2, 3});
    expect_kept(compare_real(x, GPUEMIT_NE, NAN), {0, 1, 2, 3}, {});
    Condition made;
    must(gpuemit_condition_compare_decimal(x, GPUEMIT_GE, "+15E-1", made.out()));
    expect_kept(made, {0, 3}, {1, 2});
    Condition set;
    must(gpuemit_condition_among_decimals(x, "-1.5,.1,100.011,1e99", set.out()));
    expect_kept(set, {1, 2}, {0, 3});
  }
  expect_kept(among(column(of_words("d:9,2,64", {2, 200})), numbers(GPUEMIT_INT64, {2})), {1}, {0});
}

TEST_P(TableValues, AreThoseThatCodesAndRunsStandFor) {
  const ArrowColumn values = with_nulls(int_column({500, 7, 900, 0}), {1, 1, 1, 0});
  gpuemit_buffer x =
      column(coded(with_nulls(int_column({0, 1, 2, 3, 99}), {1, 1, 1, 1, 0}), values));
  expect_kept(compare_int(x, GPUEMIT_GT, 100), {0, 2}, {1});
  expect_kept(among(x, ints({1, 900})), {2}, {0, 1});
  expect_kept(compare_int(column(in_runs(5, {2, 3, 4, 9}, values)), GPUEMIT_GT, 100), {0, 1, 3},
              {2});
}

TEST_P(TableValues, AreFoundAmongStrings) {
  const ArrowColumn names = string_column({"Ada", std::nullopt, "", "Ada", "Ada", "Adb"});
  gpuemit_buffer x = column(names);
  gpuemit_buffer y = column(coded(int_column({3, 0, 2, 1, 5, 5}), names));
  expect_kept(among_strings(x, {"Ada", ""}), {0, 2, 3, 4}, {5});
  expect_kept(among_strings(y, {"Ada"}), {0, 1}, {2, 4, 5});
  expect_kept(among_strings(x, {}), {}, {0, 2, 3, 4, 5});
  expect_kept(compare_columns(x, GPUEMIT_EQ, y), {0, 2, 5}, {4});
  expect_kept(changes(x), {0, 2, 3, 5}, {4});
  EXPECT_EQ(count_of(among_bytes(x, {'A'})), 4);
}

TEST_P(TableValues, EndTheirConditions) {
  gpuemit_buffer x = column(string_column({"a"}));
  const Condition either_way = negated(among_strings(x, {"b"}));
  EXPECT_EQ(count_of(either_way), 1);
  must(gpuemit_buffer_destroy(x));
  EXPECT_EQ(gpuemit_condition_destroy(either_way), GPUEMIT_INVALID_HANDLE);
}

TEST_P(TableValues, RefuseTestsThatTheyHaveNoValueFor) {
  gpuemit_buffer text = column(string_column({"1"}));
  gpuemit_buffer cents = column(of_words("d:9,2,64", {1}));
  Condition made;
  const std::string pair = "gpuemit_condition_compare_columns: ";
  expect_refusal(gpuemit_condition_nonzero(text, made.out()),
                 R"(gpuemit_condition_nonzero: column: column "x" has the format "u")");
  expect_refusal(gpuemit_condition_nonzero(column(of_words("tiD", {1})), made.out()),
                 R"(gpuemit_condition_nonzero: column: column "x" has the format "tiD")");
  expect_refusal(gpuemit_condition_compare_columns(text, GPUEMIT_LT, text, made.out()),
                 pair + "comparison: ");
  expect_refusal(gpuemit_condition_compare_columns(cents, GPUEMIT_LT,
                                                   plain(numbers(GPUEMIT_INT64, {1})), made.out()),
                 pair + "right: is of INT64 and left");
  expect_refusal(gpuemit_condition_compare_columns(column(of_words("tss:", {1})), GPUEMIT_LT,
                                                   column(of_words("tsm:", {1})), made.out()),
                 pair + "right: is of \"tsm:\"");
  for (const char* value : {"", "1,5", "1e", "--1", "1 ", "0x1"}) {
    expect_refusal(gpuemit_condition_compare_decimal(cents, GPUEMIT_LT, value, made.out()),
                   "gpuemit_condition_compare_decimal: value: \"");
  }
  expect_refusal(gpuemit_condition_among_decimals(cents, "1,", made.out()),
                 "gpuemit_condition_among_decimals: values: \"\" is not");
  expect_refusal(gpuemit_condition_among_decimals(plain(ints({1})), "1", made.out()),
                 "gpuemit_condition_among_decimals: column: is not");
  const std::array<int64_t, 2> falling{1, 0};
  expect_refusal(gpuemit_condition_among_strings(text, "a", falling.data(), 1, made.out()),
                 "gpuemit_condition_among_strings: offsets: ");
  expect_refusal(gpuemit_condition_among_strings(cents, nullptr, nullptr, 0, made.out()),
                 "gpuemit_condition_among_strings: column: ");
}

TEST_P(TableValues, ServeAsKeysCountsAndIndices) {
  gpuemit_buffer x = column(coded(int_column({1, 0, 1}), int_column({0, 2})));
  const Buffer items = plain(ints({10, 11, 12}));
  const Buffer output = create(context(), {GPUEMIT_INT32}, 4);
  must(gpuemit_gather(items, x, 0, output));
  expect_same(read_items(output), ints({12, 10, 12}));
  must(gpuemit_repeat(items, x, output, 0, nullptr));
  expect_same(read_items(output), ints({10, 10, 12, 12}));
  must(gpuemit_split(0, nullptr, x, 0, 2, nullptr, output, nullptr, 0, nullptr));
  expect_same(read_items(output), ints({0, 1, 3}));

  gpuemit_buffer gaps = column(with_nulls(int_column({1, 0, 1}), {1, 0, 1}));
  const std::string has_nulls = ": column \"x\" has nulls";
  Table result;
  expect_refusal(gpuemit_table_split(tables_.back(), gaps, 2, nullptr, result.out()),
                 "gpuemit_table_split: keys" + has_nulls);
  expect_refusal(gpuemit_split(0, nullptr, gaps, 0, 2, nullptr, output, nullptr, 0, nullptr),
                 "gpuemit_split: keys" + has_nulls);
  expect_refusal(gpuemit_gather(items, gaps, 0, output), "gpuemit_gather: indices" + has_nulls);
  expect_refusal(gpuemit_offsets(gaps, 0, output, nullptr), "gpuemit_offsets: counts" + has_nulls);
  must(gpuemit_gather(items, slice(gaps, 2, 1), 0, output));
  expect_refusal(gpuemit_gather(items, column(of_words("d:9,2,64", {1})), 0, output),
                 "gpuemit_gather: indices: column \"x\" has the format");
}

TEST_P(TableValues, GiveRowsOfZerosForNullIndices) {
  gpuemit_buffer picks = column(with_nulls(int_column({1, 1, 0}), {1, 0, 1}));
  const ArrowColumn pairs{"+w:2", 2, {{}}, {{"item", int_column({1, 2, 3, 4})}}};
  Table result;
  must(gpuemit_table_take(table_of(struct_column({{"n", int_column({7, 8})}, {"pair", pairs}})),
                          picks, plain(numbers(GPUEMIT_BIT, {1, 1, 0})), result.out()));
  const Consumer consumer(result);
  const ArrowArray& rows = consumer.column(0);
  EXPECT_EQ(rows.null_count, 2);
  EXPECT_EQ(ints_of(*rows.children[0]), (std::vector{8, 0, 0}));
  EXPECT_EQ(ints_of(*rows.children[1]->children[0]), (std::vector{3, 4, 0, 0, 0, 0}));
}

TEST_P(TableValues, AreCheckedWhereRowsReferToThem) {
  const auto in_union = [](Exact id, Exact offset) {
    return ArrowColumn{"+ud:5",
                       1,
                       {numbers(GPUEMIT_INT8, {id}).bytes(), ints({offset}).bytes()},
                       {{"a", int_column({1})}}};
  };
  const std::vector<std::pair<ArrowColumn, std::string>> cases{
      {in_union(4, 0), "has a type id"},
      {in_union(5, 1), "refers to a value"},
      {in_runs(3, {2}, int_column({1})), "has run ends"},
      {in_runs(3, {2, 1, 3}, int_column({1, 2, 3})), "has run ends"},
      {in_runs(1, {0, 1}, int_column({1})), "refers to a value"},
  };
  for (const auto& [bad, cause] : cases) {
    Table result;
    expect_failure(gpuemit_table_take(table_of(bad), plain(ints({0})), nullptr, result.out()),
                   GPUEMIT_INVALID_DATA, "gpuemit_table_take: table: column \"x\" " + cause);
  }
  Condition made;
  expect_failure(
      gpuemit_condition_nonzero(column(coded(int_column({1}), int_column({1}))), made.out()),
      GPUEMIT_INVALID_DATA, "gpuemit_condition_nonzero: table: column \"x\" refers to");
}

TEST_P(TableValues, NameOneBadStringColumnAmongMany) {
  std::vector<std::pair<std::string, ArrowColumn>> fields(20, {"good", string_column({"a", "b"})});
  fields[11] = {"bad", {"u", 2, {{}, ints({0, 3, 2}).bytes(), Bytes(2)}}};
  Table result;
  expect_failure(gpuemit_table_filter(table_of(struct_column(fields)), nonzero(plain(ints({1, 1}))),
                                      result.out()),
                 GPUEMIT_INVALID_DATA, "gpuemit_table_filter: table: column \"x.bad\" has offsets");
  must(gpuemit_context_synchronize(context()));
}

}  // namespace
}  // namespace gpuemit::test
