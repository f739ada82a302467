// A serial model of the calls. Every rank draws every rank's rows from one seed, and checks its
// own.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "gpuemit_mpi.h"

namespace gpuemit::test {

struct World {
  int rank;
  int size;
  gpuemit_context context;
  gpuemit_exchange exchange;
};

struct Shape {
  gpuemit_type type;
  int64_t width;
  int64_t bytes;  // In the model, a bit takes a byte.
};

using Random = std::mt19937_64;
using Shapes = std::vector<Shape>;
using Rows = std::vector<std::string>;  // A row is its items' bytes, one after another.
using List = std::vector<int64_t>;

// What is being tested, for the report of a failure.
extern std::string current_case;

// These end every rank if they fail.
void expect(bool holds, const std::string& what);
void ok(gpuemit_status status);
void expect_failure(gpuemit_status found, gpuemit_status wanted, const std::string& words);

Shapes random_shapes(Random& random);
Rows random_rows(Random& random, const Shapes& shapes, int64_t count);

// What `rank` gets when each rank s copies row lists[s][j] to ranks[s][j].
Rows arrivals(const std::vector<Rows>& rows, const std::vector<List>& lists,
              const std::vector<List>& ranks, int rank);
// The rows that stay, and then the arrivals.
Rows migrated(const std::vector<Rows>& rows, const std::vector<List>& ranks, int rank);
List first_numbers(size_t count);

// Buffers that hold some rows, and end with this.
class Table {
 public:
  Table(gpuemit_context context, Shapes shapes, const Rows& rows, size_t capacity,
        bool is_registered = false);
  // One column of integers.
  Table(gpuemit_context context, const List& list, gpuemit_type type = GPUEMIT_INT32);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table();

  int32_t size() const { return static_cast<int32_t>(buffers.size()); }
  gpuemit_buffer* data() { return buffers.data(); }
  Rows read() const;

  std::vector<gpuemit_buffer> buffers;

 private:
  Shapes shapes_;
  std::vector<std::vector<char>> memory_;
};

void test_properties(const World& world, int cases);
void test_huge_message(const World& world);
void test_failures(const World& world);

}  // namespace gpuemit::test
