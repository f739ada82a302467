// Times the exchanges beside hand-written ones, and compares their results.
// Usage: mpiexec -n RANKS gpuemit_mpi_bench [ROWS [REPEATS]]
// GPUEMIT_DEVICE picks the device. Each rank has one thread, and up to six neighbours.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <functional>
#include <random>
#include <string>

#include "../src/cuda_aware.hpp"
#include "by_hand.hpp"
#include "gpuemit_mpi.h"

namespace gpuemit::bench {
namespace {

constexpr int kColumns = kReals + kIntegers;
constexpr int kMostNeighbours = 6;
constexpr int kLeavingPercent = 2;
constexpr int kGhostPercent = 6;  // The outer layer of a cube of a million.
constexpr int kDraws = 4;         // They take turns, so that no cache holds the rows that move.
constexpr int kWarmUps = 3;

using Work = std::function<void(int draw)>;

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s %s %s\n", what, gpuemit_exchange_last_error(),
               gpuemit_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void ok(gpuemit_status status) { require(status == GPUEMIT_OK, "a call"); }

template <class Item>
Item* data_of(gpuemit_buffer buffer) {
  void* data = nullptr;
  ok(gpuemit_buffer_data(buffer, &data));
  return static_cast<Item*>(data);
}

struct Table {
  Table(gpuemit_context context, int capacity) {
    for (int k = 0; k < kColumns; ++k) {
      ok(gpuemit_buffer_create(context, k < kReals ? GPUEMIT_FLOAT64 : GPUEMIT_INT32, 1, capacity,
                               &buffers[k]));
    }
    for (int k = 0; k < kReals; ++k) columns.reals[k] = data_of<double>(buffers[k]);
    for (int k = 0; k < kIntegers; ++k) columns.integers[k] = data_of<int32_t>(buffers[kReals + k]);
  }

  void set_length(int length) const {
    for (gpuemit_buffer buffer : buffers) ok(gpuemit_buffer_set_length(buffer, length));
  }

  void fill(int length, int seed) const {
    uint64_t word = seed;
    std::vector<uint64_t> words(length);
    for (gpuemit_buffer buffer : buffers) {
      for (uint64_t& each : words) each = word = word * 6364136223846793005 + 1;
      ok(gpuemit_buffer_write(buffer, 0, length, words.data()));
    }
    set_length(length);
  }

  // A hash of each row, of which the first `unordered` are sorted.
  std::vector<uint64_t> hashes(int length, int unordered = 0) const {
    set_length(length);
    std::vector<uint64_t> rows(length);
    std::vector<uint32_t> words(size_t{2} * length);
    for (int k = 0; k < kColumns; ++k) {
      ok(gpuemit_buffer_read(buffers[k], 0, length, words.data()));
      const int shift = k < kReals ? 1 : 0;
      for (size_t i = 0; i < rows.size() << shift; ++i) {
        rows[i >> shift] = rows[i >> shift] * 0x9e3779b97f4a7c15 + words[i];
      }
    }
    std::sort(rows.begin(), rows.begin() + unordered);
    return rows;
  }

  gpuemit_buffer buffers[kColumns] = {};
  Columns columns{};
};

class Benchmark {
 public:
  Benchmark(gpuemit_context context, ByHand& by_hand, int rows, int repeats)
      : context_(context),
        by_hand_(by_hand),
        rows_(rows),
        repeats_(repeats),
        ours_(context, capacity_for(rows)),
        theirs_(context, capacity_for(rows)),
        spare_(context, capacity_for(rows)) {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
    ok(gpuemit_exchange_create(context, MPI_COMM_WORLD, &exchange_));
    random_.seed(rank_);
  }
  ~Benchmark() { ok(gpuemit_exchange_destroy(exchange_)); }

  static int capacity_for(int rows) { return rows + rows / 10; }

