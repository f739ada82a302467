#include "gpu/gpu_case.hpp"

#include <cstdio>
#include <utility>

namespace gpuemit::bench {
namespace {

constexpr int kJunk = 0xa5;
constexpr int64_t kNoCount = -1;

struct SharedBlock {
  Memory memory;
  int64_t bytes;
};

// Allocating gigabytes takes longer than a case, so each case reuses the blocks of the one before.
std::vector<SharedBlock>& shared_blocks() {
  static std::vector<SharedBlock> blocks;
  return blocks;
}

// All runs are queued before the one wait. So the host's time counts only where it is the slower.
double queued_micros(cudaStream_t stream, int repeats, const Work& work, const Work& prepare) {
  std::vector<std::pair<Event, Event>> runs;
  runs.reserve(repeats);
  for (int run = 0; run < repeats; ++run) runs.emplace_back(make_event(), make_event());
  for (const auto& [start, stop] : runs) {
    if (prepare) prepare();
    check(cudaEventRecord(start.get(), stream));
    work();
    check(cudaEventRecord(stop.get(), stream));
  }
  check(cudaStreamSynchronize(stream));
  check(cudaGetLastError());

  std::vector<double> micros;
  for (const auto& [start, stop] : runs) {
    float millis = 0;
    check(cudaEventElapsedTime(&millis, start.get(), stop.get()));
    micros.push_back(1000.0 * millis);
  }
  return median(micros);
}

// The first run loads kernels. Slow work is repeated less, and varies less.
double device_micros(cudaStream_t stream, int repeats, const Work& work, const Work& prepare) {
  constexpr double kMicrosPerRepeat = 1000;
  queued_micros(stream, 1, work, prepare);
  const double once = queued_micros(stream, 1, work, prepare);
  const int affordable = static_cast<int>(repeats * kMicrosPerRepeat / (once + 1));
  if (affordable == 0 && once > 50 * kMicrosPerRepeat) return once;
  return queued_micros(stream, std::min(repeats, std::max(affordable, 3)), work, prepare);
}

// A graph of so many runs of the work.
Work captured(cudaStream_t stream, const Work& work, int runs) {
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  try {
    for (int run = 0; run < runs; ++run) work();
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
    throw;
  }
  check(cudaStreamEndCapture(stream, &graph));
  const std::shared_ptr<CUgraph_st> source(graph, cudaGraphDestroy);
  cudaGraphExec_t ready = nullptr;
  check(cudaGraphInstantiate(&ready, graph));
  return [=, replay = std::shared_ptr<CUgraphExec_st>(ready, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(replay.get(), stream));
  };
}

double measure_copy_rate() {
  constexpr int64_t kBytes = int64_t{1} << 30;
  constexpr int kRepeats = 51;  // Enough to bring an idle card up to speed.
  const Memory from = device_memory(kBytes);
  const Memory to = device_memory(kBytes);
  generate_items({Test::kCompare, 8, 0.5, kBytes / 8}, 0, from.get(), nullptr);
  const Work copy = [&] {
    check(cudaMemcpyAsync(to.get(), from.get(), kBytes, cudaMemcpyDeviceToDevice, nullptr));
  };
  return 2.0 * kBytes / queued_micros(nullptr, kRepeats, copy, {});
}

// Bytes read or written in a microsecond.
double copy_rate() {
  static const double rate = measure_copy_rate();
  return rate;
}

}  // namespace

void print_gpu() {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0));
  std::printf("GPU: %s, copying at %.0f GB/s\n", properties.name, copy_rate() / 1000);
}

double limit_micros(int64_t traffic_bytes) {
  return static_cast<double>(traffic_bytes) / copy_rate();
}

GpuCase::GpuCase(Options options) : options_(std::move(options)) {
  void* stream = nullptr;
  check(gpuemit_context_stream(context_.handle(), &stream));
  stream_ = static_cast<cudaStream_t>(stream);
  sum_ = room_for<uint64_t>(1);
}

std::byte* GpuCase::allocate(int64_t bytes) {
  constexpr int64_t kLeastBlockBytes = int64_t{1} << 31;
  // Peers may read a little past the end.
  const auto padded = detail::round_up<int64_t>(bytes + 32, 512);
  std::vector<SharedBlock>& blocks = shared_blocks();
  for (size_t k = 0;; ++k) {
    const int64_t new_bytes = std::max(padded, kLeastBlockBytes >> options_.shrink);
    if (k == blocks.size()) blocks.push_back({device_memory(new_bytes), new_bytes});
    if (k == bytes_taken_.size()) bytes_taken_.push_back(0);
    if (bytes_taken_[k] + padded > blocks[k].bytes) continue;
    std::byte* data = static_cast<std::byte*>(blocks[k].memory.get()) + bytes_taken_[k];
    bytes_taken_[k] += padded;
    check(cudaMemsetAsync(data, kJunk, padded, stream_));
    return data;
  }
}

Array GpuCase::typed_array(gpuemit_type type, int64_t items, int skipped, int width) {
  constexpr int64_t kMostSpareBytes = 1 << 28;
  const int item_bytes = scalar_bytes(type) * width;
  const int64_t capacity =
      items + std::min(items * options_.setting.spare, kMostSpareBytes / std::max(item_bytes, 1));
  Array made{nullptr, nullptr, item_bytes};
  if (type == GPUEMIT_BIT) {
    made.data = allocate((skipped + capacity + 7) / 8);
    made.buffer = context_.full_buffer(made.data, type, skipped + capacity);
    if (skipped > 0) check(gpuemit_buffer_slice(made.buffer, skipped, capacity, &made.buffer));
  } else {
    made.data = allocate((skipped + capacity) * item_bytes) + int64_t{skipped} * item_bytes;
    made.buffer = context_.full_buffer(made.data, type, capacity, width);
  }
  if (capacity > items) set_length(made.buffer, items);
  return made;
}

