// Users' binaries inline these layouts and values. To change a number here, raise kLayoutVersion.
#include <cstddef>
#include <gpuemit/detail/abi/generator_params.hpp>
#include <gpuemit/detail/abi/requests.hpp>
#include <gpuemit/detail/abi/sink_params.hpp>

namespace gpuemit::detail {

#define PIN_SIZE(Type, bytes) static_assert(sizeof(Type) == (bytes))
// NOLINTBEGIN(bugprone-sizeof-expression): some fields are pointers.
#define PIN_FIELD(Type, field, offset, bytes) \
  static_assert(offsetof(Type, field) == (offset) && sizeof(Type::field) == (bytes))
// NOLINTEND(bugprone-sizeof-expression)
#define PIN_VALUE(name, value) static_assert(static_cast<int64_t>(name) == (value))

PIN_VALUE(kLayoutVersion, 2);
PIN_VALUE(kMaxItems, 0x1'0000'0000'0000);
PIN_VALUE(kMaxTotals, 16);
PIN_VALUE(kLengthOnDevice, -1);
PIN_VALUE(kFaultCodeBits, 16);
PIN_VALUE(code_of(Argument::kOffsets, Cause::kNegative), 0x0164);
PIN_VALUE(kMaxDeviceColumns, 16);
PIN_VALUE(kCountBits, 50);
PIN_VALUE(kLastTag, 0x3fff);

PIN_VALUE(Argument::kBuffer, 0);
PIN_VALUE(Argument::kCondition, 1);
PIN_VALUE(Argument::kInput, 2);
PIN_VALUE(Argument::kInputs, 3);
PIN_VALUE(Argument::kOutput, 4);
PIN_VALUE(Argument::kOutputs, 5);
PIN_VALUE(Argument::kKept, 6);
PIN_VALUE(Argument::kRejected, 7);
PIN_VALUE(Argument::kSource, 8);
PIN_VALUE(Argument::kDestination, 9);
PIN_VALUE(Argument::kCounts, 10);
PIN_VALUE(Argument::kOffsets, 11);
PIN_VALUE(Argument::kOwners, 12);
PIN_VALUE(Argument::kRanks, 13);
PIN_VALUE(Argument::kSlots, 14);
PIN_VALUE(Argument::kStarts, 15);
PIN_VALUE(Argument::kEnds, 16);
PIN_VALUE(Argument::kIndices, 17);
PIN_VALUE(Argument::kKernel, 18);
PIN_VALUE(Argument::kKeys, 19);
PIN_VALUE(Argument::kOrder, 20);
PIN_VALUE(Argument::kNewOffsets, 21);
PIN_VALUE(Argument::kBuffers, 22);
PIN_VALUE(Argument::kOtherwise, 23);

PIN_VALUE(Cause::kOverflow, 1);
PIN_VALUE(Cause::kUnequalLengths, 2);
PIN_VALUE(Cause::kDoesNotFitType, 3);
PIN_VALUE(Cause::kNegative, 4);
PIN_VALUE(Cause::kTooFewItems, 5);
PIN_VALUE(Cause::kOutOfRange, 6);
PIN_VALUE(Cause::kSumTooLarge, 7);
PIN_VALUE(Cause::kPastMaxPerItem, 8);
PIN_VALUE(Cause::kOutOfBounds, 9);
PIN_VALUE(Cause::kPartOfARow, 10);
PIN_VALUE(Cause::kWrongNumberOfSlots, 11);
PIN_VALUE(Cause::kNotAsReserved, 12);
PIN_VALUE(Cause::kNotAsCounted, 13);
PIN_VALUE(Cause::kWrongLaunch, 14);
PIN_VALUE(Cause::kWaitedTooLong, 15);
PIN_VALUE(Cause::kNotSegments, 16);
PIN_VALUE(Cause::kNotOneMore, 17);
PIN_VALUE(Cause::kPartOfAPlane, 18);
PIN_VALUE(Cause::kMoved, 19);
PIN_VALUE(Cause::kNotFlushed, 20);
PIN_VALUE(Cause::kRunsDiffer, 21);

PIN_VALUE(ItemKind::kRecord, 0);
PIN_VALUE(ItemKind::kInteger, 1);
PIN_VALUE(ItemKind::kReal, 2);
PIN_VALUE(ItemKind::kFloat16, 3);
PIN_VALUE(ItemKind::kBFloat16, 4);

PIN_VALUE(Role::kRead, 0);
PIN_VALUE(Role::kReplace, 1);
PIN_VALUE(Role::kAppend, 2);
PIN_VALUE(Role::kInPlace, 3);
PIN_VALUE(Role::kUpdate, 4);

PIN_VALUE(Order::kAny, 0);
PIN_VALUE(Order::kInput, 1);
PIN_VALUE(Order::kInPlace, 2);

PIN_SIZE(BufferState, 32);
PIN_FIELD(BufferState, counter, 0, 8);
PIN_FIELD(BufferState, required, 8, 8);
PIN_FIELD(BufferState, fault, 16, 8);
PIN_FIELD(BufferState, unflushed, 24, 4);
PIN_FIELD(BufferState, generation, 28, 4);

PIN_SIZE(BufferStatus, 24);
PIN_FIELD(BufferStatus, length, 0, 8);
PIN_FIELD(BufferStatus, required, 8, 8);
PIN_FIELD(BufferStatus, fault, 16, 8);

PIN_SIZE(BufferArg, 40);
PIN_FIELD(BufferArg, state, 0, 8);
PIN_FIELD(BufferArg, capacity, 8, 8);
PIN_FIELD(BufferArg, max_length, 16, 8);
PIN_FIELD(BufferArg, known_length, 24, 8);
PIN_FIELD(BufferArg, role, 32, 1);
PIN_FIELD(BufferArg, argument, 33, 1);
PIN_FIELD(BufferArg, total, 34, 1);
PIN_FIELD(BufferArg, same_length, 35, 1);
PIN_FIELD(BufferArg, stops_on_fault, 36, 1);
PIN_FIELD(BufferArg, generation, 38, 2);

PIN_SIZE(ScanControl, 384);
PIN_FIELD(ScanControl, tickets, 0, 4);
PIN_FIELD(ScanControl, claims, 8, 8);
PIN_FIELD(ScanControl, finished, 128, 4);
PIN_FIELD(ScanControl, epoch, 132, 4);
PIN_FIELD(ScanControl, inverted_code, 136, 4);
PIN_FIELD(ScanControl, placed, 140, 4);
PIN_FIELD(ScanControl, summed_groups, 144, 4);
PIN_FIELD(ScanControl, sums_seen, 152, 8);
PIN_FIELD(ScanControl, totals, 256, 128);

PIN_SIZE(ScanMemory, 24);
PIN_FIELD(ScanMemory, control, 0, 8);
PIN_FIELD(ScanMemory, words, 8, 8);
PIN_FIELD(ScanMemory, capacity, 16, 8);

PIN_SIZE(ItemType, 12);
PIN_FIELD(ItemType, bytes, 0, 4);
PIN_FIELD(ItemType, alignment, 4, 4);
PIN_FIELD(ItemType, kind, 8, 1);

PIN_SIZE(DeviceColumn, 24);
PIN_FIELD(DeviceColumn, data, 0, 8);
PIN_FIELD(DeviceColumn, state, 8, 8);
PIN_FIELD(DeviceColumn, generation, 16, 4);

PIN_SIZE(ViewRequest, 64);
PIN_FIELD(ViewRequest, buffers, 0, 8);
PIN_FIELD(ViewRequest, types, 8, 8);
PIN_FIELD(ViewRequest, column_count, 16, 4);
PIN_FIELD(ViewRequest, continues, 20, 1);
PIN_FIELD(ViewRequest, min_capacity, 24, 8);
PIN_FIELD(ViewRequest, columns, 32, 8);
PIN_FIELD(ViewRequest, capacity, 40, 8);
PIN_FIELD(ViewRequest, smallest, 48, 4);
PIN_FIELD(ViewRequest, call_id, 56, 8);

PIN_VALUE(Schedule::kTiles, 0);
PIN_VALUE(Schedule::kItemClaims, 1);
PIN_VALUE(Schedule::kResultClaims, 2);
PIN_VALUE(Schedule::kResultSlices, 3);

PIN_VALUE(DeviceCall::kEmit, 0);
PIN_VALUE(DeviceCall::kCountAndEmit, 1);
PIN_VALUE(DeviceCall::kExpand, 2);
PIN_VALUE(DeviceCall::kExpandAndFilter, 3);

PIN_SIZE(GeneratorKernel, 32);
PIN_FIELD(GeneratorKernel, schedule, 0, 1);
PIN_FIELD(GeneratorKernel, threads, 4, 4);
PIN_FIELD(GeneratorKernel, tile_items, 8, 4);
PIN_FIELD(GeneratorKernel, region_bytes, 12, 4);
PIN_FIELD(GeneratorKernel, launch, 16, 8);
PIN_FIELD(GeneratorKernel, closure, 24, 8);

PIN_SIZE(OutputRequest, 48);
PIN_FIELD(OutputRequest, buffer, 0, 8);
PIN_FIELD(OutputRequest, offsets, 8, 8);
PIN_FIELD(OutputRequest, base, 16, 8);
PIN_FIELD(OutputRequest, most_per_item, 24, 8);
PIN_FIELD(OutputRequest, type, 32, 12);
PIN_FIELD(OutputRequest, flags, 44, 4);

PIN_SIZE(GeneratorRequest, 80);
PIN_FIELD(GeneratorRequest, kernel, 0, 32);
PIN_FIELD(GeneratorRequest, length_of, 32, 8);
PIN_FIELD(GeneratorRequest, items, 40, 8);
PIN_FIELD(GeneratorRequest, outputs, 48, 8);
PIN_FIELD(GeneratorRequest, output_count, 56, 4);
PIN_FIELD(GeneratorRequest, flags, 60, 4);
PIN_FIELD(GeneratorRequest, count, 64, 8);
PIN_FIELD(GeneratorRequest, call, 72, 1);

PIN_SIZE(BufferArgList, 736);
PIN_FIELD(BufferArgList, spilled, 0, 8);
PIN_FIELD(BufferArgList, length, 8, 4);
PIN_FIELD(BufferArgList, items, 16, 720);

PIN_SIZE(OffsetsTarget, 48);
PIN_FIELD(OffsetsTarget, data, 0, 8);
PIN_FIELD(OffsetsTarget, capacity, 8, 8);
PIN_FIELD(OffsetsTarget, base, 16, 8);
PIN_FIELD(OffsetsTarget, least, 24, 8);
PIN_FIELD(OffsetsTarget, most, 32, 8);
PIN_FIELD(OffsetsTarget, bytes, 40, 4);

PIN_SIZE(OutputTarget, 72);
PIN_FIELD(OutputTarget, data, 0, 8);
PIN_FIELD(OutputTarget, capacity, 8, 8);
PIN_FIELD(OutputTarget, arg, 16, 4);
PIN_FIELD(OutputTarget, offsets, 24, 48);

PIN_SIZE(SpillMemory, 24);
PIN_FIELD(SpillMemory, regions, 0, 8);
PIN_FIELD(SpillMemory, locks, 8, 8);
PIN_FIELD(SpillMemory, count, 16, 4);

PIN_SIZE(WorkPiece, 24);
PIN_FIELD(WorkPiece, first, 0, 8);
PIN_FIELD(WorkPiece, count, 8, 8);
PIN_FIELD(WorkPiece, whole, 16, 8);
PIN_VALUE(WorkPiece::kAll, -1);
PIN_VALUE(WorkPiece::kUnknown, -2);

PIN_VALUE(kMaxTileGroups, 1024);
PIN_VALUE(kClaimThreads, 128);
PIN_VALUE(kLapClaims, 0x10000);
PIN_VALUE(kFirstClaimWord, 16);

PIN_SIZE(GeneratorParams, 2016);
PIN_FIELD(GeneratorParams, args, 0, 736);
PIN_FIELD(GeneratorParams, call_id, 736, 8);
PIN_FIELD(GeneratorParams, report, 744, 8);
PIN_FIELD(GeneratorParams, scan, 752, 24);
PIN_FIELD(GeneratorParams, spill, 776, 24);
PIN_FIELD(GeneratorParams, sums, 800, 8);
PIN_FIELD(GeneratorParams, piece, 808, 24);
PIN_FIELD(GeneratorParams, first, 832, 8);
PIN_FIELD(GeneratorParams, items, 840, 8);
PIN_FIELD(GeneratorParams, lap_words, 848, 4);
PIN_FIELD(GeneratorParams, order, 852, 1);
PIN_FIELD(GeneratorParams, are_columns, 853, 1);
PIN_FIELD(GeneratorParams, will_grow, 854, 1);
PIN_FIELD(GeneratorParams, outputs, 856, 1152);

PIN_VALUE(SinkOrder::kAny, 0);
PIN_VALUE(SinkOrder::kBlocks, 1);
PIN_VALUE(SinkOrder::kLoop, 2);
PIN_VALUE(SinkOrder::kCounted, 3);
PIN_VALUE(kSinkTag, 1);
PIN_VALUE(kGroupTiles, 32);
PIN_VALUE(kArrivalShift, 56);
PIN_VALUE(kNowhere, 0x3'ffff'ffff'ffff);

PIN_SIZE(TileGroup, 16);
PIN_FIELD(TileGroup, start, 0, 8);
PIN_FIELD(TileGroup, previous_sum, 8, 8);

PIN_SIZE(SinkState, 512);
PIN_FIELD(SinkState, control, 0, 384);
PIN_FIELD(SinkState, threads, 384, 8);
PIN_FIELD(SinkState, start, 392, 8);
PIN_FIELD(SinkState, fault, 400, 8);

PIN_SIZE(SinkView, 96);
PIN_FIELD(SinkView, scan, 0, 24);
PIN_FIELD(SinkView, groups, 24, 8);
PIN_FIELD(SinkView, capacity, 32, 8);
PIN_FIELD(SinkView, offsets, 40, 48);
PIN_FIELD(SinkView, block_threads, 88, 4);
PIN_FIELD(SinkView, max_wait_ms, 92, 4);

PIN_SIZE(SinkColumn, 32);
PIN_FIELD(SinkColumn, buffer, 0, 8);
PIN_FIELD(SinkColumn, type, 8, 12);
PIN_FIELD(SinkColumn, data, 24, 8);

PIN_SIZE(SinkRequest, 80);
PIN_FIELD(SinkRequest, columns, 0, 8);
PIN_FIELD(SinkRequest, column_count, 8, 4);
PIN_FIELD(SinkRequest, flags, 12, 4);
PIN_FIELD(SinkRequest, length_of, 16, 8);
PIN_FIELD(SinkRequest, threads, 24, 8);
PIN_FIELD(SinkRequest, offsets, 32, 8);
PIN_FIELD(SinkRequest, base, 40, 8);
PIN_FIELD(SinkRequest, block_threads, 48, 4);
PIN_FIELD(SinkRequest, max_wait_ms, 52, 4);
PIN_FIELD(SinkRequest, order, 56, 1);
PIN_FIELD(SinkRequest, view, 64, 8);
PIN_FIELD(SinkRequest, total, 72, 8);

}  // namespace gpuemit::detail
