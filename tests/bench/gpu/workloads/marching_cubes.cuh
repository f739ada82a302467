// Marching cubes on a gyroid, in which 3% of the voxels make from one to five triangles.
#pragma once

#include "gpu/workloads/ways.cuh"

namespace gpuemit::bench::marching_cubes {

constexpr int kMostTriangles = 5;

struct Triangle {
  float3 vertices[3];
};

// For a set of corners that are inside. A corner's bits are its x, y and z. Each vertex lies on an
// edge, which is an inside corner plus eight times an outside one.
struct Cut {
  uint8_t triangles;
  uint8_t edges[3 * kMostTriangles];
};

// On each face, the surface runs from an edge that leads into the inside to the next that leads
// out.
inline std::map<int, int> edges_in_turn(int inside) {
  std::map<int, int> next;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const int side = face % 2;
    const int u = 1 << (axis + 2 - side) % 3;
    const int v = 1 << (axis + 1 + side) % 3;
    const auto corner = [&](int k) { return side << axis | std::array{0, u, u | v, v}[k % 4]; };
    const auto is_inside = [&](int k) { return (inside >> corner(k) & 1) != 0; };
    for (int k = 0; k < 4; ++k) {
      if (is_inside(k) || !is_inside(k + 1)) continue;
      int last = k + 1;
      while (is_inside(last + 1)) ++last;
      next[corner(k + 1) + 8 * corner(k)] = corner(last) + 8 * corner(last + 1);
    }
  }
  return next;
}

// Each loop of edges becomes a fan of triangles.
inline Cut cut_of(int inside) {
  Cut cut{};
  for (std::map<int, int> next = edges_in_turn(inside); !next.empty();) {
    std::vector<int> loop{next.begin()->first};
    while (const auto step = next.extract(loop.back())) loop.push_back(step.mapped());
    for (size_t k = 1; k + 2 < loop.size(); ++k) {
      if (cut.triangles == kMostTriangles) throw std::logic_error("a voxel has too many triangles");
      std::ranges::copy(std::array{loop[0], loop[k], loop[k + 1]}, cut.edges + 3 * cut.triangles++);
    }
  }
  return cut;
}

// There is a voxel for each sample, and those of the last layers are empty.
struct Volume {
  __host__ __device__ uint32_t voxels() const { return 1U << 3 * bits; }
  __device__ uint32_t last() const { return (1U << bits) - 1; }
  __device__ uint3 place(uint32_t voxel) const {
    return {voxel & last(), voxel >> bits & last(), voxel >> 2 * bits};
  }
  __device__ uint32_t at(uint32_t voxel, int corner) const {
    return voxel + (corner & 1) + ((corner >> 1 & 1) << bits) + ((corner >> 2) << 2 * bits);
  }

  __device__ const Cut* cut(uint32_t voxel) const {
    const uint3 p = place(voxel);
    uint32_t inside = 0;
    if (p.x < last() && p.y < last() && p.z < last()) {
#pragma unroll
      for (int corner = 0; corner < 8; ++corner)
        inside |= uint32_t{__ldg(samples + at(voxel, corner)) < 0} << corner;
    }
    return cuts + inside;
  }

  __device__ float3 vertex(uint32_t voxel, int edge) const {
    const int from = edge % 8;
    const int to = edge / 8;
    const float inner = __ldg(samples + at(voxel, from));
    const float part = __fdividef(inner, inner - __ldg(samples + at(voxel, to)));
    const auto along = [&](uint32_t whole, int axis) {
      return fmaf(part, (to >> axis & 1) - (from >> axis & 1), whole + (from >> axis & 1));
    };
    const uint3 p = place(voxel);
    return {along(p.x, 0), along(p.y, 1), along(p.z, 2)};
  }

  template <class Visit>
  __device__ void visit_triangles(uint32_t voxel, Visit visit) const {
    const Cut* own = cut(voxel);
    for (int k = 0, count = own->triangles; k < count; ++k) {
      const uint8_t* edges = own->edges + 3 * k;
      visit(Triangle{{vertex(voxel, edges[0]), vertex(voxel, edges[1]), vertex(voxel, edges[2])}});
    }
  }

  int bits;  // Of a side.
  float* samples;
  Cut* cuts;
};

