// The start of every kernel for the CPU.
#pragma once

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "jit/prelude/arguments.hpp"

#define GPUEMIT_DEVICE
#define GPUEMIT_INLINE __attribute__((always_inline)) inline

inline int __popc(uint32_t bits) { return __builtin_popcount(bits); }
inline int __popcll(uint64_t bits) { return __builtin_popcountll(bits); }

namespace gpuemit::jit {

// How a tile's run is going.
struct Progress {
  void record(detail::FaultCode found) { code = detail::earlier(code, found); }

  jmp_buf after_fault;
  detail::FaultCode code;
  int64_t next_item;
};

// A failed check ends its item. So the body's code has no way back from one, which would keep the
// compiler from holding anything in registers across it.
[[noreturn, gnu::cold, gnu::noinline]] inline void end_item(Progress* progress,
                                                            detail::FaultCode code, int64_t item) {
  progress->record(code);
  progress->next_item = item + 1;
  _longjmp(progress->after_fault, 1);
}

struct Checker {
  // Each check that is left out leaves its array's position in a section, for shortest_near().
  GPUEMIT_INLINE bool allow(uint64_t index, uint64_t size, detail::FaultCode code, int64_t item,
                            int position) const {
    const uint64_t place = index - item + kMaxReach;
    if (__builtin_constant_p(is_proved) && __builtin_constant_p(place) &&
        __builtin_constant_p(position) && is_proved && position >= 0 && place <= 2 * kMaxReach) {
      asm(".pushsection gpuemit_near, \"a\"\n.byte %c0\n.popsection" : : "i"(position));
    } else if (index >= size) {
      end_item(progress, code, item);
    }
    return true;
  }

