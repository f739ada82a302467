// The collective calls. Each does all that can fail before any message of rows is sent, and the
// ranks agree on that. Only then does it deliver the rows, and write the caller's buffers.
#pragma once

#include <optional>
#include <set>

#include "agreement.hpp"
#include "packer.hpp"

namespace gpuemit::mpi {

class Exchange {
 public:
  Exchange(gpuemit_context context, MPI_Comm communicator);

  MPI_Comm communicator() const { return network_.communicator(); }

  void migrate(Agreement& all, int32_t columns, const gpuemit_buffer* buffers, gpuemit_buffer ranks,
               int32_t flags, int64_t& count);
  void plan(Agreement& all, gpuemit_buffer rows, int64_t base, gpuemit_buffer ranks,
            int64_t& count);
  void send(Agreement& all, int32_t columns, const gpuemit_buffer* inputs,
            const gpuemit_buffer* outputs, int32_t flags);
  void reply(Agreement& all, int32_t columns, const gpuemit_buffer* inputs,
             const gpuemit_buffer* outputs, int32_t flags);

 private:
  // Its lists are grouped by destination, after the entries that have none.
  struct Route {
    Peers destinations;
    Peers sources;
    Buffer order;  // Each entry's place in the caller's list; null in a migration.
    Buffer rows;   // Each entry's row; null where that is its place.
    int64_t base = 0;
    int64_t dropped = 0;
    int64_t long_enough = INT64_MAX;  // Inputs of this length are known to have all its rows.
  };

  bool group_by_rank(gpuemit_buffer ranks, gpuemit_buffer rows, int lowest, Route& route);
  int64_t route_leavers(gpuemit_buffer ranks, const Buffer& leaves, Route& route);
  void find_sources(Agreement& all, Route& route);
  const Route& planned() const;
  void require_planned_rows_within(int64_t length);
  void require_writable(const Columns& outputs);
  Columns outputs_for(const Columns& inputs, const gpuemit_buffer* outputs);
  Arrivals pack(const Columns& inputs, const Route& route);
  void hold_spare(int64_t rows, int32_t columns, const Peers& sources);
  void deliver(Agreement& all, const Shapes& shapes, const Peers& destinations,
               const Peers& sources, const Arrivals& arrivals);
  template <class Write>
  void commit(const Write& write);
  void append(const Arrivals& arrivals, const Columns& outputs);

  gpuemit_context context_;
  Network network_;
  Packer packer_;
  Area offsets_;
  Buffer spare_;
  int64_t spare_bytes_ = 0;
  int64_t last_leaving_ = 0;
  std::set<std::vector<gpuemit_buffer>> writable_;
  std::optional<Route> plan_;
};

}  // namespace gpuemit::mpi
