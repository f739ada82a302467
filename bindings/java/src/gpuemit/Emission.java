package gpuemit;

import static gpuemit.Calls.produce;

/** Any number of outputs for each item. Counts are of any integer type; calls return their sum. */
public final class Emission {
  private Emission() {}

  /** Turns n counts into n + 1 offsets: 0, then each running sum. */
  public static long offsets(Buffer counts, Buffer offsets, Option... options) {
    return offsets(counts, 0, offsets, options);
  }

  /** Turns n counts into n + 1 offsets that start at {@code base}. */
  public static long offsets(Buffer counts, long base, Buffer offsets, Option... options) {
    return produce(options, count -> Native.gpuemit_offsets(counts, base, offsets, count), offsets);
  }

  /** Writes each item as many times as its count says. */
  public static long repeat(Buffer input, Buffer counts, Buffer output, Option... options) {
    return produce(options,
        (flags, count) -> Native.gpuemit_repeat(input, counts, output, flags, count), output);
  }

  /** Gives each output's item, and its rank among that item's outputs. Either may be null. */
  public static long expand(Buffer counts, Buffer owners, Buffer ranks, Option... options) {
    return expand(counts, 0, owners, ranks, options);
  }

  /** Expands, with items and ranks that count from {@code base}. */
  public static long expand(
      Buffer counts, long base, Buffer owners, Buffer ranks, Option... options) {
    return produce(options,
        (flags, count)
            -> Native.gpuemit_expand(counts, base, owners, ranks, flags, count),
        owners, ranks);
  }

  /** Packs the first {@code counts[i]} slots of each item i. */
  public static long packSlots(Buffer slots, Buffer counts, long slotsPerItem, Layout layout,
      Buffer output, Option... options) {
    Calls.Producer call = (flags, count)
        -> Native.gpuemit_pack_slots(slots, counts, slotsPerItem, layout, output, flags, count);
    return produce(options, call, output);
  }

  /**
   * Joins the ranges from {@code starts[i]} up to, but not including, {@code ends[i]}. With null
   * {@code ends}, {@code starts} has n + 1 offsets for n ranges. Unless it is null, {@code offsets}
   * gets the n + 1 offsets of the ranges in the output.
   */
  public static long gatherRanges(
      Buffer input, Buffer starts, Buffer ends, Buffer output, Buffer offsets, Option... options) {
    return gatherRanges(input, starts, ends, 0, output, offsets, options);
  }

  /** Joins ranges, with starts, ends and offsets that count from {@code base}. */
  public static long gatherRanges(Buffer input, Buffer starts, Buffer ends, long base,
      Buffer output, Buffer offsets, Option... options) {
    Calls.Producer call = (flags, count)
        -> Native.gpuemit_gather_ranges(input, starts, ends, base, output, offsets, flags, count);
    return produce(options, call, output, offsets);
  }
}