  Progress* progress;
  const int64_t* sizes;
  bool is_proved = false;
};

// The linker defines these around the section.
asm(".pushsection gpuemit_near, \"a\"\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const uint8_t __start_gpuemit_near[],
    __stop_gpuemit_near[];

inline int64_t shortest_near(const Input* inputs) {
  int64_t shortest = detail::kMaxItems;
  for (const uint8_t* position = __start_gpuemit_near; position < __stop_gpuemit_near; ++position)
    shortest = detail::lesser(shortest, size_of(inputs[*position]));
  return shortest;
}

constexpr bool kAddsReals = false;

template <class T>
uint64_t bits_of(T value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
T load(T* place) {
  T value;
  __atomic_load(place, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
T compare_exchange(T* place, T expected, T desired) {
  __atomic_compare_exchange(place, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

template <class T>
T fetch_add(T* place, T value) {
  return __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
}

inline void store_bit(uint8_t* bytes, int first_bit, int64_t index, int64_t /*size*/, bool value) {
  const uint64_t bit = index + first_bit;
  uint8_t* byte = bytes + bit / 8;
  if ((load(byte) >> bit % 8 & 1) == value) return;
  if (value) {
    __atomic_fetch_or(byte, 1 << bit % 8, __ATOMIC_RELAXED);
  } else {
    __atomic_fetch_and(byte, ~(1 << bit % 8), __ATOMIC_RELAXED);
  }
}

}  // namespace gpuemit::jit

#include "jit/prelude/bindings.hpp"
#include "jit/prelude/functions.hpp"

namespace gpuemit::jit {

// Works on a copy of its collector, which no store can alias, and so stays in registers.
template <class Shape>
class CpuEmitter {
 public:
  explicit CpuEmitter(Collector* all) : shared_(all[Shape::kIndex]), own_(shared_) {}

  GPUEMIT_INLINE void emit(const typename Shape::Item& item) {
    if (__builtin_expect(own_.count < own_.room, 1) || grow()) {
      static_cast<typename Shape::Item*>(own_.items)[own_.count] = item;
    }
    ++own_.count;
  }

  GPUEMIT_INLINE void begin_item(int64_t rank) {
    if (Shape::kMayHaveOffsets && own_.starts != nullptr) own_.starts[rank] = own_.count;
  }
  GPUEMIT_INLINE void begin_run() { before_ = own_.count; }
  GPUEMIT_INLINE bool is_past_max() const { return Shape::is_past_max(own_.count - before_); }
  GPUEMIT_INLINE void end_tile() const { shared_.count = own_.count; }

 private:
  GPUEMIT_INLINE bool grow() {
    if (own_.count >= own_.wanted) return false;
    shared_.count = own_.count;
    shared_.grow(&shared_);
    // The count stays out of it, so that the compiler can prove that a body keeps its bound.
    own_.items = shared_.items;
    own_.room = shared_.room;
    own_.wanted = shared_.wanted;
    return own_.count < own_.room;
  }

  Collector& shared_;
  Collector own_;
  int64_t before_ = 0;
};

// Goes through the tile from its next item or unit on.
template <class Body, class... Shapes>
[[gnu::noinline]] void run_items(const Input* inputs, Collector* outputs, const CpuTile tile,
                                 Progress& progress) {
  Input own_inputs[Body::kInputs + 1];
  int64_t sizes[Body::kInputs + 1];
  memcpy(own_inputs, inputs, Body::kInputs * sizeof(Input));
#pragma GCC unroll 128
  for (int k = 0; k < Body::kInputs; ++k) sizes[k] = size_of(inputs[k]);
  const Body body{own_inputs, {&progress, sizes}};
  EachOutput<CpuEmitter, Shapes...> emitters{CpuEmitter<Shapes>(outputs)...};
  const auto run = [&](const Body& body, auto... where) __attribute__((always_inline)) {
    (emitters.template of<Shapes>().begin_run(), ...);
    if constexpr (Body::kExpands) {
      body.run(where..., emitters.template of<Shapes>()...);
    } else {
      body(where..., emitters.template of<Shapes>()...);
    }
    if ((emitters.template of<Shapes>().is_past_max() || ...)) progress.record(kPastMax);
  };
  const int64_t end = tile.first + tile.count;
  int64_t next = progress.next_item;
  if constexpr (Body::kExpands) {
    for (; tile.only_counts && next < end; ++next)
      tile.units[next] = body.count_with(next, body.checker);
    for (int64_t item = detail::greater<int64_t>(tile.first_item - 1, 0); next < end; ++item) {
      const int64_t opening = tile.units[item];
      if (next == opening) {
        (emitters.template of<Shapes>().begin_item(item - tile.first_item), ...);
        ++next;
      }
      for (const int64_t last = detail::lesser(end, tile.units[item + 1]); next < last; ++next) {
        run(body, item, next - opening - 1, next);
      }
    }
  } else {
    const auto run_until = [&](const Body& body, int64_t last) __attribute__((always_inline)) {
      for (; next < last; ++next) {
        (emitters.template of<Shapes>().begin_item(next - tile.first), ...);
        run(body, next);
      }
    };
    const int64_t proved_end = detail::lesser(end, shortest_near(inputs) - kMaxReach);
    while (next < end) {
      if (kChecksBounds && next >= kMaxReach) run_until(as_proved(body), proved_end);
      run_until(body, next < kMaxReach ? detail::lesser<int64_t>(end, kMaxReach) : end);
    }
  }
  (emitters.template of<Shapes>().end_tile(), ...);
}

template <class Body, class... Shapes>
detail::FaultCode run_tile(const Input* inputs, Collector* outputs, const CpuTile* tile) {
  Progress own;
  own.code = 0;
  own.next_item = tile->first;
  Progress* volatile progress = &own;
  _setjmp(own.after_fault);
  run_items<Body, Shapes...>(inputs, outputs, *tile, *progress);
  return progress->code;
}

}  // namespace gpuemit::jit

#define GPUEMIT_ENTRY(...)                                                                    \
  extern "C" __attribute__((visibility("default"))) gpuemit::detail::FaultCode gpuemit_entry( \
      const gpuemit::jit::Input* inputs, gpuemit::jit::Collector* outputs,                    \
      const gpuemit::jit::CpuTile* tile) {                                                    \
    return gpuemit::jit::run_tile<__VA_ARGS__>(inputs, outputs, tile);                        \
  }
