package gpuemit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** What one item is made of, and how Java values become items. */
record Shape(ScalarType type, long width) {
  static int bitsOf(ScalarType type) {
    return switch (type) {
      case BIT -> 1;
      case INT8, UINT8 -> 8;
      case INT16, UINT16 -> 16;
      case INT32, UINT32, FLOAT32 -> 32;
      case INT64, UINT64, FLOAT64 -> 64;
    };
  }

  static boolean isReal(ScalarType type) {
    return type == ScalarType.FLOAT32 || type == ScalarType.FLOAT64;
  }

  long bits() {
    return Math.multiplyExact(width, bitsOf(type));
  }

  long bytesFor(long items) {
    return (Math.multiplyExact(items, bits()) + 7) / 8;
  }

  /** Counts the items from position to limit, and refuses what would be misread. */
  long itemsIn(java.nio.Buffer host) {
    Nio kind = Nio.of(host);
    boolean alike = bitsOf(kind.type) == bitsOf(type) && isReal(kind.type) == isReal(type);
    if (kind != Nio.BYTE && !alike) {
      throw new IllegalArgumentException("the buffer is of " + type + ", not of " + kind.type);
    }
    Calls.require(bits() <= 8 || kind.order.apply(host) == ByteOrder.nativeOrder(),
        "the NIO buffer is big-endian: call order(ByteOrder.nativeOrder()) before filling it");
    Calls.require(width > 0, "width: must be at least 1");
    long hostBits = (long) host.remaining() * bitsOf(kind.type);
    Calls.require(hostBits % bits() == 0, "the NIO buffer does not hold a whole number of items");
    return hostBits / bits();
  }

  byte[] encode(java.nio.Buffer item) {
    Calls.require(itemsIn(item) == 1, "the NIO buffer must hold exactly one item");
    ByteBuffer bytes = oneItem();
    Nio kind = Nio.of(item);
    kind.copy.accept(item.duplicate(), kind.view.apply(bytes));
    return bytes.array();
  }

  /** An integer may be given in the signed or the unsigned range of its size. */
  byte[] encode(Number value) {
    Calls.require(width == 1, "an item of several scalars must be given as an NIO buffer");
    ByteBuffer bytes = oneItem();
    if (type == ScalarType.FLOAT32) return bytes.putFloat(value.floatValue()).array();
    if (type == ScalarType.FLOAT64) return bytes.putDouble(value.doubleValue()).array();
    long whole = value.longValue();
    long above = whole >> (bits() - 1);
    if (whole != value.doubleValue() || above < -1 || above > 1) {
      throw new IllegalArgumentException(value + " does not fit " + type);
    }
    for (; bytes.hasRemaining(); whole >>= 8) bytes.put((byte) whole);
    return bytes.array();
  }

  private ByteBuffer oneItem() {
    return ByteBuffer.allocate((int) bytesFor(1)).order(ByteOrder.nativeOrder());
  }
}
