// Compiled programs hold these layouts, so they stay as they are for as long as version 1 is
// served.
#include <cstddef>
#include <gpuemit/emit.cuh>

using namespace gpuemit::detail;

#define PIN(Type, size, member, offset) \
  static_assert(sizeof(Type) == (size) && offsetof(Type, member) == (offset))

static_assert(kLayoutVersion == 1 && kMostTotals == 16 && kFlawBits == 16);
static_assert(TileChain::kCountBits == 50);
PIN(BufferState, 24, fault, 16);
PIN(Snapshot, 24, fault, 16);
PIN(Account, 40, heeded, 36);
PIN(ChainControl, 384, inverted_flaw, 136);
PIN(ChainMemory, 24, capacity, 16);
PIN(DeviceView, 48, overflow, 40);
PIN(GeneratorKernel, 32, closure, 24);
PIN(OutputRequest, 40, flags, 36);
PIN(GeneratorRequest, 72, count, 64);
PIN(OffsetsTarget, 48, bytes, 40);
PIN(OutputTarget, 72, offsets, 24);
PIN(GeneratorFrame, 1952, outputs, 800);
