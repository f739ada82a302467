package gpuemit;

import static gpuemit.Calls.counted;
import static gpuemit.Primitive.SEQUENTIAL_ROWS;

import java.lang.reflect.Array;

/**
 * The rows of a primitive array that passed a test. It filters any number of equally long arrays.
 *
 * <p>A selection holds one bit a row, on the Java heap. It never changes, and needs no closing.
 * Arrays are passed as they are to {@link PlainArrays}.
 */
public final class Selection {
  private final int rows;
  private final long[] bits;
  private final int count;

  private Selection(Object column, Criterion criterion) {
    Primitive kind = Primitive.of(column, "column");
    rows = Array.getLength(column);
    bits = new long[(int) ((rows + 63L) / 64)];
    for (long first = 0; first < rows; first += SEQUENTIAL_ROWS) {
      criterion.mark(kind, column, first, pieceAt(first), bits);
    }
    int kept = 0;
    for (long word : bits) kept += Long.bitCount(word);
    count = kept;
  }

  /** Selects the rows whose mask is true. */
  public static Selection of(boolean[] mask) {
    Primitive.of(mask, "mask");
    return where(mask, Comparison.NE, 0);
  }

  /** Compares each row with an integer, exactly: every {@code byte} is below 300. */
  public static Selection where(Object column, Comparison comparison, long value) {
    return new Selection(column, Criterion.of(comparison, value));
  }

  /** Compares each row with a real number, exactly: {@code 0.1f} is above 0.1. */
  public static Selection where(Object column, Comparison comparison, double value) {
    return new Selection(column, Criterion.of(comparison, value));
  }

  /** Selects the rows from {@code low} up to, but not including, {@code high}. */
  public static Selection range(Object column, long low, long high) {
    return new Selection(column, Criterion.range(low, high));
  }

  /** Selects the rows from {@code low} up to, but not including, {@code high}. NaN is in none. */
  public static Selection range(Object column, double low, double high) {
    return new Selection(column, Criterion.range(low, high));
  }

  /** Returns how many rows are selected. */
  public int count() {
    return count;
  }

  /** Returns the selected rows of a primitive array, in order, in a new array of just that size. */
  public <A> A filter(A items) {
    Primitive kind = Primitive.ofItems(items, rows, "the selection");
    A kept = kind.allocate(count);
    copy(kind, items, kept);
    return kept;
  }

  /** Writes the selected rows to the start of {@code into}, and returns how many there are. */
  public <A> int filterInto(A items, A into) {
    Primitive kind = Primitive.ofItems(items, rows, "the selection");
    kind.requireOutput(into, count, items);
    copy(kind, items, into);
    return count;
  }

  /** Returns the indices of the selected rows, in order. */
  public int[] indices() {
    int[] indices = new int[count];
    indicesInto(indices);
    return indices;
  }

  /** Writes those indices to the start of {@code into}, and returns how many there are. */
  public int indicesInto(int[] into) {
    Primitive.INT.requireOutput(into, count);
    for (long first = 0, done = 0; done < count; first += SEQUENTIAL_ROWS) {
      done += counted(Native.arrays_indices(bits, first, pieceAt(first), into, done, count - done));
    }
    return count;
  }

  private void copy(Primitive kind, Object items, Object into) {
    for (long first = 0, done = 0; done < count; first += SEQUENTIAL_ROWS) {
      done += counted(Native.arrays_filter(
          items, kind.bytes, bits, first, pieceAt(first), into, done, count - done));
    }
  }

  private long pieceAt(long first) {
    return Math.min(SEQUENTIAL_ROWS, rows - first);
  }
}
