package gpuemit;

import static gpuemit.Calls.counted;
import static gpuemit.Primitive.SCATTERED_ROWS;
import static gpuemit.Primitive.SEQUENTIAL_ROWS;

import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * Filters, takes, repeats and splits primitive arrays on the CPU, with no copy of the input and
 * nothing to open or close. {@link Selection} gives indices, and filters several arrays at once.
 *
 * <p>{@code A} is an array of any primitive type, such as {@code double[]}. A method returns a new
 * array of just the right size. If its name ends in {@code Into}, it fills the start of the
 * caller's array instead, which must not be an input. One that is too short is left as it is, with
 * an {@link OutputOverflowException}. Any number of threads may call at once.
 */
public final class PlainArrays {
  private PlainArrays() {}

  /** Keeps the items that pass a comparison with an integer, which is exact. */
  public static <A> A filter(A items, Comparison comparison, long value) {
    return filter(items, Criterion.of(comparison, value));
  }

  /** Keeps the items that pass a comparison with a real number: {@code 0.1f} is above 0.1. */
  public static <A> A filter(A items, Comparison comparison, double value) {
    return filter(items, Criterion.of(comparison, value));
  }

  /** Keeps the items whose mask is true. */
  public static <A> A filter(A items, boolean[] mask) {
    return Selection.of(mask).filter(items);
  }

  /** Keeps the items from {@code low} up to, but not including, {@code high}. */
  public static <A> A filterRange(A items, long low, long high) {
    return filter(items, Criterion.range(low, high));
  }

  /** Keeps the items from {@code low} up to, but not including, {@code high}. */
  public static <A> A filterRange(A items, double low, double high) {
    return filter(items, Criterion.range(low, high));
  }

  /** Returns the item at each index. An index outside the items is invalid data. */
  public static <A> A take(A items, int[] indices) {
    A taken = Primitive.of(items, "items").allocate(lengthOf(indices, "indices"));
    takeInto(items, indices, taken);
    return taken;
  }

  /** As {@link #take}; returns how many. After a bad index, some items may have been written. */
  public static <A> int takeInto(A items, int[] indices, A into) {
    Primitive kind = Primitive.of(items, "items");
    int rows = lengthOf(indices, "indices");
    kind.requireOutput(into, rows, items, indices);
    int length = Array.getLength(items);
    for (long first = 0; first < rows; first += SCATTERED_ROWS) {
      long result = Native.arrays_take(
          items, kind.bytes, length, indices, first, Math.min(SCATTERED_ROWS, rows - first), into);
      // The library would count from the start of the piece.
      for (int i = (int) first; result < 0 && i < rows; i++) {
        if (indices[i] < 0 || indices[i] >= length)
          throw invalid("indices[" + i + "]: is " + indices[i] + ", of " + length + " items");
      }
      counted(result);
    }
    return rows;
  }

  /** Returns each item as many times as its count says. A negative count is invalid data. */
  public static <A> A repeat(A items, int[] counts) {
    Primitive kind = Primitive.ofItems(items, lengthOf(counts, "counts"), "counts");
    A copies = kind.allocate(sumOf(counts));
    repeat(kind, items, counts, copies);
    return copies;
  }

  /** As {@link #repeat}; returns the sum of the counts. */
  public static <A> int repeatInto(A items, int[] counts, A into) {
    Primitive kind = Primitive.ofItems(items, lengthOf(counts, "counts"), "counts");
    int sum = sumOf(counts);
    kind.requireOutput(into, sum, items, counts);
    repeat(kind, items, counts, into);
    return sum;
  }

  /**
   * Returns an array for each key from 0 to {@code parts - 1}, with the items of that key in their
   * order. Any other key is invalid data.
   */
  public static <A> A[] split(A items, int[] keys, int parts) {
    Primitive kind = Primitive.ofItems(items, lengthOf(keys, "keys"), "keys");
    int[] offsets = offsetsOf(keys, parts);
    @SuppressWarnings("unchecked") A[] groups = (A[]) Array.newInstance(items.getClass(), parts);
    Arrays.setAll(groups, part -> kind.allocate(offsets[part + 1] - offsets[part]));
    split(kind, items, keys, groups, new int[parts]);
    return groups;
  }

