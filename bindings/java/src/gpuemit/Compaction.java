package gpuemit;

import static gpuemit.Calls.arrayOf;
import static gpuemit.Calls.check;
import static gpuemit.Calls.outputsFor;
import static gpuemit.Calls.produce;

import java.util.List;
import java.util.function.Function;

/** No output or one for each item. A call returns how many items it kept or added. */
public final class Compaction {
  private Compaction() {}

  /** Copies the items that a condition keeps. The output may be the input. */
  public static long compact(Buffer input, Condition keep, Buffer output, Option... options) {
    return produce(options,
        (flags, count) -> Native.gpuemit_compact(input, keep, output, flags, count), output);
  }

  /** Compacts several columns under one condition. Each output may be its own input. */
  public static long compact(
      List<Buffer> inputs, Condition keep, List<Buffer> outputs, Option... options) {
    Buffer[] from = arrayOf(inputs);
    Buffer[] to = outputsFor(from, outputs);
    return produce(options,
        (flags, count)
            -> Native.gpuemit_compact_columns(from.length, from, keep, to, flags, count),
        to);
  }

  /**
   * Counts the kept items along the middle axis of an array (outer, extent, inner), whose last
   * index varies fastest. {@code counts} gets outer * inner integers. It does not wait.
   */
  public static void countAxis(Condition keep, long inner, long extent, Buffer counts) {
    check(Native.gpuemit_count_axis(keep, inner, extent, counts), counts);
  }

  /** Sends each item to one of two outputs. */
  public static long partition(
      Buffer input, Condition keep, Buffer kept, Buffer rejected, Option... options) {
    return produce(options,
        (flags, count)
            -> Native.gpuemit_partition(input, keep, kept, rejected, flags, count),
        kept, rejected);
  }

  /** Lists the positions of the items that a condition keeps, in a buffer of any integers. */
  public static long indices(Condition keep, Buffer output, Option... options) {
    return indices(keep, 0, output, options);
  }

  /** Lists the kept positions, counting from {@code base}. */
  public static long indices(Condition keep, long base, Buffer output, Option... options) {
    return produce(options,
        (flags, count) -> Native.gpuemit_indices(keep, base, output, flags, count), output);
  }

  /**
   * Lists the kept positions within each row at the start of that row's slots. {@code slots} is as
   * long as the condition, and {@code counts} gets one number for each row.
   */
  public static long indicesByRow(
      Condition keep, long rowLength, Buffer slots, Buffer counts, Option... options) {
    return indicesByRow(keep, rowLength, 0, slots, counts, options);
  }

  /** Lists the kept positions within each row, counting from {@code base}. */
  public static long indicesByRow(
      Condition keep, long rowLength, long base, Buffer slots, Buffer counts, Option... options) {
    Function<long[], Status> call =
        count -> Native.gpuemit_indices_by_row(keep, rowLength, base, slots, counts, count);
    return produce(options, call, counts);
  }

  /** Adds all of a buffer's items after another's or, on overflow, none. */
  public static long append(Buffer input, Buffer output, Option... options) {
    return produce(options, count -> Native.gpuemit_append(input, output, count), output);
  }

  /** Appends several equally long columns. If one output overflows, none grows. */
  public static long append(List<Buffer> inputs, List<Buffer> outputs, Option... options) {
    Buffer[] from = arrayOf(inputs);
    Buffer[] to = outputsFor(from, outputs);
    return produce(
        options, count -> Native.gpuemit_append_columns(from.length, from, to, count), to);
  }
}
