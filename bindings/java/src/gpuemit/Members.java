package gpuemit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The values of a set, as scalars of its column's type. One that no item can equal is left out. */
final class Members {
  private static final int MOST = 1 << 24;

  private final ScalarType type;
  private final Shape shape;
  private final ByteBuffer scalars;
  private int length;

  Members(ScalarType type, long most) {
    Calls.require(most <= MOST, "values: a set has at most 2^24");
    this.type = type;
    this.shape = new Shape(type, 1);
    int bytes = (int) (most * shape.bytesFor(1));
    this.scalars = ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }

  /** {@code givenBits} is the size of the Java type. */
  void add(long value, int givenBits) {
    if (Shape.isReal(type)) {
      if (value != Long.MAX_VALUE && (long) (double) value == value)
        add((double) value);
    } else if (shape.holds(value, givenBits)) {
      shape.putInteger(scalars, value);
      length++;
    }
  }

  void add(double value) {
    if (Shape.isReal(type)) {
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

  Condition conditionOn(Buffer column) {
    return column.condition(
        made -> Native.gpuemit_condition_among(column, scalars.array(), length, made));
  }
}
