#include "model.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <numeric>

namespace gpuemit::test {
namespace {

int64_t bytes_of_integer(gpuemit_type type) { return int64_t{1} << (type - GPUEMIT_INT8) / 2; }

Rows rows_of(const List& list, int64_t bytes) {
  Rows rows;
  for (const int64_t& number : list)
    rows.emplace_back(reinterpret_cast<const char*>(&number), bytes);
  return rows;
}

}  // namespace

std::string current_case;

void expect(bool holds, const std::string& what) {
  if (holds) return;
  std::fprintf(stderr, "FAILED in %s: %s\n", current_case.c_str(), what.c_str());
  std::exit(EXIT_FAILURE);
}

void ok(gpuemit_status status) {
  if (status == GPUEMIT_OK) return;
  expect(false, std::string(gpuemit_exchange_last_error()) + " | " + gpuemit_last_error());
}

void expect_failure(gpuemit_status found, gpuemit_status wanted, const std::string& words) {
  const std::string text = gpuemit_exchange_last_error();
  expect(found == wanted && text.find(words) != std::string::npos,
         "wanted \"" + words + "\", and got " + gpuemit_status_name(found) + ", " + text);
}

Shapes random_shapes(Random& random) {
  constexpr Shape kShapes[] = {{GPUEMIT_BIT, 1, 1},      {GPUEMIT_INT8, 1, 1},
                               {GPUEMIT_FLOAT16, 1, 2},  {GPUEMIT_INT32, 1, 4},
                               {GPUEMIT_FLOAT32, 3, 12}, {GPUEMIT_FLOAT64, 1, 8},
                               {GPUEMIT_INT64, 2, 16},   {GPUEMIT_UINT8, 37, 37}};
  Shapes shapes(1 + random() % (random() % 2 == 0 ? 2 : 10));
  for (Shape& shape : shapes) shape = kShapes[random() % std::size(kShapes)];
  return shapes;
}

Rows random_rows(Random& random, const Shapes& shapes, int64_t count) {
  Rows rows(count);
  for (std::string& row : rows) {
    for (const Shape& shape : shapes) {
      uint64_t bits[5] = {};
      for (int64_t i = 0; i < 5 && i * 8 < shape.bytes; ++i) bits[i] = random();
      if (shape.type == GPUEMIT_BIT) bits[0] &= 1;
      for (int64_t left = shape.bytes; left > 0; left -= sizeof bits) {
        row.append(reinterpret_cast<const char*>(bits), std::min<size_t>(left, sizeof bits));
      }
    }
  }
  return rows;
}

Rows arrivals(const std::vector<Rows>& rows, const std::vector<List>& lists,
              const std::vector<List>& ranks, int rank) {
  Rows found;
  for (size_t source = 0; source < rows.size(); ++source) {
    for (size_t j = 0; j < ranks[source].size(); ++j) {
      if (ranks[source][j] == rank) found.push_back(rows[source][lists[source][j]]);
    }
  }
  return found;
}

Rows migrated(const std::vector<Rows>& rows, const std::vector<List>& ranks, int rank) {
  Rows found;
  const auto take = [&](size_t source) {
    for (size_t i = 0; i < ranks[source].size(); ++i) {
      if (ranks[source][i] == rank) found.push_back(rows[source][i]);
    }
  };
  take(rank);
  for (int source = 0; source < std::ssize(rows); ++source) {
    if (source != rank) take(source);
  }
  return found;
}

List first_numbers(size_t count) {
  List list(count);
  std::iota(list.begin(), list.end(), 0);
  return list;
}

Table::Table(gpuemit_context context, Shapes shapes, const Rows& rows, size_t capacity,
             bool is_registered)
    : shapes_(std::move(shapes)) {
  const int64_t count = std::ssize(rows);
  const auto room = static_cast<int64_t>(capacity);
  int64_t offset = 0;
  for (const Shape& shape : shapes_) {
    char* items = memory_.emplace_back(capacity * shape.bytes).data();
    for (int64_t i = 0; i < count; ++i) {
      if (shape.type == GPUEMIT_BIT) {
        items[i / 8] = static_cast<char>(items[i / 8] | rows[i][offset] << i % 8);
      } else {
        std::memcpy(items + i * shape.bytes, &rows[i][offset], shape.bytes);
      }
    }
    offset += shape.bytes;
    gpuemit_buffer& buffer = buffers.emplace_back();
    if (is_registered) {
      ok(gpuemit_buffer_register(context, items, shape.type, shape.width, count, room, 0, &buffer));
    } else {
      ok(gpuemit_buffer_create(context, shape.type, shape.width, room, &buffer));
      ok(gpuemit_buffer_write(buffer, 0, count, items));
    }
  }
}

Table::Table(gpuemit_context context, const List& list, gpuemit_type type)
    : Table(context, {{type, 1, bytes_of_integer(type)}}, rows_of(list, bytes_of_integer(type)),
            list.size()) {}

Table::~Table() {
  for (gpuemit_buffer buffer : buffers) ok(gpuemit_buffer_destroy(buffer));
}

Rows Table::read() const {
  Rows rows;
  for (size_t column = 0; column < buffers.size(); ++column) {
    const Shape& shape = shapes_[column];
    int64_t count = 0;
    ok(gpuemit_buffer_length(buffers[column], &count));
    expect(column == 0 || count == std::ssize(rows), "columns are equally long");
    rows.resize(count);
    std::vector<char> items(count * shape.bytes);
    ok(gpuemit_buffer_read(buffers[column], 0, count, items.data()));
    for (int64_t i = 0; i < count; ++i) {
      if (shape.type == GPUEMIT_BIT) {
        rows[i] += static_cast<char>(items[i / 8] >> i % 8 & 1);
      } else {
        rows[i].append(&items[i * shape.bytes], shape.bytes);
      }
    }
  }
  return rows;
}

}  // namespace gpuemit::test
