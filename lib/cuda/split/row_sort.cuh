// A stable sort of a job's rows by their parts, in one pass for each digit. A column that would be
// costly to carry through the passes is left for a gather by the rows' sorted indices.
#pragma once

#include "cuda/split/pass.cuh"

namespace gpuemit::gpu {

class RowSort {
 public:
  // It ignores the parts' `low_bits`. For a split, the last pass writes the job's outputs.
  // Otherwise all stays in scratch, and either every column is carried or none is. The order is
  // made only if it is needed, but has its memory if the caller `may_write_order`.
  RowSort(const Launch& launch, const Keys& keys, int low_bits, const Split* split,
          bool may_write_order, int64_t spare_bytes, int64_t spare_zero_bytes = 0);

  // The caller launches the first count. move() then does all the rest.
  [[nodiscard]] Pass first_pass(const JobParams& job) const;
  void count(const Pass& pass) const { launch_count(launch_.device, pass); }
  void move(Pass pass) const;

  [[nodiscard]] int passes() const { return passes_; }
  [[nodiscard]] bool is_carried(const ColumnPair& column) const;
  [[nodiscard]] const Array& input_of(const ColumnPair& column) const {
    return array_of(column.input);
  }
  // Where a column is after the passes, if all stays in scratch. It is unsorted, unless it is
  // carried.
  [[nodiscard]] Array sorted(const ColumnPair& column) const;
  [[nodiscard]] Array sorted_parts() const { return parts_after(passes_); }
  // The rows' sorted indices, from order_base().
  [[nodiscard]] const Array& order() const { return order_; }
  [[nodiscard]] int64_t order_base() const { return has_own_order() ? 0 : split_->base; }
  [[nodiscard]] int64_t order_room() const {
    return has_own_order() ? kMaxItems : job_.args[split_->order.operand].max_length;
  }
  // The caller's scratch.
  [[nodiscard]] std::byte* spare() const { return spare_; }
  [[nodiscard]] std::byte* spare_zeros() const { return spare_zeros_; }

 private:
  [[nodiscard]] const Array& array_of(int32_t operand) const {
    return job_.operands[operand].array;
  }
  [[nodiscard]] bool has_own_order() const {
    return split_ == nullptr || split_->order.operand == kNoOperand;
  }
  [[nodiscard]] bool is_staged(const ColumnPair& column) const;
  [[nodiscard]] int64_t bytes_for(int item_bytes) const {
    return round_up<int64_t>(job_.bound * item_bytes + 1, 256);
  }
  [[nodiscard]] Array parts_after(int passes) const {
    return unsigned_array(parts_ + passes % 2 * bytes_for(part_bytes_), part_bytes_);
  }
  void choose_tiles();
  void lay_out(bool may_write_order, int64_t spare_bytes, int64_t spare_zero_bytes);
  template <class Visit>
  void for_each_lane(int index, Visit visit) const;
  void launch_lanes(Pass& pass, int index) const;

  const Launch& launch_;
  const Job& job_;
  Keys keys_;
  const Split* split_;
  int low_bits_;
  int passes_;
  int digit_bits_;
  int part_bytes_;
  bool carries_;
  bool carries_order_;
  int tile_rows_ = 0;
  int chunks_ = 0;
  Array order_{};
  std::byte* chunk_counts_ = nullptr;
  std::byte* group_counts_ = nullptr;
  std::byte* parts_ = nullptr;
  std::byte* sets_ =
      nullptr;  // Passes write the lanes that they carry to two sets of arrays in turn.
  int64_t set_bytes_ = 0;
  std::byte* spare_ = nullptr;
  std::byte* spare_zeros_ = nullptr;
};

}  // namespace gpuemit::gpu
