import gpuemit.Comparison;
import gpuemit.PlainArrays;
import java.util.Arrays;

/** Filters a plain array. */
public final class QuickStart {
  private QuickStart() {}

  public static void main(String[] arguments) {
    int[] values = {1, 300, 2, 4000};
    int[] large = PlainArrays.filter(values, Comparison.GT, 100);
    System.out.println(Arrays.toString(large));
  }
}
