// Gaussian splatting lists the 16-pixel tiles of a 1080p image that each splat's box touches, as
// sort keys with the splat's index. Most touch a few tiles, and some touch all 8,160.
#pragma once

#include "gpu/kernel.hpp"
#include "gpu/workloads/ways.cuh"

namespace gpuemit::bench::splats {

constexpr int kAcross = 120;
constexpr int kDown = 68;
constexpr int kTiles = kAcross * kDown;

// A splat's tiles.
struct alignas(16) Box {
  __device__ uint32_t count() const { return uint32_t{width} * height; }
  __device__ uint64_t key(uint32_t x, uint32_t y) const {
    return uint64_t{corner + y * kAcross + x} << 32 | depth;
  }
  __device__ uint64_t key(uint32_t k) const { return key(k % width, k / width); }

  template <class Visit>
  __device__ void visit_keys(Visit visit) const {
    for (uint32_t y = 0; y < height; ++y) {
      for (uint32_t x = 0; x < width; ++x) visit(key(x, y));
    }
  }

  uint32_t corner;
  uint16_t width;
  uint16_t height;
  uint32_t depth;
  uint32_t splat;
};

struct Splats {
  __device__ Box operator[](uint32_t i) const {
    if (i >= length) return {};
    const float2 centre = centres[i];
    const float2 radius = radii[i];
    if (radius.x == 0) return {};
    const auto tile = [](float tiles, int most) {
      return min(max(static_cast<int>(tiles), 0), most);
    };
    const int left = tile(floorf((centre.x - radius.x) / 16), kAcross);
    const int top = tile(floorf((centre.y - radius.y) / 16), kDown);
    return {static_cast<uint32_t>(top * kAcross + left),
            static_cast<uint16_t>(tile(ceilf((centre.x + radius.x) / 16), kAcross) - left),
            static_cast<uint16_t>(tile(ceilf((centre.y + radius.y) / 16), kDown) - top), depths[i],
            i};
  }

  uint32_t length;
  float2* centres;
  float2* radii;  // Zero for a splat that is culled.
  uint32_t* depths;
};

constexpr const char* kRunTimeDefinitions = R"(
  int tile(float at, int most) { return min(max(int(at), 0), most); }
  int first(float centre, float radius, int most) { return tile(floorf((centre - radius) / 16), most); }
  int span(float centre, float radius, int most) {
    return tile(ceilf((centre + radius) / 16), most) - first(centre, radius, most);
  })";
constexpr const char* kRunTimeCount =
    "radii[i][0] == 0 ? 0 : span(centres[i][0], radii[i][0], 120) * span(centres[i][1], "
    "radii[i][1], 68)";
constexpr const char* kRunTimeBody = R"(
  const float x = centres[i][0], rx = radii[i][0];
  const uint32_t width = span(x, rx, 120), top = first(centres[i][1], radii[i][1], 68), n = k;
  keys.emit(uint64_t((top + n / width) * 120 + first(x, rx, 120) + n % width) << 32 | depths[i]);
  owners.emit(i);)";

struct Pairs {
  uint64_t* keys;
  uint32_t* owners;
};

// A quarter are culled. Radii are log-normal, but one in twenty is from a Pareto tail.
inline void generate(Splats all, cudaStream_t stream) {
  for_each(all.length, stream, [=] __device__(uint32_t i) {
    const auto any = [i](int k) { return uniform_at(kColumnSequence + k, i); };
    const float normal = sqrtf(-2 * __logf(1 - any(0))) * cospif(2 * any(1));
    const float radius = any(2) < 0.05F ? fminf(16 * __powf(1 - any(3), -0.625F), 1500)
                                        : fminf(5 * __expf(0.6F * normal), 24);
    const auto stretched = [&](int k) { return floorf(radius * (0.6F + 0.8F * any(k))) + 1; };
    all.radii[i] = any(4) < 0.25F ? float2{} : float2{stretched(5), stretched(6)};
    all.centres[i] = {16 * kAcross * any(7), 1080 * any(8)};
    all.depths[i] = __float_as_uint(0.2F + 50 * any(9));
  });
}

inline void count_tiles(Splats all, uint32_t* counts, cudaStream_t stream) {
  for_each(all.length, stream, [=] __device__(uint32_t i) { counts[i] = all[i].count(); });
}

inline void write_by_splats(Splats all, const uint32_t* offsets, Pairs pairs, cudaStream_t stream) {
  for_each(all.length, stream, [=] __device__(uint32_t i) {
    uint32_t row = offsets[i];
    all[i].visit_keys([&](uint64_t key) {
      pairs.keys[row] = key;
      pairs.owners[row++] = i;
    });
  });
}

struct PairJob {
  __device__ uint32_t count(uint32_t i) const { return all[i].count(); }
  __device__ Box state(uint32_t i) const { return all[i]; }
  __device__ void make(Box box, uint32_t k, uint32_t row) const {
    pairs.keys[row] = box.key(k);
    pairs.owners[row] = box.splat;
  }
  Splats all;
  Pairs pairs;
};

struct Case : GpuCase {
  Case(const Options& options, int64_t length)
      : GpuCase(options),
        all{static_cast<uint32_t>(length), room_for<float2>(length), room_for<float2>(length),
            room_for(length)},
        counts(room_for(length + 1)),
        offsets(room_for(length + 1)),
        scanner(*this, length + 1) {
    generate(all, stream());
    total = count_and_scan();
    keys = array(sizeof(uint64_t), total + total / 4);
    owners = array(kWordBytes, total + total / 4);
  }

