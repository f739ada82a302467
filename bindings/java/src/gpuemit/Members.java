package gpuemit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.StringJoiner;

/**
 * The values of a set, as scalars of its column's type. One that no item can equal is left out. For
 * a table's column, whose integers may be decimals or codes, they are text instead.
 */
final class Members {
  private static final int MOST = 1 << 24;

  private final Buffer column;
  private final ScalarType type;
  private final Shape shape;
  private final ByteBuffer scalars;
  private final StringJoiner decimals;
  private int length;

  Members(Buffer column, long most, boolean asText) {
    Calls.require(most <= MOST, "values: a set has at most 2^24");
    this.column = column;
    this.type = column.type();
    this.shape = new Shape(type, 1);
    int bytes = asText ? 0 : (int) (most * shape.bytesFor(1));
    this.scalars = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
    this.decimals = asText ? new StringJoiner(",") : null;
  }

  static Members of(Buffer column, long most) {
    return new Members(column, most, column.isColumn && !Shape.isReal(column.type()));
  }

  static Condition amongStrings(Buffer column, String[] values) {
    Calls.require(values.length <= MOST, "values: a set has at most 2^24");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    ByteBuffer offsets = ByteBuffer.allocate(Long.BYTES * (values.length + 1));
    offsets.order(ByteOrder.nativeOrder()).putLong(0);
    for (String value : values) {
      Calls.require(value != null, "values: has a null");
      byte[] own = value.getBytes(UTF_8);
      bytes.write(own, 0, own.length);
      offsets.putLong(bytes.size());
    }
    byte[] all = bytes.toByteArray();
    byte[] ends = offsets.array();
    return column.condition(
        made -> Native.gpuemit_condition_among_strings(column, all, ends, values.length, made));
  }

  void add(BigDecimal value) {
    Calls.require(value != null, "values: has a null");
    decimals.add(value.toString());
  }

  /** {@code givenBits} is the size of the Java type. */
  void add(long value, int givenBits) {
    if (decimals != null) {
      column.refuseIfAmbiguous(value, givenBits);
      decimals.add(Long.toString(value));
    } else if (Shape.isReal(type)) {
      if (value != Long.MAX_VALUE && (long) (double) value == value)
        add((double) value);
    } else if (shape.holds(value, givenBits)) {
      shape.putInteger(scalars, value);
      length++;
    }
  }

  void add(double value) {
    if (decimals != null) {
      // The shortest digits of a large whole number are not its value.
      boolean isWhole = Double.isFinite(value) && value == Math.rint(value);
      decimals.add(isWhole ? new BigDecimal(value).toString() : Double.toString(value));
    } else if (Shape.isReal(type)) {
      if (shape.rounded(value) == value) {
        shape.putReal(scalars, value);
        length++;
      }
    } else if (type == ScalarType.UINT64 && value >= 0x1p63 && value < 0x1p64) {
      add((long) (value - 0x1p64), Long.SIZE);
    } else if (value < 0x1p63 && (long) value == value) {
      add((long) value, 0);
    }
  }

  /** Adds an NIO buffer's scalars bit for bit. */
  void addAll(java.nio.Buffer values, int count) {
    Nio kind = Nio.of(values);
    kind.copy.accept(kind.duplicate.apply(values), kind.view.apply(scalars));
    length = count;
  }

  Condition condition() {
    if (decimals != null) {
      return column.condition(
          made -> Native.gpuemit_condition_among_decimals(column, decimals.toString(), made));
    }
    return column.condition(
        made -> Native.gpuemit_condition_among(column, scalars.array(), length, made));
  }
}
