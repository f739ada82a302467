#include <thrust/iterator/counting_iterator.h>

#include <bit>
#include <cstdio>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>

#include "by_hand.hpp"

namespace gpuemit::bench {
namespace {

constexpr int kThreads = 256;

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// The memory lasts as long as the program.
template <class Item>
Item* allocate(size_t count, bool is_pinned = false) {
  Item* items = nullptr;
  check(is_pinned ? cudaMallocHost(&items, count * sizeof(Item))
                  : cudaMalloc(&items, count * sizeof(Item)));
  return items;
}

template <class Work>
__global__ void each_kernel(int count, Work work) {
  const int i = blockIdx.x * kThreads + threadIdx.x;
  if (i < count) work(i);
}

template <class Work>
void each(int count, Work work) {
  if (count > 0) each_kernel<<<(count + kThreads - 1) / kThreads, kThreads>>>(count, work);
}

struct alignas(16) Packed : Particle {};

__device__ Packed load(const Columns& columns, int row) {
  Packed particle;
  for (int k = 0; k < kReals; ++k) particle.reals[k] = columns.reals[k][row];
  for (int k = 0; k < kIntegers; ++k) particle.integers[k] = columns.integers[k][row];
  return particle;
}

__device__ void store(const Columns& columns, int row, Packed particle) {
  for (int k = 0; k < kReals; ++k) columns.reals[k][row] = particle.reals[k];
  for (int k = 0; k < kIntegers; ++k) columns.integers[k][row] = particle.integers[k];
}

struct Leaves {
  __device__ bool operator()(int row) const { return ranks[row] != own; }
  const int32_t* ranks;
  int own;
};

// Its members are public, as the lambdas of kernels need.
struct OnGpu final : ByHand {
  OnGpu(int capacity, bool is_cuda_aware)
      : is_direct(is_cuda_aware),
        scratch_bytes(size_t{16} * capacity + (1 << 20)),
        scratch(allocate<char>(scratch_bytes)),
        numbers(allocate<int>(counts.ranks + 1, true)) {
    for (int** list : {&parted, &keys, &sorted_keys, &values, &order, &rows}) {
      *list = allocate<int>(capacity);
    }
    for (Packed** list : {&out, &in}) *list = allocate<Packed>(capacity);
    for (Packed** list : {&host_out, &host_in}) *list = allocate<Packed>(capacity, true);
  }

  int migrate(Columns& columns, Columns& spare, int length, const int32_t* ranks,
              bool is_ordered) override {
    // The leavers come first, and then the others in reverse.
    size_t bytes = scratch_bytes;
    check(cub::DevicePartition::If(scratch, bytes, thrust::counting_iterator<int>(0), parted,
                                   numbers, length, Leaves{ranks, counts.rank}));
    check(cudaStreamSynchronize(nullptr));
    const int leaving = *numbers;
    const int kept = length - leaving;
    each(leaving, [ranks, list = parted, to = keys] __device__(int i) { to[i] = ranks[list[i]]; });
    group(keys, parted, rows, leaving);
    pack(columns, leaving);
    if (is_ordered) {
      each(kept, [columns, spare, last = parted + length - 1] __device__(int i) {
        store(spare, i, load(columns, last[-i]));
      });
      std::swap(columns, spare);
    } else {
      each(leaving, [columns, list = parted, leaving, kept] __device__(int i) {
        if (list[i] < kept) store(columns, list[i], load(columns, list[leaving + i]));
      });
    }
    check(cudaStreamSynchronize(nullptr));
    share_counts();
    return kept + deliver(columns, kept);
  }

  void plan(const int32_t* listed, const int32_t* ranks, int entries) override {
    each(entries, [to = values] __device__(int j) { to[j] = j; });
    group(ranks, values, order, entries);
    each(entries, [listed, list = order, to = rows] __device__(int j) { to[j] = listed[list[j]]; });
    check(cudaStreamSynchronize(nullptr));
    share_counts();
  }

  int send(const Columns& columns, int length) override {
    pack(columns, counts.sent());
    check(cudaStreamSynchronize(nullptr));
    return deliver(columns, length);
  }

  void reply(const Columns& columns, int length, const Columns& answers) override {
    each(counts.received(),
         [columns, length, to = reinterpret_cast<double*>(out)] __device__(int j) {
           for (int k = 0; k < kForces; ++k) to[kForces * j + k] = columns.reals[k][length + j];
         });
    stage(host_out, out, counts.received() * sizeof(double[kForces]));
    check(cudaStreamSynchronize(nullptr));
    counts.reply(is_direct ? out : host_out, is_direct ? in : host_in);
    stage(in, host_in, counts.sent() * sizeof(double[kForces]));
    each(counts.sent(),
         [answers, list = order, from = reinterpret_cast<double*>(in)] __device__(int j) {
           for (int k = 0; k < kForces; ++k) answers.reals[k][list[j]] = from[kForces * j + k];
         });
    check(cudaStreamSynchronize(nullptr));
  }

  // Sorts by rank, and leaves in `numbers` where each rank's entries start.
  void group(const int* ranks, const int* entries, int* grouped, int count) {
    size_t bytes = scratch_bytes;
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, ranks, sorted_keys, entries, grouped,
                                          count, 0,
                                          std::bit_width(static_cast<unsigned>(counts.ranks))));
    each(count + 1,
         [sorted = sorted_keys, starts = numbers, count, end = counts.ranks] __device__(int i) {
           const int last = i < count ? sorted[i] : end;
           for (int rank = i > 0 ? sorted[i - 1] + 1 : 0; rank <= last; ++rank) starts[rank] = i;
         });
  }

  void share_counts() {
    for (int rank = 0; rank < counts.ranks; ++rank)
      counts.to[rank] = numbers[rank + 1] - numbers[rank];
    counts.share();
  }

  void stage(void* to, const void* from, size_t bytes) const {
    if (!is_direct) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault));
  }

  void pack(const Columns& columns, int count) {
    each(count,
         [columns, list = rows, to = out] __device__(int j) { to[j] = load(columns, list[j]); });
    stage(host_out, out, count * sizeof(Packed));
  }

  int deliver(const Columns& columns, int length) {
    counts.send(is_direct ? out : host_out, is_direct ? in : host_in);
    stage(in, host_in, counts.received() * sizeof(Packed));
    each(counts.received(),
         [columns, length, from = in] __device__(int j) { store(columns, length + j, from[j]); });
    check(cudaStreamSynchronize(nullptr));
    return counts.received();
  }

  Counts counts;
  bool is_direct;
  size_t scratch_bytes;
  char* scratch;
  int* numbers;  // Pinned, so that kernels write it for the host.
  int *parted, *keys, *sorted_keys, *values, *order, *rows;
  Packed *out, *in, *host_out, *host_in;
};

}  // namespace

std::unique_ptr<ByHand> by_hand_on_gpu(int capacity, bool is_cuda_aware) {
  return std::make_unique<OnGpu>(capacity, is_cuda_aware);
}

}  // namespace gpuemit::bench