inline void generate(Volume volume, cudaStream_t stream) {
  for_each(volume.voxels(), stream, [=] __device__(uint32_t i) {
    const uint3 p = volume.place(i);
    const float3 angle{0.041F * p.x, 0.041F * p.y, 0.041F * p.z};
    volume.samples[i] = __sinf(angle.x) * __cosf(angle.y) + __sinf(angle.y) * __cosf(angle.z) +
                        __sinf(angle.z) * __cosf(angle.x);
  });
}

// A bit for each sample that is inside.
inline void mark_inside(Volume volume, uint8_t* inside, cudaStream_t stream) {
  for_each(volume.voxels() / 8, stream, [=] __device__(uint32_t i) {
    const auto four = [&](uint32_t k) {
      const float4 v = reinterpret_cast<const float4*>(volume.samples)[k];
      return (v.x < 0) | (v.y < 0) << 1 | (v.z < 0) << 2 | (v.w < 0) << 3;
    };
    inside[i] = four(2 * i) | four(2 * i + 1) << 4;
  });
}

// A bit for each voxel whose corners differ, 32 at a time.
inline void mark_active(Volume volume, const uint32_t* inside, uint32_t* active,
                        cudaStream_t stream) {
  for_each(volume.voxels() / 32, stream, [=] __device__(uint32_t word) {
    const uint3 p = volume.place(32 * word);
    uint32_t any = 0;
    uint32_t all = ~0U;
    const bool ends_row = p.x + 31 == volume.last();
    for (int corner = 0; corner < 8 && p.y < volume.last() && p.z < volume.last(); corner += 2) {
      const uint32_t* row = inside + volume.at(32 * word, corner) / 32;
      const uint32_t next = __funnelshift_r(row[0], ends_row ? 0 : row[1], 1);
      any |= row[0] | next;
      all &= row[0] & next;
    }
    active[word] = any & ~all & ~0U >> ends_row;
  });
}

// The usual algorithm's arrays, each with an entry for every voxel and one more.
struct Classified {
  uint32_t* counts;
  uint32_t* offsets;
  uint32_t* flags;
  uint32_t* ranks;
};

inline void classify(Volume volume, Classified all, cudaStream_t stream) {
  for_each(volume.voxels(), stream, [=] __device__(uint32_t i) {
    const uint32_t count = volume.cut(i)->triangles;
    all.counts[i] = count;
    all.flags[i] = count != 0;
  });
}

inline void write_by_voxels(Volume volume, Classified all, uint32_t active, uint32_t* list,
                            Triangle* triangles, cudaStream_t stream) {
  for_each(volume.voxels(), stream, [=] __device__(uint32_t i) {
    if (all.flags[i] != 0) list[all.ranks[i]] = i;
  });
  for_each(active, stream, [=] __device__(uint32_t i) {
    Triangle* next = triangles + all.offsets[list[i]];
    volume.visit_triangles(list[i], [&](const Triangle& triangle) { *next++ = triangle; });
  });
}

struct VertexJob {
  __device__ uint32_t count(uint32_t i) const { return 3 * volume.cut(list[i])->triangles; }
  __device__ uint2 state(uint32_t i) const {
    return {list[i], static_cast<uint32_t>(volume.cut(list[i]) - volume.cuts)};
  }
  __device__ void make(uint2 voxel, uint32_t k, uint32_t row) const {
    vertices[row] = volume.vertex(voxel.x, volume.cuts[voxel.y].edges[k]);
  }
  Volume volume;
  const uint32_t* list;
  float3* vertices;
};

struct Case : GpuCase {
  Case(const Options& options, int bits)
      : GpuCase(options), volume{bits, room_for<float>(1 << 3 * bits), room_for<Cut>(256)} {
    std::vector<Cut> cuts;
    for (int inside = 0; inside < 256; ++inside) cuts.push_back(cut_of(inside));
    check(cudaMemcpyAsync(volume.cuts, cuts.data(), sizeof(Cut) * 256, cudaMemcpyHostToDevice,
                          stream()));
    generate(volume, stream());
    wait();
  }