  void migrate(bool is_ordered) {
    if (ranks_ == 1) return;
    const int leaving = rows_ / 100 * kLeavingPercent;
    std::vector<gpuemit_buffer> owners;
    std::vector<const int32_t*> addresses;
    for (int draw = 0; draw < kDraws; ++draw) {
      std::vector<int32_t> list = neighbours(leaving);
      list.resize(rows_, rank_);
      std::shuffle(list.begin(), list.end(), random_);
      addresses.push_back(data_of<int32_t>(owners.emplace_back(buffer_of(list))));
    }
    const Work ours = [&](int draw) {
      ok(gpuemit_exchange_migrate(exchange_, kColumns, ours_.buffers, owners[draw],
                                  is_ordered ? 0 : GPUEMIT_UNORDERED, nullptr));
    };
    const Work theirs = [&](int draw) {
      const double* before = theirs_.columns.reals[0];
      const int length =
          by_hand_.migrate(theirs_.columns, spare_.columns, rows_, addresses[draw], is_ordered);
      require(length == rows_, "the length");
      if (theirs_.columns.reals[0] != before) std::swap(theirs_.buffers, spare_.buffers);
    };
    begin();
    const int unordered = is_ordered ? 0 : rows_ - leaving;
    compare(is_ordered ? "migrate" : "migrate, unordered", ours, theirs,
            [&] { return ours_.hashes(rows_, unordered) == theirs_.hashes(rows_, unordered); });
  }

  void ghosts() {
    const int entries = rows_ / 100 * kGhostPercent;
    std::vector<gpuemit_buffer> lists;
    std::vector<const int32_t*> addresses;
    for (int draw = 0; draw < kDraws; ++draw) {
      std::vector<int32_t> rows(entries);
      for (int32_t& row : rows) row = static_cast<int32_t>(random_() % rows_);
      std::sort(rows.begin(), rows.end());
      addresses.push_back(data_of<int32_t>(lists.emplace_back(buffer_of(rows))));
    }
    gpuemit_buffer takers = buffer_of(neighbours(entries));
    const int32_t* takers_address = data_of<int32_t>(takers);
    const Work our_send = [&](int /*draw*/) {
      ours_.set_length(rows_);
      ok(gpuemit_exchange_send(exchange_, kColumns, ours_.buffers, ours_.buffers, GPUEMIT_APPEND));
    };
    const Work their_send = [&](int /*draw*/) {
      require(by_hand_.send(theirs_.columns, rows_) == entries, "the number of ghosts");
    };
    const auto agree = [&] {
      return ours_.hashes(rows_ + entries) == theirs_.hashes(rows_ + entries);
    };
    begin();
    compare(
        "plan and send",
        [&](int draw) {
          ok(gpuemit_exchange_plan(exchange_, lists[draw], 0, takers, nullptr));
          our_send(draw);
        },
        [&](int draw) {
          by_hand_.plan(addresses[draw], takers_address, entries);
          their_send(draw);
        },
        agree);
    begin();
    compare("send", our_send, their_send, agree);
    reply(entries);
  }

 private:
  void reply(int entries) {
    const Table our_answers(context_, entries);
    const Table their_answers(context_, entries);
    gpuemit_buffer forces[kForces] = {};
    for (int k = 0; k < kForces; ++k) {
      ok(gpuemit_buffer_slice(ours_.buffers[k], rows_, entries, &forces[k]));
    }
    compare(
        "reply",
        [&](int /*draw*/) {
          ok(gpuemit_exchange_reply(exchange_, kForces, forces, our_answers.buffers, 0));
        },
        [&](int /*draw*/) { by_hand_.reply(theirs_.columns, rows_, their_answers.columns); },
        [&] { return our_answers.hashes(entries) == their_answers.hashes(entries); });
  }

  void begin() const {
    ours_.fill(rows_, rank_);
    theirs_.fill(rows_, rank_);
  }

