// Turns columns into messages and back, on the context's device.
//
// A message has one peer's rows of each column in turn. Where messages are few or large, the
// library works on each one in place. Otherwise a call for each would cost more than a copy. All
// the rows are then staged as whole columns, and one gather of ranges goes between those and the
// messages.
#pragma once

#include <functional>

#include "mailbox.hpp"
#include "network.hpp"

namespace gpuemit::mpi {

// Some consecutive rows of those that are sent, or of those that are received.
struct Batch {
  int32_t size() const { return static_cast<int32_t>(columns.size()); }

  int64_t first = 0;
  int64_t rows = 0;
  std::vector<gpuemit_buffer> columns;  // In the caller's shapes.
  std::vector<Buffer> views;            // Of an area, where a bit takes a byte.
  std::vector<Buffer> bits;             // Null but for columns of bits.
};

// A gather of ranges from one area to another, ready to run.
struct Regrouping {
  // Does nothing if it is empty.
  void run() const;

  Buffer input;
  Buffer output;
  Buffer bounds;
  Buffer starts;
  Buffer ends;
};

// The rows that will arrive, with the memory that they need.
struct Arrivals {
  std::vector<Batch> batches;
  Regrouping regrouping;
};

class Packer {
 public:
  // Writes a batch's rows to its columns, which are empty.
  using Fill = std::function<void(const Batch&)>;

  explicit Packer(gpuemit_context context);

  // Makes the messages to the destinations, and room for those from the sources.
  Arrivals pack(const Shapes& shapes, const Peers& destinations, const Peers& sources,
                const Fill& fill);
  // Makes the batches hold the rows, once the messages have come.
  void unpack(const Arrivals& arrivals) const;

  const std::byte* sent() const { return sent_.for_mpi(); }
  std::byte* received() const { return received_.for_mpi(); }
  void release_sent() { sent_.release(); }

 private:
  struct Ranges;

  bool stages(const Shapes& shapes, const Peers& peers) const;
  std::vector<Batch> batches_of(const Shapes& shapes, const Peers& peers, const Area& messages,
                                bool are_full) const;
  Regrouping regrouping(const Ranges& ranges, const Area& from, const Area& to) const;

  gpuemit_context context_;
  bool is_on_cpu_;
  Area staging_;
  Mailbox sent_;
  Mailbox received_;
};

}  // namespace gpuemit::mpi
