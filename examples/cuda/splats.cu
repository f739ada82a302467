// Lists the 16-pixel tiles that each splat's box touches, as a renderer does before it sorts them.
// Most boxes touch a few tiles and some touch thousands, yet every thread has the same work.
#include <cinttypes>
#include <gpuemit/device.cuh>

#include "../c/check.h"

constexpr int kAcross = 120;
constexpr int kDown = 68;

struct Box {
  int left, top, width, height;
};

// One splat in a thousand covers the whole image.
__device__ Box box_of(int64_t i) {
  if (i % 1000 == 0) return {0, 0, kAcross, kDown};
  return {int(i * 7 % (kAcross - 2)), int(i * 13 % (kDown - 2)), int(i % 3), int(i % 4 % 3)};
}

int main() {
  const int64_t splats = 100000;
  gpuemit_context context;
  gpuemit_buffer tiles, owners;
  check(gpuemit_context_create("cuda", &context));
  check(gpuemit_buffer_create(context, GPUEMIT_INT32, 1, 0, &tiles));
  check(gpuemit_buffer_create(context, GPUEMIT_INT32, 1, 0, &owners));

  const auto count = [] __device__(int64_t i) {
    const Box box = box_of(i);
    return gpuemit::Rows{box.width * box.height, box};
  };
  const auto make = [] __device__(int64_t i, int k, const Box& box) {
    return gpuemit::Row{(box.top + k / box.width) * kAcross + box.left + k % box.width, i};
  };
  int64_t total = 0;
  const gpuemit::EmitOptions options{.flags = GPUEMIT_GROW, .count = &total};
  check(gpuemit::expand<int32_t, int32_t>(splats, count, make, {tiles, owners}, options));

  int32_t tile = 0, owner = 0;
  check(gpuemit_buffer_read(tiles, total - 1, 1, &tile));
  check(gpuemit_buffer_read(owners, total - 1, 1, &owner));
  printf("%" PRId64 " pairs; the last is tile %d of splat %d\n", total, tile, owner);
  check(gpuemit_context_destroy(context));
}