  // Each rank gets as many rows as it gives. A rank that is alone is its own neighbour.
  std::vector<int32_t> neighbours(int count) {
    const int choices = std::clamp(ranks_ - 1, 1, kMostNeighbours);
    std::vector<int32_t> list(count);
    for (int i = 0; i < count; ++i) list[i] = (rank_ + 1 + i % choices) % ranks_;
    std::shuffle(list.begin(), list.end(), random_);
    return list;
  }

  gpuemit_buffer buffer_of(const std::vector<int32_t>& list) const {
    gpuemit_buffer buffer = nullptr;
    ok(gpuemit_buffer_create(context_, GPUEMIT_INT32, 1, std::ssize(list), &buffer));
    ok(gpuemit_buffer_write(buffer, 0, std::ssize(list), list.data()));
    return buffer;
  }

  // The slowest rank's time.
  static double micros_of(const Work& work, int draw) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work(draw);
    double micros = (MPI_Wtime() - start) * 1e6;
    MPI_Allreduce(MPI_IN_PLACE, &micros, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return micros;
  }

  void compare(const char* name, const Work& ours, const Work& theirs,
               const std::function<bool()>& agree) const {
    std::vector<double> times[2];
    for (int turn = 0; turn < kWarmUps + repeats_; ++turn) {
      times[0].push_back(micros_of(ours, turn % kDraws));
      times[1].push_back(micros_of(theirs, turn % kDraws));
      if (turn == 0) require(agree(), name);
    }
    for (std::vector<double>& list : times) std::sort(list.begin() + kWarmUps, list.end());
    const int middle = kWarmUps + repeats_ / 2;
    if (rank_ != 0) return;
    std::printf("%-20s %10.0f %10.0f %8.2f\n", name, times[0][middle], times[1][middle],
                times[1][middle] / times[0][middle]);
  }

  gpuemit_context context_;
  ByHand& by_hand_;
  int rows_;
  int repeats_;
  int rank_ = 0;
  int ranks_ = 0;
  Table ours_;
  Table theirs_;
  Table spare_;
  gpuemit_exchange exchange_ = nullptr;
  std::mt19937_64 random_;
};

void run(gpuemit_context context, int rows, int repeats) {
  const char* device = nullptr;
  ok(gpuemit_context_device(context, &device));
  const bool is_on_gpu = std::strcmp(device, "cpu") != 0;
  const bool is_direct = is_on_gpu && mpi::is_cuda_aware();
  const int capacity = Benchmark::capacity_for(rows);
#ifdef GPUEMIT_BENCH_CUDA
  const auto by_hand = is_on_gpu ? by_hand_on_gpu(capacity, is_direct) : by_hand_on_cpu(capacity);
#else
  const auto by_hand = by_hand_on_cpu(capacity);
#endif
  if (const Counts world; world.rank == 0) {
    std::printf("%d ranks of %d rows on %s%s; median microseconds\n%-20s %10s %10s %8s\n",
                world.ranks, rows, device, is_direct ? ", with a CUDA-aware MPI" : "", "case",
                "gpuemit", "by hand", "speedup");
  }
  Benchmark benchmark(context, *by_hand, rows, repeats);
  benchmark.migrate(true);
  benchmark.migrate(false);
  benchmark.ghosts();
}

}  // namespace
}  // namespace gpuemit::bench

int main(int argc, char** argv) {
  using gpuemit::bench::ok;
  MPI_Init(&argc, &argv);
  const int64_t rows = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1000000;
  const int64_t repeats = argc > 2 ? std::strtol(argv[2], nullptr, 10) : 41;
  gpuemit::bench::require(rows >= 100 && rows <= 100000000 && repeats >= 1 && repeats <= 10000,
                          "ROWS must be from 100 to 100000000, and REPEATS from 1 to 10000");
  gpuemit_context context = nullptr;
  ok(gpuemit_context_create("auto", &context));
  ok(gpuemit_context_set_option(context, GPUEMIT_OPTION_THREADS, 1));
  gpuemit::bench::run(context, static_cast<int>(rows), static_cast<int>(repeats));
  ok(gpuemit_context_destroy(context));
  MPI_Finalize();
}
