// Equally long columns of one item size, for gpuemit and for peers.
#pragma once

#include "gpu/gpu_case.hpp"

namespace gpuemit::bench {

constexpr int kMostColumns = 32;

// Columns as a kernel takes them.
struct Table {
  int count;
  int item_bytes;
  std::byte* columns[kMostColumns];
};

inline Table table_of(const void* column, int item_bytes = kWordBytes) {
  return {1, item_bytes, {static_cast<std::byte*>(const_cast<void*>(column))}};
}

struct Layout {
  bool operator==(const Layout&) const = default;

  [[nodiscard]] int64_t row_bytes() const { return int64_t{columns} * item_bytes; }

  [[nodiscard]] std::string name() const {
    return (columns == 1 ? "" : std::to_string(columns) + "x") + std::to_string(item_bytes) + "B" +
           (skipped == 0 ? "" : "/from-" + std::to_string(skipped));
  }

  int columns;
  int item_bytes;
  int skipped = 0;  // Items from a well-aligned address to the start of each column.
};

constexpr Layout kSevenColumns{7, 8};

class Columns {
 public:
  // They begin as junk.
  Columns(GpuCase& gpu, const Layout& layout, int64_t rows)
      : table{layout.columns, layout.item_bytes, {}}, gpu_(gpu), rows_(rows) {
    for (int column = 0; column < layout.columns; ++column) {
      const Array array = gpu.array(layout.item_bytes, rows, layout.skipped);
      table.columns[column] = array.data;
      buffers.push_back(array.buffer);
    }
  }

  static Columns random(GpuCase& gpu, const Layout& layout, int64_t rows) {
    Columns made(gpu, layout, rows);
    for (int column = 0; column < layout.columns; ++column) {
      generate_bytes(kColumnSequence + column, rows * layout.item_bytes, made.table.columns[column],
                     gpu.stream());
    }
    return made;
  }

  Array operator[](int column) const {
    return {table.columns[column], buffers.at(column), table.item_bytes};
  }

  void restore(const Columns& from, int64_t rows) const {
    for (int column = 0; column < table.count; ++column) {
      gpu_.set_length(buffers.at(column), rows);
      gpu_.copy(table.columns[column], from.table.columns[column], table.item_bytes * rows);
    }
  }

  [[nodiscard]] Work clearing() const {
    return [this] {
      for (int column = 0; column < table.count; ++column)
        gpu_.clearing(table.columns[column], table.item_bytes * rows_)();
    };
  }

  // Whether its buffers have the first `rows` of another's memory.
  [[nodiscard]] bool holds(const Table& expected, int64_t rows,
                           Order order = Order::kForward) const {
    bool agrees = true;
    for (int column = 0; column < table.count; ++column) {
      agrees &=
          gpu_.holds((*this)[column], expected.columns[column], table.item_bytes, rows, order);
    }
    return agrees;
  }

  Table table;
  std::vector<gpuemit_buffer> buffers;

 private:
  GpuCase& gpu_;
  int64_t rows_;
};

}  // namespace gpuemit::bench
