// Takes a job on pageable host memory through a device in chunks, so that its size does not matter.
//
// Kernels use staging memory in place. While they work on one chunk, host threads bring in the next
// and take out the last.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/backend.hpp"

namespace gpuemit::core {

// Where a part of a job lies in the whole. All is 0 for a job that runs at once.
struct Origin {
  int64_t row = 0;
  int64_t output = 0;   // How many outputs the earlier rows made.
  int64_t skipped = 0;  // Outputs of its only row that earlier parts have stored.
  bool is_part = false;
};

// What a job has besides same-length inputs and outputs that follow their order.
struct RowLayout {
  int32_t slots = kNoOperand;  // An input with `slots_per_row` items for each row.
  int64_t slots_per_row = 1;
  bool has_offsets = false;  // Total 1 is an item for each row and one more, not the rows rejected.
};

// Gives the operation for the part that begins at an origin.
using PartOperation = std::function<Operation(const Origin&)>;

// A context reuses its chunker, so that a repeated call allocates nothing.
class Chunker {
 public:
  // 0 is the back end's usual size.
  void set_chunk_bytes(int64_t bytes) { chosen_bytes_ = bytes; }
  [[nodiscard]] int64_t chosen_bytes() const { return chosen_bytes_; }

  // Whether the job has more than a chunk of pageable memory, and its parts are independent.
  bool takes(Backend& backend, const Job& job);
  // For a job that was just taken, whose states are in host memory. It fills in the job's report.
  void run(Job& job, const RowLayout& layout, const PartOperation& operation);

 private:
  // One operand's way to the device.
  struct Lane {
    bool staged = false;
    size_t carrier = 0;  // The operand whose staged items hold this one's; most often itself.
    Array span{};        // Its items, with those that it carries.
    int64_t offset = 0;  // In each half of the staging memory.
  };

  struct Part {
    Origin origin{.is_part = true};
    int64_t rows = 0;
    int64_t room = 0;  // No output takes more items.
    int64_t made = 0;  // Its outputs that count towards total 0.
    int64_t half = 0;  // Where its outputs are staged.
  };

  [[nodiscard]] int64_t chunk_bytes() const;
  [[nodiscard]] bool has_staging(size_t operand) const;
  [[nodiscard]] int64_t items_per_row(size_t operand) const;
  [[nodiscard]] int64_t first_item(size_t operand, const Origin& origin) const;
  [[nodiscard]] int64_t made_before(uint8_t total, const Origin& origin) const;
  [[nodiscard]] int64_t room_from(uint8_t total, const Origin& origin) const;
  [[nodiscard]] int64_t second_total(int64_t rows, int64_t first_total) const;
  [[nodiscard]] std::byte* staged_span(size_t carrier, int64_t half) const;
  [[nodiscard]] std::byte* staged(size_t operand, int64_t half) const;

  FaultCode run_parts(const PartOperation& operation, int64_t& total);
  void share_staging();
  void size_chunks();
  void lay_out();
  void load(int64_t chunk);
  void point_at(const Part& part);
  void store(const Part& part);

  int64_t chosen_bytes_ = 0;
  std::vector<Lane> lanes_;
  std::vector<BufferStatus> report_;
  Job part_;

  Backend* backend_ = nullptr;
  const Job* job_ = nullptr;
  RowLayout layout_;
  int64_t rows_ = 0;
  std::array<int64_t, 2> rooms_{};  // For each total, the least of its outputs'.
  int64_t chunk_rows_ = 0;
  int64_t chunk_outputs_ = 0;
  int64_t half_bytes_ = 0;
  std::byte* staging_ = nullptr;
};

}  // namespace gpuemit::core
