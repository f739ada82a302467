// The ways of choosing rows, each as the column call that moves them.
#pragma once

#include <memory>
#include <optional>

#include "arrow/workspace.hpp"
#include "core/conditions/condition.hpp"
#include "core/ops/columns.hpp"

namespace gpuemit::arrow {

// Columns to move together.
struct Moves {
  // Returns the output's memory.
  Bytes add(const Workspace& space, Vector input, int64_t rows);

  std::vector<Vector> inputs;
  std::vector<Vector> outputs;
};

struct Bounds {
  Vector starts;
  Vector ends;
};

class Rows : public std::enable_shared_from_this<Rows> {
 public:
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  [[nodiscard]] const Workspace& space() const { return space_; }
  [[nodiscard]] int64_t count() const { return count_; }
  // Set for a filter.
  [[nodiscard]] virtual const core::Condition* mask() const { return nullptr; }
  // Set if so many rows are kept that it pays to read them all.
  [[nodiscard]] virtual const core::Condition* dense_mask() const { return nullptr; }
  // Set if some of the chosen rows are to be null. A move gives those copies of any row.
  [[nodiscard]] virtual const core::Condition* nulls() const { return nullptr; }

  // The first move, even of no columns, checks the caller's indices or keys.
  void move(const Moves& moves);
  // Gives each null row of a moved column this first byte, and then zeros.
  void blank(core::Buffer& moved, int8_t first_byte = 0) const;
  // Where the chosen rows' items lie, if every row has this many.
  virtual Bounds bounds_of(int64_t items_per_row) = 0;

 protected:
  Rows(const Workspace& space, int64_t count) : space_(space), count_(count) {}
  virtual void move_columns(const core::Columns& columns) = 0;
  [[nodiscard]] Bounds scaled(core::Buffer& starts, core::Buffer& ends, int64_t ranges,
                              int64_t factor, int64_t start_addend, int64_t end_addend) const;

  // The first move waits, so that a bad index or key is reported at once.
  int64_t* count_if_first() { return std::exchange(has_moved_, true) ? nullptr : &reported_; }

  const Workspace& space_;
  int64_t count_;

 private:
  bool has_moved_ = false;
  int64_t reported_ = 0;
};

// The rows of a table that has `rows`. Each refuses arguments that do not suit it.
std::shared_ptr<Rows> kept_rows(const Workspace& space, int64_t rows,
                                const core::Condition& condition);
// A row is null where either validity has a 0. The second is that of the indices' own column.
std::shared_ptr<Rows> listed_rows(const Workspace& space, int64_t rows, core::Buffer& indices,
                                  core::Buffer* validity, core::Buffer* own_validity = nullptr);
std::shared_ptr<Rows> grouped_rows(const Workspace& space, int64_t rows, core::Buffer& keys,
                                   int64_t parts, core::Buffer* offsets);
// Good ranges that count from `base`, with `count` rows in all. `nulls` has a bit for each.
std::shared_ptr<Rows> rows_in_ranges(const Workspace& space, Bounds bounds, int64_t base,
                                     int64_t count, std::optional<Vector> nulls = {});

int64_t count_of(const Workspace& space, const core::Condition& condition);
// The `count` items that a condition keeps.
Vector compacted(const Workspace& space, const Vector& items, const core::Condition& keep,
                 int64_t count);

}  // namespace gpuemit::arrow
