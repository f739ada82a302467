import gpuemit.Comparison;
import gpuemit.PlainArrays;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntFunction;

/**
 * Times PlainArrays.filter beside two loops, from an array to a new array of just the right size.
 * Pin it to one core, as with {@code taskset -c 0}, so that there is one thread.
 */
public final class Speed {
  private static final int RANGE = 1_000_000;
  private static final int WARM_UP_TURNS = 5;
  private static final int TURNS = 15;
  // Short arrays take turns, so that the processor cannot learn their branches.
  private static final int LEAST_DISTINCT_ITEMS = 100_000;
  private static final int LEAST_ITEMS_A_TURN = 5_000_000;

  static volatile Object sink;

  private Speed() {}

  public static void main(String[] arguments) {
    System.out.printf("%-7s %9s %5s %10s %12s %10s %9s %10s%n", "type", "items", "kept", "if, us",
        "branch-free", "gpuemit", "if / ours", "best / ours");
    Random random = new Random(1);
    for (int length : new int[] {1000, 100_000, 10_000_000}) {
      int arrays = Math.max(1, LEAST_DISTINCT_ITEMS / length);
      int[][] ints = new int[arrays][];
      double[][] reals = new double[arrays][];
      Arrays.setAll(ints, k -> random.ints(length, 0, RANGE).toArray());
      Arrays.setAll(reals, k -> Arrays.stream(ints[k]).asDoubleStream().toArray());
      // The loops keep their scratch arrays, and allocate the result alone.
      int[] intScratch = new int[length];
      double[] realScratch = new double[length];
      for (int percent : new int[] {1, 50}) {
        int limit = RANGE / 100 * percent;
        IntFunction<?> intsWithIf = k -> withIf(ints[k], limit, intScratch);
        IntFunction<?> intsBranchFree = k -> branchFree(ints[k], limit, intScratch);
        row("int", length, percent, arrays, intsWithIf, intsBranchFree,
            k -> PlainArrays.filter(ints[k], Comparison.LT, limit));
        IntFunction<?> realsWithIf = k -> withIf(reals[k], limit, realScratch);
        IntFunction<?> realsBranchFree = k -> branchFree(reals[k], limit, realScratch);
        row("double", length, percent, arrays, realsWithIf, realsBranchFree,
            k -> PlainArrays.filter(reals[k], Comparison.LT, (double) limit));
      }
    }
  }

  private static void row(
      String type, int length, int percent, int arrays, IntFunction<?>... ways) {
    double[] least = new double[ways.length];
    Arrays.fill(least, Double.MAX_VALUE);
    int calls = Math.max(1, LEAST_ITEMS_A_TURN / length);
    for (int turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
      for (int way = 0; way < ways.length; way++) {
        long start = System.nanoTime();
        for (int call = 0; call < calls; call++) sink = ways[way].apply(call % arrays);
        if (turn >= 0)
          least[way] = Math.min(least[way], (System.nanoTime() - start) / 1e3 / calls);
      }
    }
    for (IntFunction<?> way : ways) {
      if (!Objects.deepEquals(ways[0].apply(0), way.apply(0)))
        throw new AssertionError("the results differ");
    }
    System.out.printf("%-7s %9d %4d%% %10.2f %12.2f %10.2f %9.2f %10.2f%n", type, length, percent,
        least[0], least[1], least[2], least[0] / least[2], Math.min(least[0], least[1]) / least[2]);
  }

  private static int[] withIf(int[] items, int limit, int[] scratch) {
    int count = 0;
    for (int item : items) {
      if (item < limit)
        scratch[count++] = item;
    }
    return Arrays.copyOf(scratch, count);
  }

  private static double[] withIf(double[] items, double limit, double[] scratch) {
    int count = 0;
    for (double item : items) {
      if (item < limit)
        scratch[count++] = item;
    }
    return Arrays.copyOf(scratch, count);
  }

  // The JIT may turn a conditional back into a branch, so these take the sign of a difference.
  private static int[] branchFree(int[] items, int limit, int[] scratch) {
    int count = 0;
    for (int item : items) {
      scratch[count] = item;
      count += (int) (((long) item - limit) >>> 63);
    }
    return Arrays.copyOf(scratch, count);
  }

  private static double[] branchFree(double[] items, double limit, double[] scratch) {
    int count = 0;
    for (double item : items) {
      scratch[count] = item;
      count += (int) (Double.doubleToRawLongBits(item - limit) >>> 63);
    }
    return Arrays.copyOf(scratch, count);
  }
}
