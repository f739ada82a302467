package gpuemit;

import static gpuemit.Calls.check;

/**
 * Writes to the places that a condition keeps. A call that leaves the other places as they are
 * needs an output as long as the condition.
 */
public final class ConditionalWrites {
  private ConditionalWrites() {}

  /** Replaces the output, of any type, with 1 for each kept item and 0 for the others. */
  public static void mask(Condition where, Buffer output) {
    check(Native.gpuemit_mask(where, output), output);
  }

  /** Writes a number to every kept place. */
  public static void fillWhere(Condition where, Number item, Buffer output) {
    fill(where, output.shape.encode(item), null, output);
  }

  /** Writes an item of several scalars to every kept place. */
  public static void fillWhere(Condition where, java.nio.Buffer item, Buffer output) {
    fill(where, output.shape.encode(item), null, output);
  }

  /** Replaces the output with one number at the kept places, and another at the rest. */
  public static void fillWhere(Condition where, Number item, Number otherwise, Buffer output) {
    fill(where, output.shape.encode(item), output.shape.encode(otherwise), output);
  }

  /** Replaces the output with one item at the kept places, and another at the rest. */
  public static void fillWhere(
      Condition where, java.nio.Buffer item, java.nio.Buffer otherwise, Buffer output) {
    fill(where, output.shape.encode(item), output.shape.encode(otherwise), output);
  }

  /** Copies each kept item to the same place in the output. */
  public static void copyWhere(Buffer input, Condition where, Buffer output) {
    check(Native.gpuemit_copy_where(input, where, output));
  }

  /**
   * Replaces the output with the items of {@code kept} at the kept places, and those of {@code
   * otherwise} at the rest. The output may be either.
   */
  public static void merge(Buffer kept, Buffer otherwise, Condition where, Buffer output) {
    check(Native.gpuemit_merge(kept, otherwise, where, output), output);
  }

  /** Undoes a compaction: the k-th kept place gets {@code input[k]}. */
  public static void unpack(Buffer input, Condition where, Buffer output) {
    check(Native.gpuemit_unpack(input, where, output));
  }

  private static void fill(Condition where, byte[] item, byte[] otherwise, Buffer output) {
    check(Native.gpuemit_fill_where(where, item, otherwise, item.length, output), output);
  }
}
