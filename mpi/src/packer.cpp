#include "packer.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "cuda_aware.hpp"

namespace gpuemit::mpi {
namespace {

// Regrouping takes about as long as the calls for three more messages.
constexpr size_t kMostPeersInPlace = 4;
// A CPU copies about this much in the time that it takes to make a view of it. A GPU copies so much
// faster than it sends that its copy never counts.
constexpr int64_t kBytesWorthAView = 8192;
// Up to here no size overflows, and a buffer can have that many bytes.
constexpr int64_t kMoreThanMemory = int64_t{3} << 46;

bool is_cpu(gpuemit_context context) {
  const char* device = nullptr;
  check(gpuemit_context_device(context, &device));
  return std::strcmp(device, "cpu") == 0;
}

int64_t bytes_of_messages(const Shapes& shapes, const Peers& peers) {
  const int64_t most_rows = kMoreThanMemory / bytes_of(shapes, 1);
  int64_t bytes = 0;
  int64_t rows = 0;
  for (const Peer& peer : peers) {
    rows += peer.rows;
    if (rows > most_rows) throw std::bad_alloc();
    bytes += bytes_of(shapes, peer.rows);
  }
  return bytes;
}

void copy_truth(const Buffer& from, const Buffer& to) {
  check(gpuemit_mask(nonzero(from).get(), to.get()));
}

}  // namespace

// Ranges of bytes, counted in the largest unit that divides them all.
struct Packer::Ranges {
  static Ranges into_messages(const Shapes& shapes, const Peers& peers) {
    Ranges ranges(shapes);
    const int64_t rows = rows_of(peers);
    int64_t first = 0;
    for (const Peer& peer : peers) {
      int64_t column = 0;
      for (const Shape& shape : shapes) {
        ranges.add(column + first * shape.bytes(), peer.rows * shape.bytes());
        ranges.pad();
        column += aligned(rows * shape.bytes());
      }
      first += peer.rows;
    }
    return ranges;
  }

  static Ranges into_columns(const Shapes& shapes, const Peers& peers) {
    Ranges ranges(shapes);
    std::vector<int64_t> unread{0};  // The first such byte of each message.
    for (const Peer& peer : peers) unread.push_back(unread.back() + bytes_of(shapes, peer.rows));
    for (const Shape& shape : shapes) {
      for (size_t i = 0; i < peers.size(); ++i) {
        ranges.add(unread[i], peers[i].rows * shape.bytes());
        unread[i] += aligned(peers[i].rows * shape.bytes());
      }
      ranges.pad();
    }
    return ranges;
  }

  explicit Ranges(const Shapes& shapes) {
    for (const Shape& shape : shapes) unit = std::gcd(unit, shape.bytes());
  }

  void add(int64_t start, int64_t size) {
    starts.push_back(start / unit);
    ends.push_back((start + size) / unit);
    bytes += size;
  }

  // Any bytes serve as padding.
  void pad() {
    if (bytes != aligned(bytes)) add(0, aligned(bytes) - bytes);
  }

