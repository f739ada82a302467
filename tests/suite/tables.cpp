// Arrow tables: who owns what, and what is refused. tests/arrow compares results with pyarrow's.
#include <thread>

#include "support/fixture.hpp"
#include "support/record_batch.hpp"

namespace gpuemit::test {
namespace {

using Ints = std::vector<int32_t>;

ArrowColumn people() {
  return struct_column({{"age", int_column({30, 7, 52, 19})},
                        {"name", string_column({"Ada", std::nullopt, "", "Grace"})}});
}

class Tables : public DeviceTest {
 protected:
  [[nodiscard]] Buffer holding_items(const Items& items) const {
    Buffer buffer = create(context(), items.shape(), items.length());
    write_items(buffer, 0, items);
    return buffer;
  }

  [[nodiscard]] Table taken(gpuemit_table table, const std::vector<Exact>& rows) const {
    Table result;
    must(gpuemit_table_take(table, holding_items(ints(rows)), nullptr, result.out()));
    return result;
  }

  [[nodiscard]] int64_t bytes_in_use() const {
    int64_t bytes = 0;
    must(gpuemit_context_memory(context(), &bytes, nullptr));
    return bytes;
  }

  // The structs must stay the producer's.
  static void expect_no_import(Producer& producer, const std::string& cause,
                               gpuemit_status status = GPUEMIT_INVALID_ARGUMENT,
                               Line line = Line()) {
    const auto releases = std::pair(producer.schema.release, producer.device.array.release);
    Table table;
    expect_failure(producer.import_into(table), status, "gpuemit_table_import_device: " + cause,
                   line);
    EXPECT_EQ(table, nullptr);
    EXPECT_EQ(producer.schema_releases + producer.array_releases, 0);
    EXPECT_EQ(std::pair(producer.schema.release, producer.device.array.release), releases);
  }
};
GPUEMIT_ON_EACH_DEVICE(Tables);

TEST_P(Tables, FilterByTheirOwnColumns) {
  for (const Memory memory : {Memory::kDevice, Memory::kPinned, Memory::kPageable}) {
    Producer producer(context(), people(), memory);
    const Table table = producer.import();
    Buffer ages;
    Buffer has_name;
    must(gpuemit_table_column(table, "age", ages.out(), nullptr, nullptr));
    must(gpuemit_table_column(table, "name", nullptr, has_name.out(), nullptr));
    Table result;
    must(gpuemit_table_filter(table, both(compare_int(ages, GPUEMIT_LT, 50), nonzero(has_name)),
                              result.out()));
    int64_t rows = 0;
    int32_t columns = 0;
    must(gpuemit_table_describe(result, &rows, &columns));
    EXPECT_EQ(std::pair(rows, columns), std::pair(int64_t{2}, 2));
    const Consumer consumer(result);
    EXPECT_EQ(ints_of(consumer.column(0)), (Ints{30, 19}));
    EXPECT_EQ(strings_of(consumer.column(1)), (Strings{"Ada", "Grace"}));
    EXPECT_EQ(consumer.column(1).null_count, 0);
    EXPECT_STREQ(consumer.schema.children[1]->name, "name");
  }
}

TEST_P(Tables, GiveReadOnlyBuffersOfASlice) {
  ArrowColumn batch = people();
  batch.offset = 1;
  batch.length = 3;
  Producer producer(context(), batch);
  Table table = producer.import();
  Buffer values;
  Buffer validity;
  Buffer offsets;
  must(gpuemit_table_column(table, "age", values.out(), validity.out(), offsets.out()));
  expect_same(read_items(values), ints({7, 52, 19}));
  EXPECT_TRUE(validity == nullptr && offsets == nullptr);
  expect_refusal(gpuemit_copy(values, values), "gpuemit_copy: output: ");

  must(gpuemit_table_column(table, "name", values.out(), validity.out(), offsets.out()));
  expect_same(read_items(values), numbers(GPUEMIT_UINT8, {65, 100, 97, 71, 114, 97, 99, 101}));
  expect_same(read_items(validity), numbers(GPUEMIT_BIT, {0, 1, 1}));
  expect_same(read_items(offsets), ints({3, 3, 3, 8}));
  table = {};
  EXPECT_EQ(gpuemit_buffer_destroy(offsets), GPUEMIT_INVALID_HANDLE);
}

TEST_P(Tables, FindAColumnByOneName) {
  Producer producer(context(), struct_column({{"x", int_column({1})}, {"x", int_column({2})}}));
  const Table table = producer.import();
  Buffer values;
  const auto find = [&](const char* name) {
    return gpuemit_table_column(table, name, values.out(), nullptr, nullptr);
  };
  expect_refusal(find("x"), "gpuemit_table_column: name: the table has several columns named");
  expect_refusal(find("y"), "gpuemit_table_column: name: the table has no column named \"y\"");
  expect_refusal(find(nullptr), "gpuemit_table_column: name: is null");
}

TEST_P(Tables, ReleaseTheirSourceOnceNothingUsesIt) {
  Producer producer(context(), people());
  Table table = producer.import();
  EXPECT_TRUE(producer.schema.release == nullptr && producer.device.array.release == nullptr);
  EXPECT_EQ(producer.schema_releases, 1);
  const Table result = taken(table, {3, 0});
  {
    Consumer consumer;
    must(gpuemit_table_export_device(table, &consumer.schema, &consumer.device));
    EXPECT_EQ(consumer.column(0).buffers[1], producer.column(0).buffers[1]);
    EXPECT_EQ(consumer.device.device_type, on_gpu() ? kArrowCuda : kArrowCpu);
    EXPECT_EQ(consumer.device.device_id, on_gpu() ? 0 : -1);
    EXPECT_EQ(consumer.device.sync_event, nullptr);
    table = {};
    EXPECT_EQ(producer.array_releases, 0);
  }
  EXPECT_EQ(producer.array_releases, 1);
  EXPECT_EQ(ints_of(Consumer(result).column(0)), (Ints{19, 30}));
}

TEST_P(Tables, ShareADictionaryUntilTheyAreCopied) {
  ArrowColumn codes = int_column({1, 0, 1});
  codes.dictionary = {string_column({"no", "yes"})};
  Producer producer(context(), struct_column({{"answer", codes}}));
  Table result = taken(producer.import(), {2, 1});
  Table copy;
  must(gpuemit_table_copy(result, context(), copy.out()));
  EXPECT_EQ(producer.array_releases, 0);
  result = {};
  EXPECT_EQ(producer.array_releases, 1);
  const Consumer consumer(copy);
  EXPECT_EQ(ints_of(consumer.column(0)), (Ints{1, 0}));
  EXPECT_EQ(strings_of(*consumer.column(0).dictionary), (Strings{"no", "yes"}));
}

TEST_P(Tables, LetAReleaseCallbackCallTheLibrary) {
  Producer producer(context(), people());
  producer.on_release = [this] { must(gpuemit_context_synchronize(context())); };
  producer.import();
  EXPECT_EQ(producer.array_releases, 1);
}

TEST_P(Tables, ExportMemoryThatOutlivesTheContext) {
  Context own = open_context(GetParam());
  Producer producer(own, people());
  const Table table = producer.import();
  Table copy;
  must(gpuemit_table_copy(table, own, copy.out()));
  Consumer on_host(copy);
  Consumer on_device;
  must(gpuemit_table_export_device(copy, &on_device.schema, &on_device.device));
  own = {};
  EXPECT_EQ(producer.array_releases, 1);
  EXPECT_EQ(gpuemit_table_describe(copy, nullptr, nullptr), GPUEMIT_INVALID_HANDLE);

  // A consumer may move one child out, and release the rest.
  ArrowArray names = on_host.column(1);
  on_host.column(1).release = nullptr;
  on_host.device.array.release(&on_host.device.array);
  EXPECT_EQ(on_host.device.array.release, nullptr);

  Table again;
  must(gpuemit_table_import_device(context(), &on_device.schema, &on_device.device, again.out()));
  EXPECT_EQ(ints_of(Consumer(taken(again, {2, 2})).column(0)), (Ints{52, 52}));
  EXPECT_EQ(strings_of(names), (Strings{"Ada", std::nullopt, "", "Grace"}));
  std::thread([&] {
    again = {};
    names.release(&names);
  }).join();
  EXPECT_EQ(names.release, nullptr);
}

TEST_P(Tables, AreReleasedWhileTheirContextWorks) {
  Producer producer(context(), people());
  const Table table = producer.import();
  std::vector<Consumer> consumers(50);
  for (Consumer& each : consumers) {
    must(gpuemit_table_export_device(taken(table, {0, 3}), &each.schema, &each.device));
  }
  std::thread releasing([&] { consumers.clear(); });
  for (int turn = 0; turn < 50; ++turn) {
    EXPECT_EQ(strings_of(Consumer(taken(table, {3, 0})).column(1)), (Strings{"Grace", "Ada"}));
  }
  releasing.join();
  EXPECT_EQ(bytes_in_use(), 0);
}

TEST_P(Tables, CopyBetweenContexts) {
  const Context cpu = open_context("cpu");
  Producer producer(context(), people());
  Table there;
  Table back;
  must(gpuemit_table_copy(producer.import(), cpu, there.out()));
  must(gpuemit_table_copy(there, context(), back.out()));
  EXPECT_EQ(strings_of(Consumer(there).column(1)), (Strings{"Ada", std::nullopt, "", "Grace"}));
  EXPECT_EQ(ints_of(Consumer(taken(back, {1})).column(0)), Ints{7});
  Table result;
  expect_refusal(gpuemit_table_take(there, holding_items(ints({0})), nullptr, result.out()),
                 "gpuemit_table_take: indices: belongs to another context");
}

TEST_P(Tables, SizeTheirStringsWhateverTheMean) {
  Strings texts(100, "a");
  texts[40] = std::string(1 << 20, 'b');
  Producer producer(context(), struct_column({{"text", string_column(texts)}}));
  const Table table = producer.import();
  for (const int row : {0, 40}) {
    const Table result = taken(table, std::vector<Exact>(3, row));
    const auto need = 3 * std::ssize(*texts[row]);
    EXPECT_GE(bytes_in_use(), need);
    EXPECT_LE(bytes_in_use(), need + need / 8 + 2048);
    EXPECT_EQ(strings_of(Consumer(result).column(0)), Strings(3, texts[row]));
  }
}

// A GPU filters these as one column, from memory that has gaps.
TEST_P(Tables, FilterManyShortStringColumns) {
  for (const int64_t rows : {1, 70, 3000}) {
    std::vector<Exact> mask(rows);
    for (Exact& keep : mask) keep = random().chance(0.6) ? 1 : 0;
    std::vector<std::pair<std::string, ArrowColumn>> fields;
    std::vector<Strings> expected(20);
    for (Strings& kept : expected) {
      const int64_t longest = random().pick(std::array{0, 3, 90});
      Strings texts(rows);
      for (int64_t row = 0; row < rows; ++row) {
        if (random().chance(0.9)) texts[row].emplace(random().below(longest + 1), 'a' + row % 26);
        if (mask[row] != 0) kept.push_back(texts[row]);
      }
      fields.emplace_back("", string_column(texts));
    }
    Producer producer(context(), struct_column(fields));
    Table result;
    must(gpuemit_table_filter(producer.import(), nonzero(holding_items(ints(mask))), result.out()));
    const Consumer consumer(result);
    for (int k = 0; k < 20; ++k) ASSERT_EQ(strings_of(consumer.column(k)), expected[k]);
  }
}

TEST_P(Tables, MoveMoreColumnsThanOneCallTakes) {
  std::vector<std::pair<std::string, ArrowColumn>> fields;
  fields.reserve(1030);
  for (int k = 0; k < 1030; ++k) fields.emplace_back("", int_column({1.0L * k, -1.0L * k}));
  Producer producer(context(), struct_column(fields));
  Table result;
  must(gpuemit_table_split(producer.import(), holding_items(ints({1, 0})), 2, nullptr,
                           result.out()));
  const Consumer consumer(result);
  for (int k = 0; k < 1030; ++k) ASSERT_EQ(ints_of(consumer.column(k)), (Ints{-k, k}));
}

TEST_P(Tables, MoveUnalignedAndVeryWideValues) {
  constexpr int64_t kWide = kMaxNarrowBytes + 1;
  const Items wide = random().items(GPUEMIT_UINT8, 2 * kWide);
  const Items shifted = numbers(GPUEMIT_UINT8, {0, 5, 0, 0, 0, 6, 0, 0, 0});
  Producer producer(context(), struct_column({{"odd", {"i", 2, {{}, shifted.bytes()}}},
                                              {"wide", {"w:65537", 2, {{}, wide.bytes()}}}}));
  const void*& odd = producer.column(0).buffers[1];
  odd = static_cast<const uint8_t*>(odd) + 1;
  const Consumer consumer(taken(producer.import(), {1, 0}));
  EXPECT_EQ(ints_of(consumer.column(0)), (Ints{6, 5}));
  const auto* bytes = static_cast<const uint8_t*>(consumer.column(1).buffers[1]);
  expect_same({GPUEMIT_UINT8, Bytes(bytes, bytes + 2 * kWide)},
              wide.slice(kWide, kWide) + wide.slice(0, kWide));
}

TEST_P(Tables, RefuseOtherTypesByName) {
  for (const std::string format : {"+us:0,0", "+ud:128", "+x", "d:5,2,48", "d:5,x", "w:-1", ""}) {
    ArrowColumn other = int_column({1});
    other.format = format;
    Producer producer(context(), struct_column({{"outer", struct_column({{"inner", other}})}}));
    expect_no_import(producer, R"(schema: column "outer.inner" has the format ")" + format);
  }
  Producer lone_column(context(), int_column({1}));
  expect_no_import(lone_column, "schema: the record batch has the format \"i\"");
}

TEST_P(Tables, RefuseStructsThatBreakTheRules) {
  using Damage = void (*)(Producer&);
  const std::vector<std::pair<Damage, std::string>> cases{
      {[](Producer& p) { p.schema.release = nullptr; }, "schema: the record batch has been rel"},
      {[](Producer& p) { p.schema.children[0]->format = nullptr; },
       "schema: column \"age\" has no"},
      {[](Producer& p) { p.schema.children[1] = nullptr; }, "schema: the record batch has a null"},
      {[](Producer& p) { p.schema.children[0]->format = "+l"; }, "schema: column \"age\" has 0 ch"},
      {[](Producer& p) { p.device.array.release = nullptr; }, "device_array: has been released"},
      {[](Producer& p) { p.device.device_type = 10; }, "device_array: has the device type 10"},
      {[](Producer& p) { p.device.array.n_children = 1; }, "device_array: the record batch has 1"},
      {[](Producer& p) { p.device.array.offset = 1; }, "device_array: column \"age\" has 4 rows"},
      {[](Producer& p) { p.column(0).offset = -1; }, "device_array: column \"age\" has the offset"},
      {[](Producer& p) { p.column(0).length = INT64_MAX; }, "device_array: column \"age\" has the"},
      {[](Producer& p) { p.column(0).null_count = 1; }, "device_array: column \"age\" has nulls"},
      {[](Producer& p) { p.column(0).buffers[1] = nullptr; }, "device_array: column \"age\" has a"},
      {[](Producer& p) { p.column(1).n_buffers = 2; }, "device_array: column \"name\" has 2 buf"},
      {[](Producer& p) { p.column(0).dictionary = &p.column(1); }, "device_array: column \"age\""},
      {[](Producer& p) { p.device.array.buffers[0] = p.column(1).buffers[0]; },
       "device_array: has null rows"},
  };
  for (const auto& [damage, cause] : cases) {
    Producer producer(context(), people());
    damage(producer);
    expect_no_import(producer, cause);
  }
}

TEST_P(Tables, RefuseMemoryOfAnotherDevice) {
  Producer producer(context(), people());
  producer.device.device_type = kArrowCuda;
  producer.device.device_id = 99;
  expect_no_import(producer, on_gpu() ? "device_array: is on cuda:99" : "device_array: is GPU mem");
  if (!on_gpu()) return;
  Table table;
  expect_refusal(gpuemit_table_import(context(), &producer.schema, &producer.device, table.out()),
                 "gpuemit_table_import: array: column \"age\" is in GPU memory");
}

TEST_P(Tables, NestToALimit) {
  ArrowColumn nested = int_column({42});
  for (int level = 1; level < 64; ++level) nested = list_column({0, 1}, nested);
  Producer deepest(context(), struct_column({{"deep", nested}}));
  const Consumer consumer(taken(deepest.import(), {0, 0}));
  const ArrowArray* leaf = &consumer.column(0);
  while (leaf->n_children > 0) leaf = leaf->children[0];
  EXPECT_EQ(ints_of(*leaf), (Ints{42, 42}));

  Producer too_deep(context(), struct_column({{"deep", list_column({0, 1}, nested)}}));
  expect_no_import(too_deep, "schema: column \"deep.item.item");
  EXPECT_TRUE(std::string(gpuemit_last_error()).ends_with("past the limit of 64 levels"));
}

TEST_P(Tables, FindBadFirstAndLastOffsetsAtOnce) {
  for (const std::vector<Exact>& offsets : {std::vector<Exact>{-1, 1, 2}, {2, 2, 1}, {0, 1, 4}}) {
    Producer producer(context(),
                      struct_column({{"list", list_column(offsets, int_column({1, 2, 3}))}}));
    expect_no_import(producer, "device_array: column \"list\" has offsets that are out of order",
                     GPUEMIT_INVALID_DATA);
  }
}

TEST_P(Tables, FindOtherBadOffsetsAsTheyMoveRows) {
  const Buffer ones = holding_items(ints({1, 1, 1}));
  const Buffer rows = holding_items(ints({0, 1, 2}));
  for (const std::vector<Exact>& offsets :
       {std::vector<Exact>{1, 3, 2, 4}, {1, 2, INT32_MAX, 4}, {1, 0, 2, 4}, {1, INT32_MIN, 2, 4}}) {
    const ArrowColumn texts{"z", 3, {{}, ints(offsets).bytes(), Bytes(4)}};
    for (const ArrowColumn& column : {texts, list_column(offsets, int_column({1, 2, 3, 4}))}) {
      Producer producer(context(), struct_column({{"bad", column}}));
      const Table table = producer.import();
      const int64_t before = bytes_in_use();
      const auto expect_found = [](gpuemit_status status, const std::string& call) {
        expect_failure(status, GPUEMIT_INVALID_DATA,
                       call + ": table: column \"bad\" has offsets that are out of order");
      };
      Table result;
      expect_found(gpuemit_table_filter(table, nonzero(ones), result.out()),
                   "gpuemit_table_filter");
      expect_found(gpuemit_table_take(table, rows, nullptr, result.out()), "gpuemit_table_take");
      expect_found(gpuemit_table_split(table, rows, 3, nullptr, result.out()),
                   "gpuemit_table_split");
      EXPECT_EQ(bytes_in_use(), before);
    }
  }
}

TEST_P(Tables, SayWhenAResultOutgrows32BitOffsets) {
  constexpr int kItems = 1 << 20;
  const ArrowColumn nulls{"n", kItems, {}};
  const Buffer rows = holding_items(Items(GPUEMIT_INT32, 2048));
  for (const ArrowColumn& column :
       {string_column({std::string(kItems, 'a')}), list_column({0, kItems}, nulls)}) {
    Producer producer(context(), struct_column({{"long", column}}));
    Table result;
    expect_failure(
        gpuemit_table_take(producer.import(), rows, nullptr, result.out()), GPUEMIT_INVALID_DATA,
        "gpuemit_table_take: result: column \"long\" would be too large for 32-bit offsets");
  }
  const Bytes wide_offsets = numbers(GPUEMIT_INT64, {0, kItems}).bytes();
  Producer large(context(),
                 struct_column({{"long", {"+L", 1, {{}, wide_offsets}, {{"", nulls}}}}}));
  Table result;
  must(gpuemit_table_take(large.import(), rows, nullptr, result.out()));
  EXPECT_EQ(Consumer(result).column(0).children[0]->length, int64_t{1} << 31);
}

TEST_P(Tables, RefuseRowsThatTheyLack) {
  ArrowColumn no_columns = struct_column({});
  no_columns.length = 4;
  for (const ArrowColumn& batch : {people(), no_columns}) {
    Producer producer(context(), batch);
    const Table table = producer.import();
    Table result;
    for (const Exact row : {-1, 4}) {
      expect_failure(
          gpuemit_table_take(table, holding_items(ints({0, row})), nullptr, result.out()),
          GPUEMIT_INVALID_DATA, "gpuemit_table_take: indices: holds a value that is out");
    }
    const Buffer three = holding_items(ints({0, 1, 2}));
    expect_refusal(gpuemit_table_filter(table, nonzero(three), result.out()),
                   "gpuemit_table_filter: condition: has 3 items, and the table has 4 rows");
    expect_refusal(gpuemit_table_split(table, three, 3, nullptr, result.out()),
                   "gpuemit_table_split: keys: has 3 items");
    expect_refusal(gpuemit_table_take(table, three, three, result.out()),
                   "gpuemit_table_take: validity: is of INT32");
    expect_refusal(
        gpuemit_table_take(table, three, holding_items(Items(GPUEMIT_BIT, 2)), result.out()),
        "gpuemit_table_take: validity: has 2 items");
    const Buffer keys = holding_items(ints({0, 1, 2, 0}));
    expect_failure(gpuemit_table_split(table, keys, 2, nullptr, result.out()), GPUEMIT_INVALID_DATA,
                   "gpuemit_table_split: keys: holds a value that is out of range");
    expect_failure(gpuemit_table_split(table, keys, 3, three, result.out()), GPUEMIT_OVERFLOW,
                   "gpuemit_table_split: offsets: is too small");
    expect_refusal(gpuemit_table_split(table, keys, 0, nullptr, result.out()),
                   "gpuemit_table_split: parts: ");
    EXPECT_EQ(result, nullptr);
  }
}

TEST_P(Tables, RefuseNullArguments) {
  Producer producer(context(), people());
  Table table;
  expect_refusal(gpuemit_table_import(context(), nullptr, &producer.device, table.out()),
                 "gpuemit_table_import: schema: is null");
  expect_refusal(gpuemit_table_import(context(), &producer.schema, nullptr, table.out()),
                 "gpuemit_table_import: array: is null");
  expect_refusal(gpuemit_table_import(context(), &producer.schema, &producer.device, nullptr),
                 "gpuemit_table_import: table: is null");
  table = producer.import();
  Consumer consumer;
  expect_refusal(gpuemit_table_export(table, &consumer.schema, nullptr),
                 "gpuemit_table_export: array: is null");
  expect_refusal(gpuemit_table_export_device(table, nullptr, &consumer.device),
                 "gpuemit_table_export_device: schema: is null");
  expect_refusal(gpuemit_table_copy(table, context(), nullptr),
                 "gpuemit_table_copy: copy: is null");
  Table result;
  expect_refusal(gpuemit_table_filter(table, nullptr, result.out()),
                 "gpuemit_table_filter: condition: is null");
}

}  // namespace
}  // namespace gpuemit::test
