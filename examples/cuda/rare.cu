// A million threads and a hundred results: the numbers below 10^6 whose cube ends in 2023.
#include <algorithm>
#include <gpuemit/device.cuh>
#include <vector>

#include "../c/check.h"

__global__ void search(gpuemit::Appender<int64_t> hits) {
  const int64_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i * i * i % 10000 == 2023) hits.append(i);
}

int main() {
  gpuemit_context context;
  gpuemit_buffer buffer;
  check(gpuemit_context_create("cuda", &context));
  check(gpuemit_buffer_create(context, GPUEMIT_INT64, 1, 1000, &buffer));

  gpuemit::Appender<int64_t> hits;
  check(hits.open(buffer));
  search<<<4000, 250>>>(hits);
  int64_t count = 0;
  check(gpuemit_buffer_length(buffer, &count));

  std::vector<int64_t> found(count);
  check(gpuemit_buffer_read(buffer, 0, count, found.data()));
  std::sort(found.begin(), found.end());  // Appended items come in any order.
  printf("%zu found:", found.size());
  for (const int64_t number : found) printf(" %d", static_cast<int>(number));
  printf("\n");
  check(gpuemit_context_destroy(context));
}
