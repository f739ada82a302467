#include "cpu/move/wide_rows.hpp"

#include <cstring>
#include <span>

#include "cpu/common/columns.hpp"

namespace gpuemit::cpu {
namespace {

using Address = const std::byte*;

constexpr int64_t kMaxNarrowBytes = 65536;

bool is_wide(const core::Operand& operand) { return operand.array.item_bytes > kMaxNarrowBytes; }

// The rows of an operand that the job may touch; none, if it is not wide.
Rows wide_rows_of(const core::Job& job, int32_t index) {
  const core::Operand& operand = job.operands[index];
  const core::BufferArg& arg = arg_of(job, index);
  if (!is_wide(operand)) return {};
  const bool is_read = arg.role == core::Role::kRead;
  return common({0, operand.bound},
                is_read ? Rows{0, core::length_of(arg)} : Rows{core::start_of(arg), operand.bound});
}

// Gives consecutive rows of an output their sources. A row with a null source stays.
class RowCopier {
 public:
  RowCopier(std::byte* first_row, int64_t row_bytes, std::span<Address> sources)
      : first_row_(first_row), row_bytes_(row_bytes), sources_(sources) {
    for (int64_t row = 0; row < std::ssize(sources); ++row) {
      if (sources[row] == target(row)) sources[row] = nullptr;
      moved_ += static_cast<int64_t>(sources[row] != nullptr);
      ahead_ += static_cast<int64_t>(comes_from(row, Order::kForward));
      behind_ += static_cast<int64_t>(comes_from(row, Order::kBackward));
    }
  }

  void run(Team& team) const {
    if (moved_ == 0) return;
    const int32_t threads = team.threads_for(moved_ * row_bytes_, 8);
    ahead_ + behind_ == 0 ? copy_apart(threads) : copy_in_place(team, threads);
  }

 private:
  [[nodiscard]] std::byte* target(int64_t row) const { return first_row_ + row * row_bytes_; }

  // Whether a row's source is another of these rows, in that direction.
  [[nodiscard]] bool comes_from(int64_t row, Order side) const {
    const bool is_ahead = side == Order::kForward;
    const auto source = reinterpret_cast<uintptr_t>(sources_[row]);
    const auto address = [this](int64_t at) { return reinterpret_cast<uintptr_t>(target(at)); };
    return source >= address(is_ahead ? row + 1 : 0) &&
           source < address(is_ahead ? std::ssize(sources_) : row);
  }

  void copy_apart(int32_t threads) const {
    const Tiling tiles{{0, std::ssize(sources_) * row_bytes_},
                       Team::shares({0, moved_ * row_bytes_}, threads).tile_rows};
    Team::for_each(threads, tiles, [this](Rows tile) {
      for (int64_t row = tile.first / row_bytes_; row * row_bytes_ < tile.end();) {
        const Address source = sources_[row];
        Rows run{row++ * row_bytes_, row_bytes_};
        if (source == nullptr) continue;
        // Neighbours go in one call, as memcpy bypasses the cache only for a large copy.
        for (; run.end() < tile.end() && sources_[row] == source + run.count; ++row) {
          run.count += row_bytes_;
        }
        const Rows part = common(run, tile);
        std::memcpy(first_row_ + part.first, source + (part.first - run.first), part.count);
      }
    });
  }

  // Each thread takes one strip of every row, and goes the way that most sources lie, so that it
  // reads each before it overwrites it. The sources that lie the other way are set aside first.
  void copy_in_place(Team& team, int32_t threads) const {
    constexpr int64_t kNarrowestStrip = 2048;
    const Order order = ahead_ >= behind_ ? Order::kForward : Order::kBackward;
    const Order against = ahead_ >= behind_ ? Order::kBackward : Order::kForward;
    std::byte* held =
        team.scratch<std::byte>(std::min(ahead_, behind_) * row_bytes_, Team::Use::kBrief).data();
    const Tiling rows{{0, std::ssize(sources_)}, 1};
    const Tiling strips{
        {0, row_bytes_},
        std::max(Team::shares({0, row_bytes_}, threads).tile_rows, kNarrowestStrip)};
    Team::for_each(threads, strips, [&](Rows strip) {
      int64_t slot = 0;
      in_order(rows, order, [&](Rows row) {
        if (!comes_from(row.first, against)) return;
        std::memcpy(held + slot++ * row_bytes_ + strip.first, sources_[row.first] + strip.first,
                    strip.count);
      });
      slot = 0;
      in_order(rows, order, [&](Rows row) {
        const Address source =
            comes_from(row.first, against) ? held + slot++ * row_bytes_ : sources_[row.first];
        if (source == nullptr) return;
        std::memcpy(target(row.first) + strip.first, source + strip.first, strip.count);
      });
    });
  }