  int64_t unit = kAlignment;
  int64_t bytes = 0;
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
};

void Regrouping::run() const {
  if (input == nullptr) return;
  check(gpuemit_gather_ranges(input.get(), starts.get(), ends.get(), 0, output.get(), nullptr, 0,
                              nullptr));
}

Packer::Packer(gpuemit_context context)
    : context_(context),
      is_on_cpu_(is_cpu(context)),
      staging_(context, Area::Place::kDevice),
      sent_(context, !is_on_cpu_ && !is_cuda_aware()),
      received_(context, !is_on_cpu_ && !is_cuda_aware()) {}

Arrivals Packer::pack(const Shapes& shapes, const Peers& destinations, const Peers& sources,
                      const Fill& fill) {
  sent_.resize(bytes_of_messages(shapes, destinations));
  received_.resize(bytes_of_messages(shapes, sources));
  const bool stages_sent = stages(shapes, destinations);
  const bool stages_received = stages(shapes, sources);
  staging_.reserve(bytes_of(shapes, std::max(stages_sent ? rows_of(destinations) : 0,
                                             stages_received ? rows_of(sources) : 0)));

  // These wait, so they come before the work that need not.
  Regrouping into_messages;
  Arrivals arrivals;
  if (stages_sent) {
    into_messages =
        regrouping(Ranges::into_messages(shapes, destinations), staging_, sent_.on_device());
  }
  if (stages_received) {
    arrivals.regrouping =
        regrouping(Ranges::into_columns(shapes, sources), received_.on_device(), staging_);
  }

  for (const Batch& batch : batches_of(shapes, destinations, sent_.on_device(), false)) {
    fill(batch);
    for (int32_t i = 0; i < batch.size(); ++i) {
      if (batch.bits[i] != nullptr) copy_truth(batch.bits[i], batch.views[i]);
    }
  }
  into_messages.run();
  arrivals.batches = batches_of(shapes, sources, received_.on_device(), true);
  sent_.hand_to_mpi();
  return arrivals;
}

void Packer::unpack(const Arrivals& arrivals) const {
  received_.take_from_mpi();
  arrivals.regrouping.run();
  for (const Batch& batch : arrivals.batches) {
    for (int32_t i = 0; i < batch.size(); ++i) {
      if (batch.bits[i] != nullptr) copy_truth(batch.views[i], batch.bits[i]);
    }
  }
}

bool Packer::stages(const Shapes& shapes, const Peers& peers) const {
  if (peers.size() <= kMostPeersInPlace) return false;
  const auto views = static_cast<int64_t>(peers.size() * shapes.size());
  return !is_on_cpu_ || bytes_of(shapes, rows_of(peers)) < views * kBytesWorthAView;
}

std::vector<Batch> Packer::batches_of(const Shapes& shapes, const Peers& peers,
                                      const Area& messages, bool are_full) const {
  const bool is_staged = stages(shapes, peers);
  const Area& area = is_staged ? staging_ : messages;
  std::vector<Batch> batches;
  int64_t first = 0;
  int64_t offset = 0;
  for (const Peer& peer : is_staged ? Peers{{0, rows_of(peers)}} : peers) {
    Batch& batch = batches.emplace_back();
    batch.first = first;
    batch.rows = peer.rows;
    for (const Shape& shape : shapes) {
      const bool has_bits = shape.type == GPUEMIT_BIT;
      batch.views.push_back(area.view(offset, has_bits ? Shape{GPUEMIT_UINT8, 1} : shape,
                                      are_full ? peer.rows : 0, peer.rows));
      batch.bits.push_back(has_bits ? create(context_, GPUEMIT_BIT, peer.rows) : nullptr);
      batch.columns.push_back((has_bits ? batch.bits : batch.views).back().get());
      offset += aligned(peer.rows * shape.bytes());
    }
    first += peer.rows;
  }
  return batches;
}

Regrouping Packer::regrouping(const Ranges& ranges, const Area& from, const Area& to) const {
  const auto count = static_cast<int64_t>(ranges.starts.size());
  std::vector<int64_t> bounds = ranges.starts;
  bounds.insert(bounds.end(), ranges.ends.begin(), ranges.ends.end());
  const int64_t read = *std::max_element(ranges.ends.begin(), ranges.ends.end());
  const Shape unit{GPUEMIT_UINT8, static_cast<int32_t>(ranges.unit)};

  Regrouping made;
  made.input = from.view(0, unit, read, read);
  made.output = to.view(0, unit, 0, ranges.bytes / ranges.unit);
  made.bounds = create(context_, GPUEMIT_INT64, 2 * count);
  check(gpuemit_buffer_write(made.bounds.get(), 0, 2 * count, bounds.data()));
  made.starts = slice(made.bounds.get(), 0, count);
  made.ends = slice(made.bounds.get(), count, count);
  return made;
}

}  // namespace gpuemit::mpi