  /**
   * As {@link #split}, with the parts one after another. Returns their {@code parts + 1} offsets:
   * part k is from {@code offsets[k]} up to {@code offsets[k + 1]}.
   */
  public static <A> int[] splitInto(A items, int[] keys, int parts, A into) {
    Primitive kind = Primitive.ofItems(items, lengthOf(keys, "keys"), "keys");
    kind.requireOutput(into, keys.length, items, keys);
    int[] offsets = offsetsOf(keys, parts);
    Object[] targets = new Object[parts];
    Arrays.fill(targets, into);
    split(kind, items, keys, targets, offsets.clone());
    return offsets;
  }

  // Counting first would read the items twice, and a new array costs a pass to fill with zeros.
  private static <A> A filter(A items, Criterion criterion) {
    Primitive kind = Primitive.of(items, "items");
    int length = Array.getLength(items);
    Object scratch = kind.takeScratch();
    int done = 0;
    for (long first = 0; first < length; first += SEQUENTIAL_ROWS) {
      long rows = Math.min(SEQUENTIAL_ROWS, length - first);
      if (done + rows > Array.getLength(scratch))
        scratch = kind.copyOf(scratch, (int) Math.min(length, 2L * done + rows));
      done += criterion.select(kind, items, first, rows, scratch, done);
    }
    A kept = kind.copyOf(scratch, done);
    kind.keepScratch(scratch);
    return kept;
  }

  private static int lengthOf(int[] array, String name) {
    Primitive.of(array, name);
    return array.length;
  }

  private static int sumOf(int[] counts) {
    long sum = 0;
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] < 0)
        throw invalid("counts[" + i + "]: is " + counts[i] + ", and must not be negative");
      sum += counts[i];
    }
    if (sum > Integer.MAX_VALUE)
      throw invalid("counts: their sum is " + sum + ", which is more than an array can hold");
    return (int) sum;
  }

  private static int[] offsetsOf(int[] keys, int parts) {
    Calls.require(parts > 0 && parts < Integer.MAX_VALUE, "parts: must be from 1 to 2^31 - 2");
    int[] offsets = new int[parts + 1];
    for (int i = 0; i < keys.length; i++) {
      if (keys[i] < 0 || keys[i] >= parts)
        throw invalid("keys[" + i + "]: is " + keys[i] + ", and there are " + parts + " parts");
      offsets[keys[i] + 1]++;
    }
    for (int part = 0; part < parts; part++) offsets[part + 1] += offsets[part];
    return offsets;
  }

  private static GpuEmitException invalid(String cause) {
    return new GpuEmitException(Status.INVALID_DATA, cause);
  }

  // A piece has few rows and few copies, so a row with a large count takes several of its own.
  private static void repeat(Primitive kind, Object items, int[] counts, Object into) {
    long room = Array.getLength(into);
    long done = 0;
    for (int first = 0, end = 0; first < counts.length; first = end) {
      long work = 0;
      while (end < counts.length && (work += counts[end] + 1L) <= SEQUENTIAL_ROWS) end++;
      if (end > first) {
        done += counted(Native.arrays_repeat(
            items, kind.bytes, first, end - first, counts, first, into, done, room - done));
        continue;
      }
      for (int left = counts[end++]; left > 0; left -= SEQUENTIAL_ROWS) {
        int[] count = {Math.min(left, SEQUENTIAL_ROWS)};
        done += counted(
            Native.arrays_repeat(items, kind.bytes, first, 1, count, 0, into, done, room - done));
      }
    }
  }

  // Each piece is grouped by itself, and its parts then go to targets[key], at next[key]. With more
  // parts than a piece has rows, grouping gains nothing.
  private static void split(
      Primitive kind, Object items, int[] keys, Object[] targets, int[] next) {
    int parts = targets.length;
    if (parts > SCATTERED_ROWS) {
      for (int i = 0; i < keys.length; i++) {
        System.arraycopy(items, i, targets[keys[i]], next[keys[i]]++, 1);
      }
      return;
    }
    Object grouped = kind.allocate(Math.min(SCATTERED_ROWS, keys.length));
    int[] starts = new int[parts + 1];
    for (long first = 0; first < keys.length; first += SCATTERED_ROWS) {
      long rows = Math.min(SCATTERED_ROWS, keys.length - first);
      counted(Native.arrays_split(items, kind.bytes, keys, first, rows, parts, grouped, starts));
      for (int part = 0; part < parts; part++) {
        int length = starts[part + 1] - starts[part];
        System.arraycopy(grouped, starts[part], targets[part], next[part], length);
        next[part] += length;
      }
    }
  }
}
