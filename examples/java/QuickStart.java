import gpuemit.Buffer;
import gpuemit.Comparison;
import gpuemit.Context;
import java.util.Arrays;

/** Filters a plain array. */
public final class QuickStart {
  private QuickStart() {}

  public static void main(String[] arguments) {
    try (Context context = new Context()) {
      Buffer values = context.copyOf(new int[] {1, 300, 2, 4000});
      int[] large = values.filter(values.compare(Comparison.GT, 100)).toIntArray();
      System.out.println(Arrays.toString(large));
    }
  }
}
