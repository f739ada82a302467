// One rank fails. All must hear why, keep their rows, and be able to go on.
#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "hooks.hpp"
#include "model.hpp"

namespace gpuemit::test {
namespace {

constexpr size_t kRows = 40;
constexpr size_t kCapacity = 3 * kRows;

// Each rank keeps its even rows, and passes its odd ones to the next five. The last rank is the
// one that fails.
struct Ring : World {
  explicit Ring(const World& world) : World(world), fails(rank == size - 1) {
    Random random(1);
    for (int source = 0; source < size; ++source) {
      rows.push_back(random_rows(random, shapes, kRows));
      ranks.emplace_back(kRows, source);
      for (int i = 1; i < int{kRows}; i += 2) ranks[source][i] = (source + 1 + i / 2 % 5) % size;
    }
  }

  const Rows& own() const { return rows[rank]; }
  std::string blamed(const std::string& cause) const {
    return "rank " + std::to_string(size - 1) + ": " + cause;
  }
  gpuemit_status migrate(Table& table, const List& list, int32_t flags = 0,
                         int64_t* count = nullptr) const {
    Table keys(context, list);
    return gpuemit_exchange_migrate(exchange, table.size(), table.data(), keys.buffers[0], flags,
                                    count);
  }
  gpuemit_status plan(const List& numbers, const List& takers) const {
    Table first(context, numbers);
    Table second(context, takers);
    return gpuemit_exchange_plan(exchange, first.buffers[0], 0, second.buffers[0], nullptr);
  }
  Rows with_ghosts() const {
    Rows all = arrivals(rows, std::vector(size, first_numbers(kRows)), ranks, rank);
    all.insert(all.begin(), own().begin(), own().end());
    return all;
  }