  void compare(Measurement& result) {
    const auto entries = [&] { return room_for(voxels + 1); };
    const Classified all{entries(), entries(), entries(), entries()};
    auto* expected = room_for<Triangle>(room);
    const Work usual = [&, scanner = Scanner(*this, voxels + 1)] {
      classify(volume, all, stream());
      scanner.scan(all.flags, all.ranks, voxels + 1);
      scanner.scan(all.counts, all.offsets, voxels + 1);
      write_by_voxels(volume, all, await(all.ranks + voxels), list.words(), expected, stream());
      result.produced = await(all.offsets + voxels);
    };
    int32_t* listed = peer_count();
    const Work by_hand =
        [&, packer = Packer(*this, {Test::kBits, 0, 0, 0, {active.data}}, voxels, listed),
         expander = Expander<1>(*this, room, room)] {
          mark_inside(volume, inside.as<uint8_t>(), stream());
          mark_active(volume, inside.words(), active.words(), stream());
          packer.list(list.integers());
          wait();
          result.produced =
              await(expander.run(VertexJob{volume, list.words(), expected->vertices}, *listed)) / 3;
        };
    run_peers(result, {{"usual", usual}, {"by hand", by_hand}},
              clearing(expected, sizeof(Triangle) * room), [&] {
                return found > 0 && found == result.produced &&
                       holds(triangles, expected, sizeof(Triangle), found);
              });
    result.limit_micros = limit_micros(sizeof(float) * voxels + sizeof(Triangle) * found);
  }

  Volume volume;
  int64_t voxels = volume.voxels();
  int64_t room = voxels / 8;
  Array triangles = array(sizeof(Triangle), room);
  Array list = array(kWordBytes, room);
  Array inside = typed_array(GPUEMIT_BIT, voxels);
  Array active = typed_array(GPUEMIT_BIT, voxels);
  int64_t found = -1;  // By gpuemit.
};

struct Triangulate {
  template <class Out>
  __device__ void operator()(int64_t i, Out& out) const {
    volume.visit_triangles(list == nullptr ? i : list[i],
                           [&](const Triangle& each) { out.emit(each); });
  }
  Volume volume;
  const uint32_t* list;
};

struct ListActive {
  template <class Out>
  __device__ void operator()(int64_t i, Out& out) const {
    if (volume.cut(i)->triangles != 0) out.emit(i);
  }
  Volume volume;
};

inline Work by_emit(Case& gpu) {
  return [&gpu] {
    check(emit<Triangle, kMostTriangles>(gpu.voxels, Triangulate{gpu.volume, nullptr},
                                         gpu.triangles.buffer, {.count = &gpu.found}));
  };
}

inline void expand_voxels(Case& gpu) {
  check(expand<Triangle>(
      gpu.voxels,
      [volume = gpu.volume] __device__(int64_t i) {
        const Cut* cut = volume.cut(i);
        return Rows{cut->triangles, static_cast<uint32_t>(cut - volume.cuts)};
      },
      [volume = gpu.volume] __device__(int64_t i, int64_t k, uint32_t cut) {
        const uint8_t* edges = volume.cuts[cut].edges + 3 * k;
        return Triangle{
            {volume.vertex(i, edges[0]), volume.vertex(i, edges[1]), volume.vertex(i, edges[2])}};
      },
      gpu.triangles.buffer, {.count = &gpu.found}));
}

inline void triangulate_list(Case& gpu) {
  check(emit_over<Triangle, kMostTriangles>(gpu.list.buffer,
                                            Triangulate{gpu.volume, gpu.list.words()},
                                            gpu.triangles.buffer, {.count = &gpu.found}));
}

inline Work in_two_stages(Case& gpu) {
  return [&gpu] {
    check(emit<uint32_t, 1>(gpu.voxels, ListActive{gpu.volume}, gpu.list.buffer));
    triangulate_list(gpu);
  };
}

// The algorithm by hand, with gpuemit's calls where there are any.
inline Work through_bits(Case& gpu) {
  gpuemit_buffer samples =
      gpu.context().full_buffer(gpu.volume.samples, GPUEMIT_FLOAT32, gpu.voxels);
  return
      [&gpu, is_inside = compared(samples, GPUEMIT_LT, 0), is_active = nonzero(gpu.active.buffer)] {
        check(gpuemit_mask(is_inside, gpu.inside.buffer));
        mark_active(gpu.volume, gpu.inside.words(), gpu.active.words(), gpu.stream());
        check(gpuemit_indices(is_active, 0, gpu.list.buffer, 0, nullptr));
        triangulate_list(gpu);
      };
}

inline void run(Harness& harness) {
  run_ways<Case>(harness, "marching-cubes/512^3", std::max(9 - harness.options().shrink / 3, 7),
                 {{"expand", [](Case& gpu) -> Work { return [&gpu] { expand_voxels(gpu); }; }},
                  {"emit", by_emit},
                  {"two-stages", in_two_stages},
                  {"through-bits", through_bits}});
}

}  // namespace gpuemit::bench::marching_cubes