  uint32_t count_and_scan() const {
    count_tiles(all, counts, stream());
    scanner.scan(counts, offsets, all.length + 1);
    return await(offsets + all.length);
  }

  void compare(Measurement& result) {
    const Pairs pairs{room_for<uint64_t>(total), room_for(total)};
    const Work usual = [&] {
      count_and_scan();
      write_by_splats(all, offsets, pairs, stream());
    };
    const Work by_hand = [&, expander = Expander<1>(*this, all.length, total)] {
      await(expander.run(PairJob{all, pairs}, all.length));
    };
    run_peers(result, {{"usual", usual}, {"by hand", by_hand}}, clearing(pairs.keys, 8 * total),
              [&] {
                return found == total && holds(keys, pairs.keys, 8, total) &&
                       holds(owners, pairs.owners, 4, total);
              });
    result.produced = total;
    result.limit_micros = limit_micros(20 * int64_t{all.length} + 12 * total);
  }

  Splats all;
  uint32_t* counts;
  uint32_t* offsets;
  Scanner scanner;
  int64_t total = 0;
  int64_t found = -1;  // By gpuemit.
  Array keys;
  Array owners;
};

using Ordered = OrderedSink<uint64_t, uint32_t>;
using Tiled = TiledSink<uint64_t, uint32_t>;

template <class Emitter, class SinkType>
__device__ void emit_box(const Box& box, Emitter& emitter, const SinkType& sink) {
  auto out = emitter.reserve(sink, box.count());
  box.visit_keys([&](uint64_t key) { out.emit(key, box.splat); });
  out.commit();
}

__global__ void ordered_kernel(Splats all, Ordered sink) {
  __shared__ BlockEmitter<Ordered, 2048> emitter;
  emit_box(all[blockIdx.x * kThreads + threadIdx.x], emitter, sink);
}

__global__ void tiled_kernel(Splats all, Tiled sink) {
  __shared__ BlockEmitter<Tiled, 1536> emitter;
  for (const int64_t tile : emitter.tiles(sink))
    emit_box(all[tile * kThreads + threadIdx.x], emitter, sink);
}

template <class SinkType>
Work by_sink(Case& gpu, void (*kernel)(Splats, SinkType), uint32_t most_blocks = INT32_MAX) {
  return [=, &gpu] {
    SinkType sink;
    check(sink.open({gpu.keys.buffer, gpu.owners.buffer}, gpu.all.length, kThreads));
    kernel<<<std::min(blocks_for(gpu.all.length), most_blocks), kThreads, 0, gpu.stream()>>>(
        gpu.all, sink);
    check(sink.close(&gpu.found));
  };
}

struct Generator {
  template <class Keys, class Owners>
  __device__ void operator()(int64_t i, Keys& keys, Owners& owners) const {
    all[i].visit_keys([&](uint64_t key) {
      keys.emit(key);
      owners.emit(i);
    });
  }
  Splats all;
};

inline Work by_emit(Case& gpu) {
  return [&gpu] {
    check(emit<UpTo<uint64_t, kTiles>, UpTo<uint32_t, kTiles>>(gpu.all.length, Generator{gpu.all},
                                                               {gpu.keys.buffer, gpu.owners.buffer},
                                                               {.count = &gpu.found}));
  };
}

inline Work by_run_time_kernel(Case& gpu) {
  const Splats& all = gpu.all;
  const Kernel kernel(gpu, kRunTimeBody, kRunTimeDefinitions);
  kernel.counts(kRunTimeCount);
  kernel.reads("centres", gpu.context().full_buffer(all.centres, GPUEMIT_FLOAT32, all.length, 2));
  kernel.reads("radii", gpu.context().full_buffer(all.radii, GPUEMIT_FLOAT32, all.length, 2));
  kernel.reads("depths", gpu.context().full_items(all.depths, kWordBytes, all.length));
  kernel.emits("keys", gpu.keys.buffer, 1);
  kernel.emits("owners", gpu.owners.buffer, 1);
  return kernel.run(all.length, &gpu.found);
}

inline void expand_splats(Case& gpu) {
  check(expand<uint64_t, uint32_t>(
      gpu.all.length,
      [all = gpu.all] __device__(int64_t i) {
        const Box box = all[i];
        return Rows{box.count(), box};
      },
      [] __device__(int64_t i, int64_t k, const Box& box) {
        return Row{box.key(k), i};
      },
      {gpu.keys.buffer, gpu.owners.buffer}, {.count = &gpu.found}));
}

inline Work by_count_and_emit(Case& gpu) {
  return [&gpu] {
    check(count_and_emit<uint64_t, uint32_t>(gpu.all.length, Generator{gpu.all},
                                             {gpu.keys.buffer, gpu.owners.buffer},
                                             {.count = &gpu.found}));
  };
}

inline void run(Harness& harness) {
  for (const auto& [name, length] : {std::pair{"splats/3M", 3'000'000}, {"splats/100k", 100'000}}) {
    run_ways<Case>(harness, name, std::max(length >> harness.options().shrink, 100),
                   {{"expand", [](Case& gpu) -> Work { return [&gpu] { expand_splats(gpu); }; }},
                    {"run-time", by_run_time_kernel},
                    {"count-and-emit", by_count_and_emit},
                    {"emit", by_emit},
                    {"ordered-sink", [](Case& gpu) { return by_sink(gpu, ordered_kernel); }},
                    {"tiled-sink", [](Case& gpu) { return by_sink(gpu, tiled_kernel, 512); }}});
  }
}

}  // namespace gpuemit::bench::splats