  Shapes shapes{{GPUEMIT_FLOAT64, 1, 8}, {GPUEMIT_BIT, 1, 1}, {GPUEMIT_UINT8, 5, 5}};
  bool fails;
  std::vector<Rows> rows;
  std::vector<List> ranks;
};

void bad_ranks(const Ring& ring) {
  Table table(ring.context, ring.shapes, ring.own(), kCapacity);
  for (const int bad : {ring.size, -2}) {
    List list = ring.ranks[ring.rank];
    if (ring.fails) list[7] = bad;
    const std::string end = std::to_string(ring.size - 1) + " (item 7 is " + std::to_string(bad);
    expect_failure(ring.migrate(table, list), GPUEMIT_INVALID_DATA,
                   "gpuemit_exchange_migrate: " + ring.blamed("ranks: must be from -1 to " + end));
    expect_failure(ring.plan(first_numbers(kRows), list), GPUEMIT_INVALID_DATA,
                   ring.blamed("ranks: must be from 0 to " + end));
  }
  expect(table.read() == ring.own(), "rows after a bad rank");
}

void overflows(const Ring& ring) {
  if (ring.size == 1) return;
  Table table(ring.context, ring.shapes, ring.own(), kRows);
  const List list(kRows, ring.size - 1);
  const auto all = static_cast<int64_t>(kRows) * ring.size;
  int64_t count = -1;
  expect_failure(ring.migrate(table, list, 0, &count), GPUEMIT_OVERFLOW,
                 ring.blamed("buffers[0]: needs " + std::to_string(all) + " items"));
  expect(table.read() == ring.own() && count == (ring.fails ? all : 0), "the need");
  // Room would not help, so the other failure is the one to hear of.
  List worse(kRows, 0);
  if (ring.fails) worse[0] = -2;
  expect_failure(ring.migrate(table, worse), GPUEMIT_INVALID_DATA, ring.blamed("ranks"));
  Table registered(ring.context, ring.shapes, ring.own(), kRows, true);
  expect_failure(ring.migrate(registered, list, GPUEMIT_GROW), GPUEMIT_INVALID_ARGUMENT,
                 "only a created buffer can grow");
  for (gpuemit_buffer buffer : table.buffers) ok(gpuemit_buffer_reserve(buffer, count));
  ok(ring.migrate(table, list));
  expect(table.read() == migrated(ring.rows, std::vector(ring.size, list), ring.rank), "the retry");
}

void bad_columns(const Ring& ring) {
  Table table(ring.context, ring.shapes, ring.own(), kCapacity);
  Table keys(ring.context, ring.ranks[ring.rank]);
  const auto refused = [&](std::vector<gpuemit_buffer> columns, const std::string& cause,
                           gpuemit_status status = GPUEMIT_INVALID_ARGUMENT) {
    if (!ring.fails) columns = table.buffers;
    expect_failure(gpuemit_exchange_migrate(ring.exchange, static_cast<int32_t>(columns.size()),
                                            columns.data(), keys.buffers[0], 0, nullptr),
                   status, ring.blamed(cause));
    expect(table.read() == ring.own(), "rows after " + cause);
  };
  const auto [reals, bits, records] = std::array{table.data()[0], table.data()[1], table.data()[2]};
  gpuemit_buffer shorter = nullptr;
  gpuemit_buffer field = nullptr;
  ok(gpuemit_buffer_slice(reals, 0, kRows - 1, &shorter));
  ok(gpuemit_buffer_field(reals, 0, GPUEMIT_FLOAT64, &field));
  refused({shorter, bits, records}, "buffers[0]: has 39 items, and ranks has 40");
  refused({field, bits, records}, "buffers: gpuemit_append_columns: outputs[0]: is a field");
  refused({reals, bits, bits}, "buffers: gpuemit_append_columns");
  refused({}, "columns: is 0");
  ok(gpuemit_buffer_destroy(shorter));
  refused({reals, shorter}, "buffers[1]", GPUEMIT_INVALID_HANDLE);
  if (ring.size > 1) {
    refused({reals, bits}, "columns: is 2, and on rank 0 it is 3");
    refused({reals, records, bits}, "column 1 is of UINT8 x 5, and on rank 0 it is of BIT");
  }
  expect_failure(ring.migrate(table, ring.ranks[ring.rank], ring.fails ? GPUEMIT_APPEND : 0),
                 GPUEMIT_INVALID_ARGUMENT, ring.blamed("flags"));
  expect_failure(gpuemit_exchange_migrate(ring.exchange, 3, table.data(),
                                          ring.fails ? reals : keys.buffers[0], 0, nullptr),
                 GPUEMIT_INVALID_ARGUMENT, ring.blamed("ranks: is of FLOAT64"));
}

void bad_sends(const Ring& ring) {
  Table table(ring.context, ring.shapes, ring.own(), ring.fails ? kRows : kCapacity);
  const auto send = [&](int32_t columns, int32_t flags) {
    return gpuemit_exchange_send(ring.exchange, columns, table.data(), table.data(), flags);
  };
  const auto reply = [&](Table& inputs, Table& outputs) {
    return gpuemit_exchange_reply(ring.exchange, 3, inputs.data(), outputs.data(), 0);
  };
  expect_failure(send(3, 0), GPUEMIT_INVALID_ARGUMENT, "has no plan");
  for (const int64_t bad : {int64_t{kRows}, int64_t{-1}}) {
    List numbers = first_numbers(kRows);
    if (ring.fails) numbers[3] = bad;
    ok(ring.plan(numbers, ring.ranks[ring.rank]));
    expect_failure(send(3, 0), GPUEMIT_INVALID_DATA,
                   ring.blamed("inputs: have 40 rows, and the rows of 1 of the plan's entries"));
  }

  ok(ring.plan(first_numbers(kRows), ring.ranks[ring.rank]));
  expect_failure(ring.plan(first_numbers(ring.fails ? 1 : 2), {0, 0}), GPUEMIT_INVALID_ARGUMENT,
                 ring.blamed("rows: has 1 items, and ranks has 2"));
  expect_failure(send(3, GPUEMIT_APPEND), GPUEMIT_OVERFLOW, ring.blamed("outputs[0]: needs 80"));
  if (ring.size > 1) {
    expect_failure(send(ring.fails ? 2 : 3, 0), GPUEMIT_INVALID_ARGUMENT, ring.blamed("columns"));
  }
  Table empty(ring.context, ring.shapes, {}, 0);
  expect_failure(reply(table, ring.fails ? empty : table), GPUEMIT_OVERFLOW,
                 ring.blamed("outputs[0]: needs 40"));
  expect_failure(reply(ring.fails ? empty : table, table), GPUEMIT_INVALID_ARGUMENT,
                 ring.blamed("inputs[0]: has 0 items, and the plan brings 40"));
  expect(table.read() == ring.own(), "rows after bad sends");
  ok(send(3, GPUEMIT_APPEND | GPUEMIT_GROW));
  expect(table.read() == ring.with_ghosts(), "the plan outlasts one that failed");

  // A plan that has served longer inputs, and one with no list of rows.
  Table keys(ring.context, ring.ranks[ring.rank]);
  for (int turn = 0; turn < 2; ++turn) {
    expect_failure(gpuemit_exchange_send(ring.exchange, 3, (ring.fails ? empty : table).data(),
                                         table.data(), 0),
                   GPUEMIT_INVALID_DATA, ring.blamed("inputs: have 0 rows, and the rows of 40"));
    ok(gpuemit_exchange_plan(ring.exchange, nullptr, 0, keys.buffers[0], nullptr));
  }
}

// Fails each of a call's allocations in turn. It must then be done on all ranks, or on none.
void sweep(const Ring& ring, const Rows& wanted,
           const std::function<gpuemit_status(Table&)>& call) {
  // Many ranks make many more allocations, and take turns on the cores.
  const int stride = ring.size > 2 ? ring.size + 2 : 1;
  int64_t failures = 0;
  for (int64_t successes = 0, is_reached = 1; is_reached != 0; successes += stride) {
    Table table(ring.context, ring.shapes, ring.own(), kRows);
    ok(gpuemit_context_trim(ring.context));
    if (ring.fails) fail_allocation_after(successes);
    const gpuemit_status status = call(table);
    is_reached = stop_rationing() ? 1 : 0;
    MPI_Bcast(&is_reached, 1, MPI_INT64_T, ring.size - 1, MPI_COMM_WORLD);
    if (status != GPUEMIT_OK) {
      expect_failure(status, GPUEMIT_OUT_OF_MEMORY, ring.blamed(""));
      expect(std::strstr(gpuemit_exchange_last_error(), "lost") == nullptr, "no row is lost");
      ++failures;
    }
    Rows found = table.read();
    Rows right = status == GPUEMIT_OK ? wanted : ring.own();
    std::ranges::sort(found);
    std::ranges::sort(right);
    expect(found == right, "rows after allocation " + std::to_string(successes) +
                               " failed: " + gpuemit_exchange_last_error());
  }
  expect(failures > 0, "some allocation fails");
}

void no_memory(const Ring& ring) {
  Table keys(ring.context, ring.ranks[ring.rank]);
  sweep(ring, migrated(ring.rows, ring.ranks, ring.rank), [&](Table& table) {
    return gpuemit_exchange_migrate(ring.exchange, 3, table.data(), keys.buffers[0],
                                    GPUEMIT_UNORDERED, nullptr);
  });
  sweep(ring, ring.own(), [&](Table&) {
    return gpuemit_exchange_plan(ring.exchange, nullptr, 0, keys.buffers[0], nullptr);
  });
  sweep(ring, ring.with_ghosts(), [&](Table& table) {
    return gpuemit_exchange_send(ring.exchange, 3, table.data(), table.data(),
                                 GPUEMIT_APPEND | GPUEMIT_GROW);
  });
  const Rows all = ring.with_ghosts();
  Table ghosts(ring.context, ring.shapes, Rows(all.begin() + kRows, all.end()), kRows);
  sweep(ring, ring.own(), [&](Table& table) {
    return gpuemit_exchange_reply(ring.exchange, 3, ghosts.data(), table.data(), 0);
  });
}

// The rows to one rank would take 128 TiB, which no process can map.
void no_memory_for_messages(const Ring& ring) {
  const int64_t entries = ring.fails ? int64_t{1} << 21 : 0;
  const Shape wide{GPUEMIT_UINT8, 65536, 65536};
  const auto last = static_cast<int8_t>(ring.size - 1);
  Table lists(ring.context, Shapes(1, {GPUEMIT_INT8, 1, 1}), {}, entries);
  gpuemit_buffer list = lists.buffers[0];
  ok(gpuemit_fill(&last, 1, entries, list));
  ok(gpuemit_exchange_plan(ring.exchange, list, last, list, nullptr));
  Table input(ring.context, {wide}, {std::string(wide.bytes, 'x')}, 1);
  const std::vector inputs(1024, input.buffers[0]);
  Table outputs(ring.context, Shapes(1024, wide), {}, 0);
  expect_failure(
      gpuemit_exchange_send(ring.exchange, 1024, inputs.data(), outputs.data(), GPUEMIT_GROW),
      GPUEMIT_OUT_OF_MEMORY, ring.blamed(""));
  expect(outputs.read().empty(), "rows after too large a message");
}

void bad_handles(const Ring& ring) {
  gpuemit_exchange other = ring.exchange;
  expect_failure(gpuemit_exchange_create(ring.context, MPI_COMM_NULL, &other),
                 GPUEMIT_INVALID_ARGUMENT, "communicator");
  expect_failure(
      gpuemit_exchange_create(ring.fails ? nullptr : ring.context, MPI_COMM_WORLD, &other),
      GPUEMIT_INVALID_ARGUMENT, ring.blamed("context"));
  expect(other == nullptr, "no exchange after a failure");
  ok(gpuemit_exchange_destroy(nullptr));
  ok(gpuemit_exchange_create(ring.context, MPI_COMM_SELF, &other));
  ok(gpuemit_exchange_destroy(other));
  expect_failure(gpuemit_exchange_destroy(other), GPUEMIT_INVALID_HANDLE, "was destroyed");
  expect_failure(gpuemit_exchange_plan(other, nullptr, 0, nullptr, nullptr), GPUEMIT_INVALID_HANDLE,
                 "was destroyed");
}

}  // namespace

void test_failures(const World& world) {
  current_case = "failures";
  const Ring ring(world);
  for (const auto test : {bad_sends, bad_ranks, overflows, bad_columns, no_memory,
                          no_memory_for_messages, bad_handles}) {
    test(ring);
  }
}

}  // namespace gpuemit::test
