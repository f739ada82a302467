import static java.nio.charset.StandardCharsets.UTF_8;

import gpuemit.Buffer;
import gpuemit.Compaction;
import gpuemit.Comparison;
import gpuemit.Condition;
import gpuemit.Context;
import gpuemit.Emission;
import gpuemit.ScalarType;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * SELECT * WHERE celsius > 30, on a table in Arrow's layout: a string column is bytes and offsets,
 * and a nullable column is values and validity bits.
 */
public final class FilterTable {
  private FilterTable() {}

  private record Strings(Buffer bytes, Buffer offsets) {
    static Strings of(Context context, String... strings) {
      int[] sizes = Arrays.stream(strings).mapToInt(s -> s.getBytes(UTF_8).length).toArray();
      Buffer offsets = context.allocate(ScalarType.INT32, sizes.length + 1);
      Emission.offsets(context.copyOf(sizes), offsets);
      return new Strings(context.copyOf(String.join("", strings).getBytes(UTF_8)), offsets);
    }

    Strings filter(Condition keep) {
      long rows = offsets.length() - 1;
      Buffer starts = offsets.slice(0, rows).filter(keep);
      Buffer ends = offsets.slice(1, rows).filter(keep);
      Context context = bytes.context();
      Strings kept = new Strings(context.allocate(ScalarType.INT8, bytes.length()),
          context.allocate(ScalarType.INT32, rows + 1));
      Emission.gatherRanges(bytes, starts, ends, kept.bytes, kept.offsets);
      return kept;
    }

    List<String> toList() {
      byte[] text = bytes.toByteArray();
      int[] at = offsets.toIntArray();
      return IntStream.range(0, at.length - 1)
          .mapToObj(row -> new String(text, at[row], at[row + 1] - at[row], UTF_8))
          .toList();
    }
  }

  private record Nullable(Buffer values, Buffer valid) {
    static Nullable of(Context context, Integer... items) {
      int[] values = new int[items.length];
      BitSet valid = new BitSet();
      for (int row = 0; row < items.length; row++) {
        if (items[row] == null)
          continue;
        values[row] = items[row];
        valid.set(row);
      }
      return new Nullable(context.copyOf(values), context.copyOf(valid, items.length));
    }

    List<Integer> toList() {
      int[] items = values.toIntArray();
      BitSet bits = valid.toBitSet();
      return IntStream.range(0, items.length)
          .mapToObj(row -> bits.get(row) ? items[row] : null)
          .toList();
    }
  }

  public static void main(String[] arguments) {
    try (Context context = new Context()) {
      Strings station = Strings.of(context, "Oslo-4", "Zurich-2", "", "Quito-1", "Osaka-12");
      Buffer celsius = context.copyOf(new double[] {12, 31.5, Double.NaN, 33, 30.25});
      Nullable wind = Nullable.of(context, null, 12, 7, null, 3);

      Condition hot = celsius.compare(Comparison.GT, 30);
      List<String> names = station.filter(hot).toList();
      // In place, with the condition evaluated once for the three columns.
      List<Buffer> columns = List.of(celsius, wind.values, wind.valid);
      long rows = Compaction.compact(columns, hot, columns);

      double[] degrees = celsius.toDoubleArray();
      List<Integer> speeds = wind.toList();
      for (int row = 0; row < rows; row++) {
        System.out.println(names.get(row) + " " + degrees[row] + " " + speeds.get(row));
      }
    }
  }
}
