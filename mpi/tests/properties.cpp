// Seeded exchanges, against the serial model.
#include <algorithm>
#include <set>

#include "hooks.hpp"
#include "model.hpp"

namespace gpuemit::test {
namespace {

enum class Pattern { kFewLeave, kAnywhere, kAllToOne, kRing, kNoneLeave, kCount };

struct Case {
  Case(const World& world, int seed)
      : random(seed),
        shapes(random_shapes(random)),
        pattern(static_cast<Pattern>(seed % static_cast<int>(Pattern::kCount))),
        target(static_cast<int64_t>(random() % world.size)) {
    // Large messages are packed in another way than small ones.
    if (seed % 15 == 1) shapes.push_back({GPUEMIT_UINT8, 8195, 8195});
    // The long ones take several tiles or threads.
    const uint64_t most = seed % 11 == 0 ? 40000 / world.size / world.size : 200;
    for (int rank = 0; rank < world.size; ++rank) {
      rows.push_back(random_rows(random, shapes, one_in(4) ? 0 : below(most)));
    }
  }

  int64_t below(uint64_t end) { return static_cast<int64_t>(random() % end); }
  bool one_in(uint64_t chances) { return random() % chances == 0; }

  int64_t destination(int source) {
    const int64_t ranks = std::ssize(rows);
    if (pattern == Pattern::kAllToOne) return target;
    if (pattern == Pattern::kRing) return (source + 1) % ranks;
    if (pattern == Pattern::kAnywhere) return below(ranks);
    return pattern == Pattern::kFewLeave && one_in(20) ? below(ranks) : source;
  }

