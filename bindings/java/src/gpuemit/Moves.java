package gpuemit;

import static gpuemit.Calls.arrayOf;
import static gpuemit.Calls.check;
import static gpuemit.Calls.outputsFor;
import static gpuemit.Calls.produce;

import java.util.List;

/**
 * Whole arrays, at any alignment. Outputs are replaced unless the call says otherwise.
 *
 * <p>A call that returns nothing need not wait. If its output is too small or an index is out of
 * range, the next call that waits for that output throws.
 */
public final class Moves {
  private Moves() {}

  /** Makes {@code length} copies of a number. */
  public static void fill(Number item, long length, Buffer output) {
    fill(output.shape.encode(item), length, output);
  }

  /** Makes {@code length} copies of an item of several scalars. */
  public static void fill(java.nio.Buffer item, long length, Buffer output) {
    fill(output.shape.encode(item), length, output);
  }

  /** Copies all items. The output may overlap the input in any way. */
  public static void copy(Buffer input, Buffer output) {
    check(Native.gpuemit_copy(input, output), output);
  }

  /** Sets {@code output[i]} to {@code input[i + shift]}, or to zero. It works in place. */
  public static void shift(Buffer input, long shift, Buffer output) {
    check(Native.gpuemit_shift(input, shift, null, 0, output), output);
  }

  /** Shifts, with a number for the places that have no item. */
  public static void shift(Buffer input, long shift, Number boundary, Buffer output) {
    shift(input, shift, output.shape.encode(boundary), output);
  }

  /** Shifts, with an item of several scalars for the places that have none. */
  public static void shift(Buffer input, long shift, java.nio.Buffer boundary, Buffer output) {
    shift(input, shift, output.shape.encode(boundary), output);
  }

  /** Sets {@code output[i]} to {@code input[(i + shift) mod n]}. It works in place. */
  public static void rotate(Buffer input, long shift, Buffer output) {
    check(Native.gpuemit_rotate(input, shift, output), output);
  }

  /**
   * Shifts along the middle axis of an array (outer, extent, inner), whose last index varies
   * fastest. The places that have no item get zero.
   */
  public static void shiftAxis(Buffer input, long inner, long extent, long shift, Buffer output) {
    check(Native.gpuemit_shift_axis(input, inner, extent, shift, null, 0, output), output);
  }

  /** Shifts along an axis, with a number for the places that have no item. */
  public static void shiftAxis(
      Buffer input, long inner, long extent, long shift, Number boundary, Buffer output) {
    shiftAxis(input, inner, extent, shift, output.shape.encode(boundary), output);
  }

  /** Shifts along an axis, with an item of several scalars for the places that have none. */
  public static void shiftAxis(
      Buffer input, long inner, long extent, long shift, java.nio.Buffer boundary, Buffer output) {
    shiftAxis(input, inner, extent, shift, output.shape.encode(boundary), output);
  }

  /** Rotates along the middle axis of an array (outer, extent, inner). */
  public static void rotateAxis(Buffer input, long inner, long extent, long shift, Buffer output) {
    check(Native.gpuemit_rotate_axis(input, inner, extent, shift, output), output);
  }

  /** Sets {@code output[i]} to {@code input[indices[i]]}. */
  public static void gather(Buffer input, Buffer indices, Buffer output) {
    gather(input, indices, 0, output);
  }

  /** Sets {@code output[i]} to {@code input[indices[i] - base]}. */
  public static void gather(Buffer input, Buffer indices, long base, Buffer output) {
    check(Native.gpuemit_gather(input, indices, base, output), output);
  }

  /** Sets {@code output[indices[i]]} to {@code input[i]}. The output keeps its length. */
  public static void scatter(Buffer input, Buffer indices, Buffer output) {
    scatter(input, indices, 0, output);
  }

  /** Sets {@code output[indices[i] - base]} to {@code input[i]}. The output keeps its length. */
  public static void scatter(Buffer input, Buffer indices, long base, Buffer output) {
    check(Native.gpuemit_scatter(input, indices, base, output));
  }

  /** Gathers several equally long columns, and returns how many indices there are. */
  public static long gather(
      List<Buffer> inputs, Buffer indices, List<Buffer> outputs, Option... options) {
    return gather(inputs, indices, 0, outputs, options);
  }

  /** Gathers columns by indices that count from {@code base}. */
  public static long gather(
      List<Buffer> inputs, Buffer indices, long base, List<Buffer> outputs, Option... options) {
    Buffer[] from = arrayOf(inputs);
    Buffer[] to = outputsFor(from, outputs);
    Calls.Producer call = (flags,
        count) -> Native.gpuemit_gather_columns(from.length, from, indices, base, to, flags, count);
    return produce(options, call, to);
  }

  /**
   * Scatters several columns. Where an index repeats, the last row wins, unless it is unordered.
   */
  public static void scatter(
      List<Buffer> inputs, Buffer indices, List<Buffer> outputs, Option... options) {
    scatter(inputs, indices, 0, outputs, options);
  }

  /** Scatters columns by indices that count from {@code base}. */
  public static void scatter(
      List<Buffer> inputs, Buffer indices, long base, List<Buffer> outputs, Option... options) {
    Buffer[] from = arrayOf(inputs);
    Buffer[] to = outputsFor(from, outputs);
    Calls.Producer call = (flags,
        count) -> Native.gpuemit_scatter_columns(from.length, from, indices, base, to, flags);
    produce(options, call);
  }

  /** Sets the length of each buffer to 0. */
  public static void clear(List<Buffer> buffers) {
    check(Native.gpuemit_clear_columns(buffers.size(), arrayOf(buffers)));
  }

  private static void fill(byte[] item, long length, Buffer output) {
    check(Native.gpuemit_fill(item, item.length, length, output), output);
  }

  private static void shift(Buffer input, long shift, byte[] boundary, Buffer output) {
    check(Native.gpuemit_shift(input, shift, boundary, boundary.length, output), output);
  }

  private static void shiftAxis(
      Buffer input, long inner, long extent, long shift, byte[] boundary, Buffer output) {
    check(Native.gpuemit_shift_axis(input, inner, extent, shift, boundary, boundary.length, output),
        output);
  }
}
