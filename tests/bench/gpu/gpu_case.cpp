#include "gpu/gpu_case.hpp"

#include <cstdio>

namespace gpuemit::bench {
namespace {

constexpr int kJunk = 0xa5;

struct Block {
  Memory memory{nullptr, cudaFree};
  int64_t bytes = 0;
};

// Allocating gigabytes takes longer than a case, so each case reuses the blocks of the one before.
std::byte* shared_block(size_t index, int64_t bytes) {
  static std::vector<Block> blocks;
  if (index == blocks.size()) blocks.emplace_back();
  Block& block = blocks[index];
  if (block.bytes < bytes) {
    block = {};  // Frees the old memory first.
    block = {device_memory(bytes), bytes};
  }
  return static_cast<std::byte*>(block.memory.get());
}

// All runs are queued before the one wait. So the host's time counts only where it is the slower.
double device_micros(cudaStream_t stream, int repeats, const Work& work, const Work& prepare) {
  std::vector<std::pair<Event, Event>> runs;
  runs.reserve(kWarmUps + repeats);
  for (int run = 0; run < kWarmUps + repeats; ++run) runs.emplace_back(make_event(), make_event());
  for (const auto& [start, stop] : runs) {
    if (prepare) prepare();
    check(cudaEventRecord(start.get(), stream));
    work();
    check(cudaEventRecord(stop.get(), stream));
  }
  check(cudaStreamSynchronize(stream));

  std::vector<double> micros;
  for (size_t run = kWarmUps; run < runs.size(); ++run) {
    float millis = 0;
    check(cudaEventElapsedTime(&millis, runs[run].first.get(), runs[run].second.get()));
    micros.push_back(1000.0 * millis);
  }
  return median(micros);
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
  return 2.0 * kBytes / device_micros(nullptr, kRepeats, copy, {});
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

GpuCase::GpuCase(const Options& options) : options_(options) {
  void* stream = nullptr;
  check(gpuemit_context_stream(context_.handle(), &stream));
  stream_ = static_cast<cudaStream_t>(stream);
  sum_ = reinterpret_cast<uint64_t*>(allocate(sizeof *sum_));
}

std::byte* GpuCase::allocate(int64_t bytes) {
  std::byte* data = shared_block(blocks_taken_++, bytes);
  if (bytes > 0) check(cudaMemsetAsync(data, kJunk, bytes, stream_));
  return data;
}

Array GpuCase::array(int item_bytes, int64_t items, int skipped) {
  std::byte* data = allocate((skipped + items) * item_bytes) + int64_t{skipped} * item_bytes;
  return {data, context_.full_items(data, item_bytes, items)};
}

Array GpuCase::random_array(int item_bytes, int64_t items, int skipped) {
  const Array made = array(item_bytes, items, skipped);
  generate_bytes(kInputSequence, items * item_bytes, made.data, stream_);
  return made;
}

void GpuCase::copy(void* to, const void* from, int64_t bytes) const {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_));
}

double GpuCase::micros(const Work& work, const Work& prepare) const {
  return device_micros(stream_, options_.repeats, work, prepare);
}

void GpuCase::run_peer(Measurement& result, const char* name, const Work& work,
                       const Work& prepare) const {
  if (options_.time_peers) {
    result.peers.push_back({name, micros(work, prepare)});
    return;
  }
  if (prepare) prepare();
  work();
}

void GpuCase::run_peers(Measurement& result, const Peers& peers, void* written, int64_t bytes,
                        const std::function<bool()>& agrees) const {
  result.agrees = true;
  for (const Peer& peer : peers) {
    check(cudaMemsetAsync(written, 0, bytes, stream_));
    run_peer(result, peer.name, peer.work);
    result.agrees &= agrees();
  }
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
         checksum(output.data, item_bytes, length, own_order) ==
             checksum(expected, item_bytes, length, order);
}

}  // namespace gpuemit::bench
