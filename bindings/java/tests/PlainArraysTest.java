import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import gpuemit.Comparison;
import gpuemit.GpuEmitException;
import gpuemit.OutputOverflowException;
import gpuemit.PlainArrays;
import gpuemit.Selection;
import gpuemit.Status;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class PlainArraysTest {
  // The last two take several native calls, of the scattered kind and of both kinds.
  private static final int[] LENGTHS = {0, 1, 63, 64, 1000, 70_001, 1_100_003};

  private final Random random = new Random(31);

  @Test
  void filtersAgreeWithASerialModel() {
    for (int length : LENGTHS) {
      int[] ints = random.ints(length, 0, 100).toArray();
      double[] reals = random.doubles(length).toArray();
      for (int least : new int[] {0, 50, 99, 100}) {
        int[] rows = IntStream.range(0, length).filter(i -> ints[i] >= least).toArray();
        boolean[] mask = new boolean[length];
        for (int row : rows) mask[row] = true;
        double[] kept = Arrays.stream(rows).mapToDouble(row -> reals[row]).toArray();
        Selection selection = Selection.where(ints, Comparison.GE, least);
        assertEquals(rows.length, selection.count());
        assertArrayEquals(rows, selection.indices());
        assertArrayEquals(kept, selection.filter(reals));
        assertArrayEquals(kept, PlainArrays.filter(reals, mask));
        assertArrayEquals(Arrays.stream(rows).map(row -> ints[row]).toArray(),
            PlainArrays.filter(ints, Comparison.GE, least));
      }
      assertArrayEquals(Arrays.stream(reals).filter(x -> x >= 0.25 && x < 0.5).toArray(),
          PlainArrays.filterRange(reals, 0.25, 0.5));
      assertArrayEquals(Arrays.stream(ints).filter(x -> x >= 10 && x < 20).toArray(),
          PlainArrays.filterRange(ints, 10, 20));
    }
  }

  @Test
  void everyPrimitiveComparesExactly() {
    assertArrayEquals(new byte[] {-1}, PlainArrays.filter(new byte[] {-1, 1}, Comparison.LT, 0));
    assertArrayEquals(new byte[] {127}, PlainArrays.filter(new byte[] {127}, Comparison.LT, 300));
    assertArrayEquals(new short[] {-9}, PlainArrays.filter(new short[] {-9, 1}, Comparison.LE, 0));
    assertArrayEquals(
        new char[] {0xFFFF}, PlainArrays.filter(new char[] {'a', 0xFFFF}, Comparison.GT, 'a'));
    long most = Long.MAX_VALUE;
    assertArrayEquals(
        new long[] {most}, PlainArrays.filter(new long[] {most - 1, most}, Comparison.EQ, most));
    float[] reals = {0.1f, Float.NaN};
    assertArrayEquals(new float[] {0.1f}, PlainArrays.filter(reals, Comparison.GT, 0.1));
    assertArrayEquals(new float[] {Float.NaN}, PlainArrays.filter(reals, Comparison.NE, 0.1f));
    assertArrayEquals(new int[] {2}, PlainArrays.filter(new int[] {1, 2}, Comparison.GT, 1.5));
    boolean[] flags = {true, false};
    assertArrayEquals(new boolean[] {true}, PlainArrays.filter(flags, flags));
  }

  @Test
  void takesAndRepeatsAgreeWithASerialModel() {
    for (int length : LENGTHS) {
      long[] items = random.longs(length).toArray();
      int[] indices = random.ints(length, 0, Math.max(1, length)).toArray();
      assertArrayEquals(Arrays.stream(indices).mapToLong(i -> items[i]).toArray(),
          PlainArrays.take(items, indices));
      int[] counts = random.ints(length, 0, 3).toArray();
      if (length == 1000)
        counts[500] = 1_200_000;
      long[] copies = new long[Arrays.stream(counts).sum()];
      for (int i = 0, done = 0; i < length; done += counts[i++]) {
        Arrays.fill(copies, done, done + counts[i], items[i]);
      }
      assertArrayEquals(copies, PlainArrays.repeat(items, counts));
    }
  }

  @Test
  void splitsAgreeWithAStableSort() {
    for (int length : new int[] {0, 1, 1000, 70_001}) {
      for (int parts : new int[] {1, 3, 500, 40_000}) {
        int[] keys = random.ints(length, 0, parts).toArray();
        int[] rows = IntStream.range(0, length).toArray();
        int[] sorted = Arrays.stream(rows)
                           .boxed()
                           .sorted(Comparator.comparingInt(row -> keys[row]))
                           .mapToInt(row -> row)
                           .toArray();
        int[] grouped = new int[length];
        int[] offsets = PlainArrays.splitInto(rows, keys, parts, grouped);
        assertArrayEquals(sorted, grouped);
        assertEquals(length, offsets[parts]);
        int[][] groups = PlainArrays.split(rows, keys, parts);
        for (int part = 0; part < parts; part++) {
          assertArrayEquals(
              Arrays.copyOfRange(sorted, offsets[part], offsets[part + 1]), groups[part]);
          for (int row : groups[part]) assertEquals(part, keys[row]);
        }
      }
    }
  }

  @Test
  void theCallersArrayKeepsItsTail() {
    int[] items = {5, 6, 7};
    Selection ends = Selection.of(new boolean[] {true, false, true});
    int[] into = {-1, -1, -1, -1};
    assertEquals(2, ends.filterInto(items, into));
    assertArrayEquals(new int[] {5, 7, -1, -1}, into);
    assertEquals(2, ends.indicesInto(into));
    assertArrayEquals(new int[] {0, 2, -1, -1}, into);
    assertEquals(1, PlainArrays.takeInto(items, new int[] {1}, into));
    assertArrayEquals(new int[] {6, 2, -1, -1}, into);
    assertEquals(3, PlainArrays.repeatInto(items, new int[] {0, 1, 2}, into));
    assertArrayEquals(new int[] {6, 7, 7, -1}, into);

    int[] small = {-1};
    assertEquals(2,
        assertThrows(OutputOverflowException.class, () -> ends.filterInto(items, small))
            .required());
    assertEquals(-1, small[0]);
  }

  @Test
  void badInputIsNamed() {
    int[] items = {5, 6};
    Selection both = Selection.where(items, Comparison.GT, 0);
    OnDevice.assertRefused("items: is null", () -> both.filter(null));
    OnDevice.assertRefused("String[]", () -> both.filter(new String[2]));
    OnDevice.assertRefused("has length 3", () -> both.filter(new int[3]));
    OnDevice.assertRefused("must be int[]", () -> both.<Object>filterInto(items, new float[2]));
    OnDevice.assertRefused("also an input", () -> both.filterInto(items, items));
    OnDevice.assertRefused("comparison", () -> PlainArrays.filter(items, null, 1));
    OnDevice.assertRefused("parts", () -> PlainArrays.split(items, items, 0));
    int[] indices = new int[50_000];
    indices[40_000] = 2;
    assertInvalid("indices[40000]: is 2", () -> PlainArrays.take(items, indices));
    assertInvalid("indices[0]: is -1", () -> PlainArrays.take(items, new int[] {-1}));
    assertInvalid("counts[1]", () -> PlainArrays.repeat(items, new int[] {1, -1}));
    assertInvalid("sum", () -> PlainArrays.repeat(items, new int[] {1, Integer.MAX_VALUE}));
    assertInvalid("keys[1]", () -> PlainArrays.split(items, new int[] {0, 2}, 2));
    assertArrayEquals(items, both.filter(items));
  }

  @Test
  void manyThreadsCallAtOnce() throws InterruptedException {
    int[] items = IntStream.range(0, 5000).toArray();
    int[] sums = new int[100];
    Thread[] threads = new Thread[sums.length];
    Arrays.setAll(threads, k -> new Thread(() -> {
      for (int turn = 0; turn < 20; turn++) {
        sums[k] += PlainArrays.filter(items, Comparison.LT, k).length;
      }
    }));
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    assertArrayEquals(IntStream.range(0, sums.length).map(k -> 20 * k).toArray(), sums);
  }

  @Test
  void theManualsSelection() {
    double[] prices = {5, 20, 70};
    long[] orders = {101, 102, 103};
    Selection mid = Selection.range(prices, 10, 50);
    long[] midOrders = mid.filter(orders);
    int[] rows = mid.indices();
    assertArrayEquals(new long[] {102}, midOrders);
    assertArrayEquals(new int[] {1}, rows);
  }

  private static void assertInvalid(String cause, Executable call) {
    GpuEmitException failure = assertThrows(GpuEmitException.class, call);
    assertEquals(Status.INVALID_DATA, failure.status());
    assertTrue(failure.getMessage().contains(cause), failure.getMessage());
  }
}
