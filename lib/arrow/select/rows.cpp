#include "arrow/select/rows.hpp"

#include "core/buffer_contents.hpp"
#include "core/ops/expand.hpp"
#include "core/ops/linear.hpp"
#include "core/ops/move.hpp"
#include "core/ops/select.hpp"
#include "core/ops/split.hpp"
#include "core/ops/where.hpp"

namespace gpuemit::arrow {
namespace {

using core::Buffer;
using core::Columns;
using core::Condition;

// With fewer rows kept than one in this many, gathering them beats a pass over all.
constexpr int64_t kSparseOnHost = 4;
constexpr int64_t kSparseOnGpu = 16;

int64_t length_of(const Workspace& space, Buffer& buffer, const char* argument) {
  buffer.require_not_in_sink(argument);
  int64_t length = 0;
  core::inspect(space.context(), buffer, &core::BufferStatus::length, &length);
  return length;
}

void require_rows(const Workspace& space, Buffer& buffer, const char* argument, int64_t rows) {
  if (const int64_t length = length_of(space, buffer, argument); length != rows) {
    core::refuse(argument, "has ", length, " items, and the table has ", rows, " rows");
  }
}

class KeptRows final : public Rows {
 public:
  KeptRows(const Workspace& space, int64_t rows, const Condition& condition)
      : Rows(space, 0),
        rows_(rows),
        bits_(space.output({GPUEMIT_BIT}, rows)),
        mask_(Condition::compare(*bits_, GPUEMIT_NE, 0)) {
    core::mask(space.context(), condition, *bits_);
    count_ = count_of(space, *mask_);
  }

  [[nodiscard]] const Condition* mask() const override { return mask_.get(); }
  [[nodiscard]] const Condition* dense_mask() const override {
    const int64_t sparse = space_.on_host() ? kSparseOnHost : kSparseOnGpu;
    return count_ * sparse >= rows_ ? mask_.get() : nullptr;
  }

  Bounds bounds_of(int64_t items_per_row) override {
    return scaled(indices(), indices(), count_, items_per_row, 0, items_per_row);
  }

 private:
  Buffer& indices() {
    if (!indices_) {
      indices_.emplace(space_.output({GPUEMIT_INT64}, count_));
      core::indices(space_.context(), *mask_, 0, **indices_, 0, nullptr);
    }
    return **indices_;
  }

  void move_columns(const Columns& columns) override {
    if (columns.size == 0) return;
    if (dense_mask() == nullptr) {
      return core::gather(space_.context(), columns, indices(), 0, 0, nullptr);
    }
    core::compact(space_.context(), columns, *mask_, 0, nullptr);
  }

  int64_t rows_;
  Vector bits_;
  std::unique_ptr<Condition> mask_;
  std::optional<Vector> indices_;
};

class ListedRows final : public Rows {
 public:
  ListedRows(const Workspace& space, int64_t rows, Buffer& indices, Buffer* validity,
             Buffer* own_validity)
      : Rows(space, length_of(space, indices, "indices")), rows_(rows), indices_(&indices) {
    for (Buffer* bits : {validity, own_validity}) {
      if (bits == nullptr) continue;
      if (const int64_t length = length_of(space, *bits, "validity"); length != count_) {
        core::refuse("validity", "has ", length, " items, and indices has ", count_);
      }
      auto is_null = Condition::compare(*bits, GPUEMIT_EQ, 0);
      nulls_ = nulls_ == nullptr ? std::move(is_null) : Condition::join(*nulls_, *is_null, true);
    }
    if (nulls_ == nullptr || count_of(space, *nulls_) == 0) {
      nulls_ = nullptr;
      return;
    }
    // The index of a null may be any number.
    indices_ = &*safe_indices_.emplace(space.output({indices.type()}, count_));
    core::copy(space.context(), indices, *indices_);
    const int64_t zero = 0;
    core::fill_where(space.context(), *nulls_, &zero, nullptr, indices.host_item_bytes(),
                     *indices_);
  }

  [[nodiscard]] const Condition* nulls() const override { return nulls_.get(); }

  Bounds bounds_of(int64_t items_per_row) override {
    return scaled(*indices_, *indices_, count_, items_per_row, 0, items_per_row);
  }

 private:
  void move_columns(const Columns& columns) override {
    if (columns.size > 0) {
      return core::gather(space_.context(), columns, *indices_, 0, 0, count_if_first());
    }
    const auto outside = Condition::join(*Condition::compare(*indices_, GPUEMIT_LT, 0),
                                         *Condition::compare(*indices_, GPUEMIT_GE, rows_), true);
    if (count_of(space_, *outside) > 0) {
      throw core::Error(GPUEMIT_INVALID_DATA, "indices: holds a value that is out of range");
    }
  }

  int64_t rows_;
  Buffer* indices_;
  std::optional<Vector> safe_indices_;
  std::unique_ptr<Condition> nulls_;
};

class GroupedRows final : public Rows {
 public:
  GroupedRows(const Workspace& space, int64_t rows, Buffer& keys, int64_t parts, Buffer* offsets)
      : Rows(space, rows), keys_(keys), parts_(parts), offsets_(offsets) {}

  Bounds bounds_of(int64_t items_per_row) override {
    const Vector order = space_.output({GPUEMIT_INT64}, count_);
    split(Columns::many(0, nullptr, nullptr, 0), &*order);
    return scaled(*order, *order, count_, items_per_row, 0, items_per_row);
  }