  Random random;
  Shapes shapes;
  Pattern pattern;
  int64_t target;
  std::vector<Rows> rows;
};

void expect_one_message_to_each(const List& ranks, int64_t but_for = -1) {
  std::set<int64_t> wanted(ranks.begin(), ranks.end());
  wanted.erase(-1);
  wanted.erase(but_for);
  expect(take_destinations() == List(wanted.begin(), wanted.end()), "one message to each taker");
}

void migrates(const World& world, Case& c) {
  const bool drops = c.one_in(2);
  const bool grows = c.one_in(2);
  const bool is_unordered = c.one_in(2);
  const bool is_registered = c.one_in(2) && !grows;
  // Signed types are every other one.
  const auto type = static_cast<gpuemit_type>(GPUEMIT_INT8 + (drops ? 2 * c.below(4) : c.below(8)));
  std::vector<List> ranks(world.size);
  for (int rank = 0; rank < world.size; ++rank) {
    for (size_t i = 0; i < c.rows[rank].size(); ++i) {
      ranks[rank].push_back(drops && c.one_in(10) ? -1 : c.destination(rank));
    }
  }
  const Rows& own = c.rows[world.rank];
  Rows wanted = migrated(c.rows, ranks, world.rank);
  Table table(world.context, c.shapes, own, std::max(own.size(), grows ? 0 : wanted.size()),
              is_registered);
  Table list(world.context, ranks[world.rank], type);
  int64_t count = -1;
  take_destinations();
  ok(gpuemit_exchange_migrate(world.exchange, table.size(), table.data(), list.buffers[0],
                              (grows ? GPUEMIT_GROW : 0) | (is_unordered ? GPUEMIT_UNORDERED : 0),
                              &count));
  expect_one_message_to_each(ranks[world.rank], world.rank);
  Rows found = table.read();
  expect(count == std::ssize(wanted) && found.size() == wanted.size(), "migrate's count");
  if (is_unordered) {
    const int64_t stayed = std::ranges::count(ranks[world.rank], world.rank);
    std::sort(found.begin(), found.begin() + stayed);
    std::sort(wanted.begin(), wanted.begin() + stayed);
  }
  expect(found == wanted, "migrated rows");
}

// A rank's answers are new rows, of other shapes than those that were sent.
void replies(const World& world, Case& c, const std::vector<List>& ranks) {
  const Shapes shapes = random_shapes(c.random);
  const bool grows = c.one_in(2);
  std::vector<Rows> answers;
  std::vector<List> entries;
  for (const List& list : ranks) {
    answers.push_back(random_rows(c.random, shapes, std::ssize(list)));
    entries.push_back(first_numbers(list.size()));
  }
  const Rows given = arrivals(answers, entries, ranks, world.rank);
  const Rows& wanted = answers[world.rank];
  Table inputs(world.context, shapes, given, given.size());
  Table outputs(world.context, shapes, random_rows(c.random, shapes, 3),
                std::max<size_t>(3, grows ? 0 : wanted.size()), !grows);
  ok(gpuemit_exchange_reply(world.exchange, inputs.size(), inputs.data(), outputs.data(),
                            grows ? GPUEMIT_GROW : 0));
  expect(outputs.read() == wanted, "answers");
}

void sends(const World& world, Case& c, const List& takers, const Rows& ghosts) {
  for (const int32_t append : {0, int32_t{GPUEMIT_APPEND}}) {
    const bool is_in_place = c.one_in(2);
    const bool grows = c.one_in(2);
    const Rows& own = c.rows[world.rank];
    const Rows others = random_rows(c.random, c.shapes, 5);
    Rows wanted = append == 0 ? Rows{} : is_in_place ? own : others;
    wanted.insert(wanted.end(), ghosts.begin(), ghosts.end());
    const size_t room = grows ? 0 : wanted.size();
    Table inputs(world.context, c.shapes, own, std::max(own.size(), room), !grows);
    Table apart(world.context, c.shapes, others, std::max(others.size(), room));
    Table& outputs = is_in_place ? inputs : apart;
    take_destinations();
    ok(gpuemit_exchange_send(world.exchange, inputs.size(), inputs.data(), outputs.data(),
                             append | (grows ? GPUEMIT_GROW : 0)));
    expect_one_message_to_each(takers);
    expect(outputs.read() == wanted, "sent rows");
    expect(is_in_place || inputs.read() == own, "the inputs of a send");
  }
}

void steps(const World& world, Case& c) {
  const bool has_rows = !c.one_in(4);
  const int64_t base = c.below(3) - 1;
  std::vector<List> lists(world.size);
  std::vector<List> ranks(world.size);
  for (int rank = 0; rank < world.size; ++rank) {
    const size_t rows = c.rows[rank].size();
    lists[rank] = first_numbers(has_rows && rows > 0 ? c.below(2 * rows) : rows);
    for (int64_t& row : lists[rank]) {
      if (has_rows) row = c.below(rows);
      ranks[rank].push_back(c.destination(rank));
    }
  }
  const Rows ghosts = arrivals(c.rows, lists, ranks, world.rank);
  {
    List numbers = lists[world.rank];
    for (int64_t& row : numbers) row += base;
    Table rows(world.context, numbers, c.one_in(2) ? GPUEMIT_INT32 : GPUEMIT_INT64);
    Table takers(world.context, ranks[world.rank], GPUEMIT_UINT16);
    int64_t count = -1;
    gpuemit_buffer listed = has_rows ? rows.buffers[0] : nullptr;
    if (c.one_in(3) && has_rows) ok(gpuemit_buffer_field(listed, 0, GPUEMIT_INT32, &listed));
    ok(gpuemit_exchange_plan(world.exchange, listed, base, takers.buffers[0], &count));
    expect(count == std::ssize(ghosts), "the plan's count");
  }
  migrates(world, c);  // The plan outlasts this, and its own lists.

  sends(world, c, ranks[world.rank], ghosts);
  replies(world, c, ranks);
}

void ranks_may_lie_in_the_columns(const World& world) {
  for (const bool is_field : {false, true}) {
    const int64_t next = (world.rank + 1) % world.size;
    Table column(world.context, {next, -1, world.rank, next}, GPUEMIT_INT64);
    gpuemit_buffer ranks = column.buffers[0];
    if (is_field) ok(gpuemit_buffer_field(ranks, 0, GPUEMIT_INT32, &ranks));
    ok(gpuemit_exchange_migrate(world.exchange, 1, column.data(), ranks, 0, nullptr));
    expect(column.read() == Table(world.context, List(3, world.rank), GPUEMIT_INT64).read(),
           "a column of ranks");
  }
}

void rows_may_be_wide(const World& world) {
  constexpr int64_t kBytes = (1 << 20) + 1;
  const Shapes shapes{{GPUEMIT_UINT8, kBytes, kBytes}};
  const auto rows_of = [&](int rank) {
    Random random(rank);
    return random_rows(random, shapes, 2);
  };
  Table column(world.context, shapes, rows_of(world.rank), 2);
  Table ranks(world.context, List{(world.rank + 1) % world.size, -1});
  ok(gpuemit_exchange_migrate(world.exchange, 1, column.data(), ranks.buffers[0], 0, nullptr));
  expect(column.read() == Rows{rows_of((world.rank + world.size - 1) % world.size)[0]},
         "a wide row");
}

void memory_follows_the_rows_that_move(const World& world) {
  const auto held_after = [&](size_t rows) {
    {
      Table column(world.context, {{GPUEMIT_UINT8, 4096, 4096}}, Rows(rows, std::string(4096, 'x')),
                   rows);
      Table ranks(world.context, List(rows, (world.rank + 1) % world.size));
      ok(gpuemit_exchange_migrate(world.exchange, 1, column.data(), ranks.buffers[0], 0, nullptr));
    }
    int64_t bytes = 0;
    ok(gpuemit_context_memory(world.context, &bytes, nullptr));
    return bytes;
  };
  const int64_t large = held_after(1000);
  for (int call = 0; call < 32; ++call) held_after(1);
  expect(world.size == 1 || held_after(1) < large - 4000000, "a large exchange's memory is freed");
}

}  // namespace

void test_properties(const World& world, int cases) {
  for (int seed = 0; seed < cases; ++seed) {
    current_case = "seed " + std::to_string(seed);
    Case c(world, seed);
    steps(world, c);
  }
  current_case = "fixed cases";
  ranks_may_lie_in_the_columns(world);
  rows_may_be_wide(world);
  memory_follows_the_rows_that_move(world);
}

// Rank 0 sends the last rank more bytes than an int can count.
void test_huge_message(const World& world) {
  current_case = "a huge message";
  constexpr int64_t kRows = (int64_t{1} << 15) + 7;
  constexpr int64_t kWords = 8191;
  const int last = world.size - 1;
  const int64_t rows = world.rank == 0 ? kRows : 0;
  std::vector<int64_t> words(world.rank == 0 || world.rank == last ? kRows * kWords : 0);
  int64_t* word = words.data();
  for (int64_t i = 0; i < rows * kWords; ++i) word[i] = i;
  gpuemit_buffer column = nullptr;
  ok(gpuemit_buffer_register(world.context, word, GPUEMIT_INT64, kWords, rows,
                             std::ssize(words) / kWords, 0, &column));
  Table ranks(world.context, List(rows, last));
  int64_t count = 0;
  take_destinations();
  ok(gpuemit_exchange_migrate(world.exchange, 1, &column, ranks.buffers[0], 0, &count));
  expect_one_message_to_each(List(rows, last), world.rank);
  expect(count == (world.rank == last ? kRows : 0), "the count");
  int64_t wrong = 0;
  for (int64_t i = 0; i < count * kWords; ++i) wrong += word[i] != i ? 1 : 0;
  expect(wrong == 0, "the rows");
  ok(gpuemit_buffer_destroy(column));
}

}  // namespace gpuemit::test
