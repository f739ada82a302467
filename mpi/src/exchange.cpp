#include "exchange.hpp"

#include <algorithm>
#include <cstring>

namespace gpuemit::mpi {
namespace {

constexpr size_t kMostRememberedOutputs = 16;

void require_flags(int32_t flags, int32_t known) {
  if ((flags & ~known) != 0)
    refuse("flags: has ", flags & ~known, ", which this call does not take");
}

// The last error is that of a split by those ranks. It ends with the item and its value.
[[noreturn]] void refuse_bad_rank(int lowest, int ranks) {
  const char* item = std::strrchr(gpuemit_last_error(), '(');
  throw error_of(GPUEMIT_INVALID_DATA, "ranks: must be from ", lowest, " to ", ranks - 1, " ",
                 item != nullptr ? item : "");
}

}  // namespace

Exchange::Exchange(gpuemit_context context, MPI_Comm communicator)
    : context_(context),
      network_(communicator),
      packer_(context),
      offsets_(context, Area::Place::kPinned) {}

// Fills the lists that the route has, and sets its destinations. False if a rank is out of range.
bool Exchange::group_by_rank(gpuemit_buffer ranks, gpuemit_buffer rows, int lowest, Route& route) {
  const int64_t parts = int64_t{network_.size()} - lowest;
  offsets_.reserve((parts + 1) * int64_t{sizeof(int64_t)});
  const Buffer offsets = offsets_.view(0, {GPUEMIT_INT64, 1}, 0, parts + 1);
  gpuemit_buffer grouped = route.rows.get();
  int64_t count = 0;
  const gpuemit_status status =
      gpuemit_split(rows != nullptr ? 1 : 0, &rows, ranks, lowest, parts, &grouped, offsets.get(),
                    route.order.get(), 0, &count);
  if (status == GPUEMIT_INVALID_DATA) return false;
  check(status, "ranks");

  const int64_t* first = reinterpret_cast<const int64_t*>(offsets_.data()) - lowest;
  for (int rank = 0; rank < network_.size(); ++rank) {
    const int64_t entries = first[rank + 1] - first[rank];
    if (entries > 0) route.destinations.push_back({rank, entries});
  }
  route.dropped = first[0] - lowest;
  return true;
}

// Groups only the rows whose bits are set, and gives how many they are.
int64_t Exchange::route_leavers(gpuemit_buffer ranks, const Buffer& leaves, Route& route) {
  // The list is sized by a guess, so that the split's wait is the only one. A full list may be cut.
  const Buffer needed = create(context_, GPUEMIT_INT64, 1);
  int64_t leaving = last_leaving_ + last_leaving_ / 4;
  last_leaving_ = 0;
  for (;;) {
    const int64_t room = leaving + 1;
    const Buffer leavers = create(context_, GPUEMIT_INT64, room);
    const Buffer their_ranks = create(context_, integer_type_of(ranks, "ranks"), room);
    route = {};
    route.rows = create(context_, GPUEMIT_INT64, room);
    check(gpuemit_indices(nonzero(leaves).get(), 0, leavers.get(), 0, nullptr));
    check(gpuemit_buffer_store_required(leavers.get(), needed.get()));
    check(gpuemit_gather(ranks, leavers.get(), 0, their_ranks.get()), "ranks");
    if (!group_by_rank(their_ranks.get(), leavers.get(), -1, route)) break;
    leaving = route.dropped + rows_of(route.destinations);
    if (leaving < room) return last_leaving_ = leaving;
    check(gpuemit_buffer_read(needed.get(), 0, 1, &leaving));
  }

  // A split of all the ranks finds the row's own number.
  gpuemit_split(0, nullptr, ranks, -1, network_.size() + int64_t{1}, nullptr, nullptr, nullptr, 0,
                &leaving);
  refuse_bad_rank(-1, network_.size());
}

void Exchange::find_sources(Agreement& all, Route& route) {
  const Peers& sources = network_.find_sources(route.destinations);
  all.attempt([&] { route.sources = sources; });
}

const Exchange::Route& Exchange::planned() const {
  if (!plan_) refuse("exchange: has no plan; call gpuemit_exchange_plan first");
  return *plan_;
}

// With this known, packing finds no fault, and need not wait for each message.
void Exchange::require_planned_rows_within(int64_t length) {
  const Route& route = planned();
  if (length >= route.long_enough) return;
  int64_t outside = rows_of(route.destinations) - length;
  if (gpuemit_buffer rows = route.rows.get(); rows != nullptr) {
    const auto compare = [rows](auto call, gpuemit_comparison comparison, auto value) {
      return make<Condition>(call, rows, comparison, value);
    };
    const Condition before = compare(gpuemit_condition_compare_int, GPUEMIT_LT, route.base);
    const Condition after =
        route.base < 0 ? compare(gpuemit_condition_compare_int, GPUEMIT_GE, route.base + length)
                       : compare(gpuemit_condition_compare_uint, GPUEMIT_GE,
                                 static_cast<uint64_t>(route.base) + length);
    check(gpuemit_count(make<Condition>(gpuemit_condition_or, before.get(), after.get()).get(),
                        &outside));
  }
  if (outside > 0) {
    throw error_of(GPUEMIT_INVALID_DATA, "inputs: have ", length, " rows, and the rows of ",
                   outside, " of the plan's entries are not among them");
  }
  plan_->long_enough = length;
}

// The check costs a GPU a launch and a wait. No handle is issued twice, so its answer lasts.
void Exchange::require_writable(const Columns& outputs) {
  std::vector<gpuemit_buffer> handles(outputs.data(), outputs.data() + outputs.size());
  if (writable_.find(handles) != writable_.end()) return;  // NOLINT(*-contains): not in C++17
  outputs.append_nothing(context_);
  if (writable_.size() == kMostRememberedOutputs) writable_.clear();
  writable_.insert(std::move(handles));
}

Columns Exchange::outputs_for(const Columns& inputs, const gpuemit_buffer* outputs) {
  Columns checked(inputs.size(), outputs, "outputs");
  checked.require_shapes_of(inputs);
  require_writable(checked);
  return checked;
}

Arrivals Exchange::pack(const Columns& inputs, const Route& route) {
  gpuemit_buffer list = (route.rows != nullptr ? route.rows : route.order).get();
  return packer_.pack(inputs.shapes(), route.destinations, route.sources, [&](const Batch& batch) {
    const Buffer rows = slice(list, route.dropped + batch.first, batch.rows);
    check(gpuemit_gather_columns(inputs.size(), inputs.data(), rows.get(), route.base,
                                 batch.columns.data(), 0, nullptr),
          "inputs");
  });
}

// Enough for the scratch memory of a commit: a mask of the rows, the offsets of the ranges that are
// regrouped, and a few tables.
void Exchange::hold_spare(int64_t rows, int32_t columns, const Peers& sources) {
  const int64_t ranges = static_cast<int64_t>(sources.size() + 1) * columns;
  const int64_t bytes = rows / 4 + 32 * ranges + (int64_t{2} << 20);
  if (spare_ != nullptr && bytes <= spare_bytes_) return;
  spare_.reset();
  spare_bytes_ = 2 * bytes;
  spare_ = create(context_, GPUEMIT_UINT8, spare_bytes_);
}

// Other ranks are writing their buffers too, so there is no way back. A call that lacks memory has
// changed nothing, and runs again with the memory that was held for it.
template <class Write>
void Exchange::commit(const Write& write) {
  Error error = failure_of(write);
  if (error.status == GPUEMIT_OUT_OF_MEMORY) {
    spare_.reset();
    packer_.release_sent();
    gpuemit_context_trim(context_);
    error = failure_of(write);
  }
  if (error.status == GPUEMIT_OK) return;
  throw error_of(error.status, "rows are lost, since writing them failed: ", error.text);
}

void Exchange::deliver(Agreement& all, const Shapes& shapes, const Peers& destinations,
                       const Peers& sources, const Arrivals& arrivals) {
  all.reach(shapes);
  network_.transfer(shapes, destinations, packer_.sent(), sources, packer_.received());
  all.attempt([&] { commit([&] { packer_.unpack(arrivals); }); });
}

void Exchange::append(const Arrivals& arrivals, const Columns& outputs) {
  for (const Batch& batch : arrivals.batches) {
    int64_t count = 0;
    int64_t* waits = &batch == &arrivals.batches.back() ? &count : nullptr;
    commit([&] {
      check(gpuemit_append_columns(batch.size(), batch.columns.data(), outputs.data(), waits));
    });
  }
}

void Exchange::migrate(Agreement& all, int32_t columns, const gpuemit_buffer* buffers,
                       gpuemit_buffer ranks, int32_t flags, int64_t& count) {
  Columns data;
  Route route;
  Buffer leaves;
  Condition stays;
  int64_t rows = 0;
  int64_t leaving = 0;
  all.attempt([&] {
    require_flags(flags, GPUEMIT_GROW | GPUEMIT_UNORDERED);
    data = Columns(columns, buffers, "buffers");
    require_writable(data);
    integer_type_of(ranks, "ranks");
    rows = length_of(ranks, "ranks");
    data.require_length(rows, "ranks has");

    // This is the one pass over all the ranks, which may lie in the columns and so move.
    leaves = create(context_, GPUEMIT_BIT, rows);
    const auto differs =
        make<Condition>(gpuemit_condition_compare_int, ranks, GPUEMIT_NE, network_.rank());
    check(gpuemit_mask(differs.get(), leaves.get()), "ranks");
    stays = make<Condition>(gpuemit_condition_not, nonzero(leaves).get());
    leaving = route_leavers(ranks, leaves, route);
  });
  find_sources(all, route);
  count = rows - leaving + rows_of(route.sources);
  Arrivals arrivals;
  all.attempt([&] {
    arrivals = pack(data, route);
    hold_spare(rows, columns, route.sources);
    data.make_room(count, flags);
  });

  deliver(all, data.shapes(), route.destinations, route.sources, arrivals);
  all.attempt([&] {
    int64_t kept = 0;
    const auto drop_leavers = [&] {
      // Filling holes lists its moves, which takes more memory than is held.
      const int32_t order = spare_ != nullptr ? flags & GPUEMIT_UNORDERED : 0;
      check(gpuemit_compact_columns(columns, buffers, stays.get(), buffers, order,
                                    arrivals.batches.empty() ? &kept : nullptr));
    };
    if (leaving > 0) commit(drop_leavers);
    append(arrivals, data);
  });
  all.reach();
}

void Exchange::plan(Agreement& all, gpuemit_buffer rows, int64_t base, gpuemit_buffer ranks,
                    int64_t& count) {
  Route route;
  all.attempt([&] {
    integer_type_of(ranks, "ranks");
    const int64_t entries = length_of(ranks, "ranks");
    route.order = create(context_, GPUEMIT_INT64, entries);
    Buffer copy;  // The rows may be a field, which a split does not take.
    if (rows != nullptr) {
      const gpuemit_type type = integer_type_of(rows, "rows");
      const int64_t listed = length_of(rows, "rows");
      if (listed != entries) refuse("rows: has ", listed, " items, and ranks has ", entries);
      copy = create(context_, type, entries);
      check(gpuemit_copy(rows, copy.get()), "rows");
      route.rows = create(context_, type, entries);
      route.base = base;
    }
    if (!group_by_rank(ranks, copy.get(), 0, route)) refuse_bad_rank(0, network_.size());
  });
  find_sources(all, route);
  all.reach();
  count = rows_of(route.sources);
  plan_ = std::move(route);
}

void Exchange::send(Agreement& all, int32_t columns, const gpuemit_buffer* inputs,
                    const gpuemit_buffer* outputs, int32_t flags) {
  Columns targets;
  Arrivals arrivals;
  all.attempt([&] {
    require_flags(flags, GPUEMIT_APPEND | GPUEMIT_GROW);
    const Columns data(columns, inputs, "inputs");
    targets = outputs_for(data, outputs);
    const int64_t length = data.length(0);
    data.require_length(length, "inputs[0] has");
    require_planned_rows_within(length);
    arrivals = pack(data, planned());
    hold_spare(0, columns, plan_->sources);
    targets.make_room(rows_of(plan_->sources), flags);
  });
  if (!plan_) return all.reach();

  deliver(all, targets.shapes(), plan_->destinations, plan_->sources, arrivals);
  all.attempt([&] {
    if ((flags & GPUEMIT_APPEND) == 0)
      commit([&] { check(gpuemit_clear_columns(columns, outputs)); });
    append(arrivals, targets);
  });
  all.reach();
}

void Exchange::reply(Agreement& all, int32_t columns, const gpuemit_buffer* inputs,
                     const gpuemit_buffer* outputs, int32_t flags) {
  Columns targets;
  Arrivals answers;
  std::vector<Buffer> places;  // Of each batch of answers.
  all.attempt([&] {
    require_flags(flags, GPUEMIT_GROW);
    const Columns data(columns, inputs, "inputs");
    targets = outputs_for(data, outputs);
    const Route& route = planned();
    data.require_length(rows_of(route.sources), "the plan brings");
    answers = packer_.pack(
        data.shapes(), route.sources, route.destinations,
        [&](const Batch& batch) { data.copy_rows(batch.first, batch.rows, batch.columns.data()); });
    for (const Batch& batch : answers.batches) {
      places.push_back(slice(route.order.get(), batch.first, batch.rows));
    }
    hold_spare(0, columns, route.destinations);
    targets.make_room(rows_of(route.destinations), flags);
  });
  if (!plan_) return all.reach();

  deliver(all, targets.shapes(), plan_->sources, plan_->destinations, answers);
  all.attempt([&] {
    const int64_t entries = rows_of(plan_->destinations);
    for (int32_t i = 0; i < columns; ++i) {
      commit([&] { check(gpuemit_buffer_set_length(outputs[i], entries)); });
    }
    for (size_t i = 0; i < places.size(); ++i) {
      commit([&] {
        check(gpuemit_scatter_columns(columns, answers.batches[i].columns.data(), places[i].get(),
                                      0, outputs, GPUEMIT_UNORDERED));
      });
    }
    commit([&] { targets.append_nothing(context_); });
  });
  all.reach();
}

}  // namespace gpuemit::mpi