Array GpuCase::array(int item_bytes, int64_t items, int skipped) {
  return is_record(item_bytes) ? typed_array(GPUEMIT_UINT8, items, skipped, item_bytes)
                               : typed_array(unsigned_type(item_bytes), items, skipped);
}

Array GpuCase::random_array(int item_bytes, int64_t items, int skipped) {
  const Array made = array(item_bytes, items, skipped);
  generate_bytes(kArraySequence + arrays_made_++, items * item_bytes, made.data, stream_);
  return made;
}

Array GpuCase::index_array(const Indices& shape, gpuemit_type type, int skipped) {
  const Array made = typed_array(type, shape.items, skipped);
  generate_indices(shape, made.integers(), stream_);
  return made;
}

Array GpuCase::converted(const uint32_t* words, int64_t items, gpuemit_type type, int skipped) {
  const Array made = typed_array(type, items, skipped);
  copy_integers(integers_of(words), items, made.integers(), stream_);
  return made;
}

const uint32_t* GpuCase::sequence(int64_t items) {
  uint32_t* numbers = room_for(items);
  generate_indices({Spacing::kStrided, items, items}, integers_of(numbers), stream_);
  return numbers;
}

void GpuCase::set_length(gpuemit_buffer buffer, int64_t length) {
  if (options_.setting.spare == 0) return check(gpuemit_buffer_set_length(buffer, length));
  gpuemit_buffer& source = lengths_[length];
  if (source == nullptr) {
    source = context_.create(GPUEMIT_INT64, 1);
    check(gpuemit_buffer_write(source, 0, 1, &length));
  }
  check(gpuemit_buffer_load_length(buffer, source));
}

void GpuCase::copy(void* to, const void* from, int64_t bytes) const {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_));
}

int64_t* GpuCase::count() const {
  return options_.setting.pace == Pace::kWaited ? &count_ : nullptr;
}

int32_t* GpuCase::peer_count() {
  if (options_.setting.pace != Pace::kWaited) return room_for<int32_t>(1);
  return static_cast<int32_t*>(mapped());
}

void* GpuCase::mapped() {
  static const Memory memory = pinned_memory(sizeof(uint64_t));
  return memory.get();
}

double GpuCase::micros(const Work& work, const Work& prepare) const {
  if (options_.setting.pace == Pace::kReplayed) return replayed_micros(work, prepare);
  if (options_.setting.pace == Pace::kWaited) return waited_micros(work, prepare);
  return device_micros(stream_, options_.repeats, work, prepare);
}

// Launching a graph takes longer than a short call, and a program's graph has many calls.
double GpuCase::replayed_micros(const Work& work, const Work& prepare) const {
  constexpr int kShortRuns = 16;
  constexpr double kShortMicros = 100;
  queued_micros(stream_, 1, work, prepare);  // Loads kernels, which a capture may not do.
  const double alone =
      device_micros(stream_, options_.repeats, captured(stream_, work, 1), prepare);
  if (prepare || alone > kShortMicros) return alone;
  return device_micros(stream_, options_.repeats, captured(stream_, work, kShortRuns), {}) /
         kShortRuns;
}

double GpuCase::waited_micros(const Work& work, const Work& prepare) const {
  const Work until_idle = [this] { wait(); };
  return wall_micros(
      options_.repeats,
      [&] {
        count_ = kNoCount;
        work();
        if (count_ == kNoCount) wait();
      },
      prepare ? in_turn(prepare, until_idle) : until_idle);
}

void GpuCase::run_peer(Measurement& result, const std::string& name, const Work& work,
                       const Work& prepare) const {
  if (options_.time_peers) {
    result.peers.push_back({name, micros(work, prepare)});
    return;
  }
  if (prepare) prepare();
  work();
  wait();
}

void GpuCase::run_peers(Measurement& result, const Peers& peers, const Work& clear,
                        const std::function<bool()>& agrees, const Work& prepare) {
  for (const Peer& peer : peers) {
    if (clear) clear();
    run_peer(result, peer.name, peer.work, prepare);
    if (agrees()) continue;
    std::printf("The next case differs from its peer \"%s\".\n", peer.name.c_str());
    peers_agree_ = false;
  }
  result.agrees = peers_agree_;
}

Work GpuCase::clearing(void* memory, int64_t bytes) const {
  return [=, stream = stream_] { check(cudaMemsetAsync(memory, kJunk, bytes, stream)); };
}

uint64_t GpuCase::checksum(const void* items, int item_bytes, int64_t length, Order order) const {
  check(cudaMemsetAsync(sum_, 0, sizeof *sum_, stream_));
  add_checksum(items, item_bytes, length, order, sum_, stream_);
  return fetch(sum_, stream_);
}

bool GpuCase::holds(const Array& output, const void* expected, int item_bytes, int64_t length,
                    Order order) const {
  const Order own_order = order == Order::kAny ? Order::kAny : Order::kForward;
  return length_of(output.buffer) == length &&
         checksum(output.data, output.item_bytes, length, own_order) ==
             checksum(expected, item_bytes, length, order);
}

}  // namespace gpuemit::bench
