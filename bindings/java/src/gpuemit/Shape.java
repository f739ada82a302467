package gpuemit;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** What one item is made of, and how Java values become items. */
final class Shape {
  final ScalarType type;
  final long width;

  Shape(ScalarType type, long width) {
    this.type = type;
    this.width = width;
  }

  static int bitsOf(ScalarType type) {
    switch (type) {
      case BIT:
        return 1;
      case INT8:
      case UINT8:
        return 8;
      case INT16:
      case UINT16:
      case FLOAT16:
      case BFLOAT16:
        return 16;
      case INT32:
      case UINT32:
      case FLOAT32:
        return 32;
      default:
        return 64;
    }
  }

  static boolean isReal(ScalarType type) {
    return isPrimitiveReal(type) || Halves.of(type) != null;
  }

  long bits() {
    return Math.multiplyExact(width, bitsOf(type));
  }

  long bytesFor(long items) {
    return (Math.multiplyExact(items, bits()) + 7) / 8;
  }

  /** Counts the items that fit from position to limit, and refuses what would be misread. */
  long roomIn(java.nio.Buffer host) {
    Nio kind = Nio.of(host);
    boolean alike =
        bitsOf(kind.type) == bitsOf(type) && isPrimitiveReal(kind.type) == isPrimitiveReal(type);
    if (kind != Nio.BYTE && !alike) {
      throw new IllegalArgumentException("the buffer is of " + type + ", not of " + kind.type);
    }
    Calls.require(bits() <= 8 || kind.order.apply(host) == ByteOrder.nativeOrder(),
        "the NIO buffer is big-endian: call order(ByteOrder.nativeOrder()) before filling it");
    Calls.require(width > 0, "width: must be at least 1");
    return bitsIn(host) / bits();
  }

  /** As {@link #roomIn}, with nothing left over. */
  long itemsIn(java.nio.Buffer host) {
    long items = roomIn(host);
    Calls.require(
        items * bits() == bitsIn(host), "the NIO buffer does not hold a whole number of items");
    return items;
  }

  void requireRoom(java.nio.Buffer host, long length) {
    long room = roomIn(host);
    if (length < 0 || length > room) {
      throw new IndexOutOfBoundsException(
          "length: is " + length + ", and the NIO buffer has room for " + room + " items");
    }
  }

  byte[] encode(java.nio.Buffer item) {
    Calls.require(itemsIn(item) == 1, "the NIO buffer must hold exactly one item");
    ByteBuffer bytes = oneItem();
    Nio kind = Nio.of(item);
    kind.copy.accept(kind.duplicate.apply(item), kind.view.apply(bytes));
    return bytes.array();
  }

  /** Whether the scalars are unsigned and travel, bit for bit, in a Java integer of this size. */
  boolean travelsIn(int javaBits) {
    return isUnsigned() && bits() == javaBits;
  }

  /** The bits of a Java integer of that size, as an unsigned number. */
  static long unsigned(long value, int javaBits) {
    return value & -1L >>> (Long.SIZE - javaBits);
  }

  /** Whether an integer type has the value, which came in a Java integer of that size. */
  boolean holds(long value, int javaBits) {
    long above = value >> (bitsOf(type) - 1);
    return above == 0 || above == (isUnsigned() ? 1 : -1) || travelsIn(javaBits);
  }

  /** A real is rounded, though never to an infinity. An integer must be exact. */
  byte[] encode(Number value) {
    Calls.require(width == 1, "an item of several scalars must be given as an NIO buffer");
    ByteBuffer bytes = oneItem();
    boolean fits;
    if (isReal(type)) {
      double real = type == ScalarType.FLOAT32 ? value.floatValue() : value.doubleValue();
      fits = Double.isFinite(rounded(real)) || !Double.isFinite(value.doubleValue());
      putReal(bytes, real);
    } else {
      BigInteger whole = wholeOf(value);
      fits = whole != null && holds(whole, javaBitsOf(value));
      putInteger(bytes, fits ? whole.longValue() : 0);
    }
    if (!fits)
      throw new IllegalArgumentException(value + " does not fit " + type);
    return bytes.array();
  }

  /** The nearest value of a real type. */
  double rounded(double value) {
    Halves halves = Halves.of(type);
    if (halves != null)
      return halves.widen(halves.narrow(value));
    return type == ScalarType.FLOAT32 ? (float) value : value;
  }

  void putReal(ByteBuffer bytes, double value) {
    if (type == ScalarType.FLOAT64) {
      bytes.putDouble(value);
    } else if (type == ScalarType.FLOAT32) {
      bytes.putFloat((float) value);
    } else {
      bytes.putShort(Halves.of(type).narrow(value));
    }
  }

  /** A bit takes a byte. */
  void putInteger(ByteBuffer bytes, long value) {
    for (int shift = 0; shift < bitsOf(type); shift += 8) bytes.put((byte) (value >> shift));
  }

  private boolean isUnsigned() {
    return type == ScalarType.BIT || type == ScalarType.UINT8 || type == ScalarType.UINT16
        || type == ScalarType.UINT32 || type == ScalarType.UINT64;
  }

  private boolean holds(BigInteger value, int javaBits) {
    if (value.bitLength() < Long.SIZE)
      return holds(value.longValue(), javaBits);
    return type == ScalarType.UINT64 && value.signum() > 0 && value.bitLength() == Long.SIZE;
  }

  /** Null for a number that is not whole. */
  private static BigInteger wholeOf(Number value) {
    boolean isBinary = value instanceof Float || value instanceof Double;
    try {
      return (isBinary ? new BigDecimal(value.doubleValue()) : new BigDecimal(value.toString()))
          .toBigIntegerExact();
    } catch (ArithmeticException | NumberFormatException notWhole) {
      return null;
    }
  }

  private static int javaBitsOf(Number value) {
    if (value instanceof Byte)
      return Byte.SIZE;
    if (value instanceof Short)
      return Short.SIZE;
    if (value instanceof Integer)
      return Integer.SIZE;
    return value instanceof Long ? Long.SIZE : 0;
  }

  // Half floats travel as the bits of a short.
  private static boolean isPrimitiveReal(ScalarType type) {
    return type == ScalarType.FLOAT32 || type == ScalarType.FLOAT64;
  }

  private static long bitsIn(java.nio.Buffer host) {
    return (long) host.remaining() * bitsOf(Nio.of(host).type);
  }

  private ByteBuffer oneItem() {
    return ByteBuffer.allocate((int) bytesFor(1)).order(ByteOrder.nativeOrder());
  }
}