  std::byte* first_row_;
  int64_t row_bytes_;
  std::span<Address> sources_;
  int64_t moved_ = 0;
  int64_t ahead_ = 0;
  int64_t behind_ = 0;
};

}  // namespace

bool WideRows::are_moved_by(const core::Job& job, const core::Operation& operation) {
  if (std::ranges::none_of(job.operands, is_wide)) return false;
  // A kernel looks inside its rows. A plain copy goes by bytes, as it may overlap by part of a row.
  const auto* move = std::get_if<core::Move>(&operation);
  return !std::holds_alternative<core::KernelRun>(operation) &&
         (move == nullptr || move->shift != 0);
}

Outcome WideRows::run(Team& team, const core::Job& job, core::Operation operation, int64_t rows) {
  replace_arrays(team, job);
  narrow_.constants.clear();
  if (!job.constants.empty()) add_address(constant_of(job, 0));
  if (auto* blend = std::get_if<core::Blend>(&operation);
      blend != nullptr && blend->otherwise != 0) {
    blend->otherwise = add_address(constant_of(job, blend->otherwise));
  }
  const Outcome outcome =
      std::visit([&](const auto& each) { return cpu::run(team, narrow_, each, rows); }, operation);

  for (int32_t i = 0; i < std::ssize(job.operands) && outcome.code == 0; ++i) {
    const Rows written = wide_rows_of(job, i);
    if (written.count == 0 || arg_of(job, i).role == core::Role::kRead) continue;
    auto* sources = reinterpret_cast<Address*>(address_of(array_of(narrow_, i), written.first));
    RowCopier(address_of(array_of(job, i), written.first), array_of(job, i).item_bytes,
              {sources, static_cast<size_t>(written.count)})
        .run(team);
  }
  return outcome;
}

// An input's rows become their addresses, and an output's become null.
void WideRows::replace_arrays(Team& team, const core::Job& job) {
  narrow_.operands = job.operands;
  narrow_.args = job.args;
  narrow_.terms = job.terms;
  narrow_.columns = job.columns;
  narrow_.bound = job.bound;
  narrow_.call_id = job.call_id;
  narrow_.bad_index = job.bad_index;

  // The rows before an appended output's start have room too, but it is never touched.
  int64_t total = 0;
  for (int32_t i = 0; i < std::ssize(job.operands); ++i) total += wide_rows_of(job, i).end();
  Address* next = team.scratch<Address>(total, Team::Use::kAddresses).data();
  for (int32_t i = 0; i < std::ssize(job.operands); ++i) {
    if (!is_wide(job.operands[i])) continue;
    const Rows rows = wide_rows_of(job, i);
    const bool is_read = arg_of(job, i).role == core::Role::kRead;
    for (int64_t row = rows.first; row < rows.end(); ++row) {
      next[row] = is_read ? address_of(array_of(job, i), row) : nullptr;
    }
    narrow_.operands[i].array = {reinterpret_cast<std::byte*>(next), sizeof(Address),
                                 sizeof(Address), 0, core::scalar_of(GPUEMIT_UINT64)};
    next += rows.end();
  }
}

// As Call::add_item(), for the item's address.
int32_t WideRows::add_address(const std::byte* item) {
  constexpr int64_t kWords = core::round_up<int64_t>(sizeof item + core::kConstantRunOn, 16) / 8;
  const size_t first = narrow_.constants.size();
  narrow_.constants.resize(first + kWords, reinterpret_cast<uintptr_t>(item));
  return static_cast<int32_t>(8 * first);
}

}  // namespace gpuemit::cpu
