// What every case on the GPU needs: a context, memory, a clock and the copy limit.
#pragma once

#include <map>

#include "gpu/data.hpp"
#include "harness.hpp"
#include "library.hpp"
#include "timing.hpp"

namespace gpuemit::bench {

constexpr int kWordBytes = sizeof(uint32_t);
inline constexpr uint32_t kOne = 1;

// Device memory, and the same registered with gpuemit.
struct Array {
  template <class Item>
  [[nodiscard]] Item* as() const {
    return reinterpret_cast<Item*>(data);
  }
  [[nodiscard]] uint32_t* words() const { return as<uint32_t>(); }
  [[nodiscard]] Integers integers() const { return {data, item_bytes}; }

  std::byte* data = nullptr;
  gpuemit_buffer buffer = nullptr;
  int item_bytes = 0;
};

struct Peer {
  std::string name;
  Work work;
};
using Peers = std::vector<Peer>;

inline Options at_pace(Options options, Pace pace) {
  options.setting.pace = pace;
  return options;
}

// Calls run(options, rows, suffix) for short calls, in a stream and in a graph.
template <class Run>
void for_short_calls(const Harness& harness, Run run) {
  for (const Pace pace : {Pace::kQueued, Pace::kReplayed}) {
    Options options = at_pace(harness.options(), pace);
    if (pace == Pace::kQueued) options.repeats *= 10;  // The host's share is noisy.
    for (const int64_t rows : {1024, 32768, 1 << 20})
      run(options, rows, "/n=" + std::to_string(rows) + (pace == Pace::kQueued ? "" : "/replayed"));
  }
}

// Prints the card's name and its copy rate.
void print_gpu();

// The time that this many bytes, read or written, take at the copy rate.
double limit_micros(int64_t traffic_bytes);

// All work goes to the context's stream. Cases share their memory, so one exists at a time.
class GpuCase {
 public:
  explicit GpuCase(Options options);

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  // All memory is filled with junk, so that no earlier case's result passes for this one's.
  std::byte* allocate(int64_t bytes);
  template <class Item = uint32_t>
  Item* room_for(int64_t items) {
    return reinterpret_cast<Item*>(allocate(items * int64_t{sizeof(Item)}));
  }
  // Arrays start `skipped` items after a well-aligned address, which for bits is their `data`.
  Array typed_array(gpuemit_type type, int64_t items, int skipped = 0, int width = 1);
  // Unsigned integers where there are any of that size, and records otherwise.
  Array array(int item_bytes, int64_t items, int skipped = 0);
  // An array of random bytes.
  Array random_array(int item_bytes, int64_t items, int skipped = 0);
  Array index_array(const Indices& shape, gpuemit_type type = GPUEMIT_UINT32, int skipped = 0);
  // The same numbers as some words, in any integer type.
  Array converted(const uint32_t* words, int64_t items, gpuemit_type type, int skipped = 0);
  // 0, 1, 2 and so on.
  const uint32_t* sequence(int64_t items);

  // Where buffers have spare room, only the device learns the length.
  void set_length(gpuemit_buffer buffer, int64_t length);
  void copy(void* to, const void* from, int64_t bytes) const;

  // The `count` for a timed call: null, unless the case waits for it.
  int64_t* count() const;
  // Where a peer leaves its count: in mapped memory if the case waits for it.
  int32_t* peer_count();
  void wait() const { check(cudaStreamSynchronize(stream_)); }
  // Waits for a peer's count, and copies it to pinned memory, which is quicker than fetch().
  template <class Count>
  Count await(const Count* count) const {
    check(cudaMemcpyAsync(mapped(), count, sizeof *count, cudaMemcpyDeviceToHost, stream_));
    wait();
    return *static_cast<const Count*>(mapped());
  }

  // The median time of work, at the case's pace. `prepare` runs before each run, untimed.
  [[nodiscard]] double micros(const Work& work, const Work& prepare = {}) const;
  // Times a peer likewise. Under --no-peers it runs once, for its result.
  void run_peer(Measurement& result, const std::string& name, const Work& work,
                const Work& prepare = {}) const;

  // Times each peer after `clear`, which spoils what the last one wrote. The result agrees if
  // `agrees` has held after every peer of the case so far.
  void run_peers(Measurement& result, const Peers& peers, const Work& clear,
                 const std::function<bool()>& agrees, const Work& prepare = {});
  // Fills memory with junk again.
  [[nodiscard]] Work clearing(void* memory, int64_t bytes) const;

  [[nodiscard]] uint64_t checksum(const void* items, int item_bytes, int64_t length,
                                  Order order = Order::kForward) const;
  // Whether an output has the peer's length and items, with the peer's read in the given order.
  // Integers need not be of one type.
  [[nodiscard]] bool holds(const Array& output, const void* expected, int item_bytes,
                           int64_t length, Order order = Order::kForward) const;

 private:
  static void* mapped();
  [[nodiscard]] double replayed_micros(const Work& work, const Work& prepare) const;
  [[nodiscard]] double waited_micros(const Work& work, const Work& prepare) const;

  Options options_;
  Context context_{"cuda:0"};
  cudaStream_t stream_ = nullptr;
  std::vector<int64_t> bytes_taken_;  // Of each block of the shared memory.
  std::map<int64_t, gpuemit_buffer> lengths_;
  uint64_t* sum_ = nullptr;
  uint64_t arrays_made_ = 0;
  bool peers_agree_ = true;
  mutable int64_t count_ = 0;
};

}  // namespace gpuemit::bench