 private:
  void move_columns(const Columns& columns) override { split(columns, nullptr); }

  void split(const Columns& columns, Buffer* order) {
    core::split(space_.context(), columns, keys_, 0, parts_, std::exchange(offsets_, nullptr),
                order, 0, count_if_first());
  }

  Buffer& keys_;
  int64_t parts_;
  Buffer* offsets_;  // Until they have been written.
};

class RowsInRanges final : public Rows {
 public:
  RowsInRanges(const Workspace& space, Bounds bounds, int64_t base, int64_t count,
               std::optional<Vector> nulls)
      : Rows(space, count),
        bounds_(std::move(bounds)),
        base_(base),
        null_bits_(std::move(nulls)),
        nulls_(null_bits_ ? Condition::compare(**null_bits_, GPUEMIT_NE, 0) : nullptr) {}

  [[nodiscard]] const Condition* nulls() const override { return nulls_.get(); }

  Bounds bounds_of(int64_t items_per_row) override {
    const auto addend = static_cast<int64_t>(-static_cast<uint64_t>(base_) * items_per_row);
    return scaled(*bounds_.starts, *bounds_.ends, (*bounds_.starts).capacity(), items_per_row,
                  addend, addend);
  }

 private:
  void move_columns(const Columns& columns) override {
    core::Context& context = space_.context();
    for (int32_t column = 0; column < columns.size; ++column) {
      core::gather_ranges(context, columns.input(context, column), *bounds_.starts, &*bounds_.ends,
                          base_, columns.output(context, column), nullptr, 0, 0, nullptr);
    }
  }

  Bounds bounds_;
  int64_t base_;
  std::optional<Vector> null_bits_;
  std::unique_ptr<Condition> nulls_;
};

}  // namespace

Bytes Moves::add(const Workspace& space, Vector input, int64_t rows) {
  outputs.push_back(space.output({(*input).type(), (*input).width()}, rows));
  inputs.push_back(std::move(input));
  return outputs.back().bytes();
}

void Rows::move(const Moves& moves) {
  const auto handles_of = [](const std::vector<Vector>& vectors) {
    std::vector<gpuemit_buffer> handles;
    handles.reserve(vectors.size());
    for (const Vector& each : vectors) handles.push_back(each.handle());
    return handles;
  };
  const std::vector<gpuemit_buffer> inputs = handles_of(moves.inputs);
  const std::vector<gpuemit_buffer> outputs = handles_of(moves.outputs);
  int64_t done = 0;
  do {
    const auto size =
        static_cast<int32_t>(core::lesser<int64_t>(std::ssize(inputs) - done, core::kMaxColumns));
    move_columns(Columns::many(size, inputs.data() + done, outputs.data() + done, 0));
    done += size;
  } while (done < std::ssize(inputs));
}

void Rows::blank(Buffer& moved, int8_t first_byte) const {
  if (nulls() == nullptr) return;
  std::vector<int8_t> item(moved.host_item_bytes());
  item[0] = first_byte;
  core::fill_where(space_.context(), *nulls(), item.data(), nullptr, std::ssize(item), moved);
}

Bounds Rows::scaled(Buffer& starts, Buffer& ends, int64_t ranges, int64_t factor,
                    int64_t start_addend, int64_t end_addend) const {
  Bounds bounds{space_.output({GPUEMIT_INT64}, ranges), space_.output({GPUEMIT_INT64}, ranges)};
  core::linear(space_.context(), {ranges, factor, start_addend}, starts, nullptr, *bounds.starts);
  core::linear(space_.context(), {ranges, factor, end_addend}, ends, nullptr, *bounds.ends);
  return bounds;
}

std::shared_ptr<Rows> kept_rows(const Workspace& space, int64_t rows, const Condition& condition) {
  require_rows(space, *condition.columns()[0], "condition", rows);
  return std::make_shared<KeptRows>(space, rows, condition);
}

std::shared_ptr<Rows> listed_rows(const Workspace& space, int64_t rows, Buffer& indices,
                                  Buffer* validity, Buffer* own_validity) {
  indices.require_integers("indices");
  indices.require_not_field("indices");
  if (validity != nullptr && validity->type() != GPUEMIT_BIT) {
    core::refuse("validity", "is of ", validity->shape(), ", and must be of BIT");
  }
  return std::make_shared<ListedRows>(space, rows, indices, validity, own_validity);
}

std::shared_ptr<Rows> grouped_rows(const Workspace& space, int64_t rows, Buffer& keys,
                                   int64_t parts, Buffer* offsets) {
  core::require_between(parts, 1, core::kMaxParts, "parts");
  require_rows(space, keys, "keys", rows);
  return std::make_shared<GroupedRows>(space, rows, keys, parts, offsets);
}

std::shared_ptr<Rows> rows_in_ranges(const Workspace& space, Bounds bounds, int64_t base,
                                     int64_t count, std::optional<Vector> nulls) {
  return std::make_shared<RowsInRanges>(space, std::move(bounds), base, count, std::move(nulls));
}

int64_t count_of(const Workspace& space, const Condition& condition) {
  int64_t count = 0;
  core::count_kept(space.context(), condition, &count);
  return count;
}

Vector compacted(const Workspace& space, const Vector& items, const Condition& keep,
                 int64_t count) {
  Vector kept = space.output({(*items).type(), (*items).width()}, count);
  core::compact(space.context(), Columns::one(items.handle(), kept.handle()), keep, 0, nullptr);
  return kept;
}

}  // namespace gpuemit::arrow
