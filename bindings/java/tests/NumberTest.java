import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import gpuemit.Buffer;
import gpuemit.Comparison;
import gpuemit.Moves;
import gpuemit.ScalarType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** How Java's numbers become half floats and the members of sets. */
class NumberTest extends OnDevice {
  private static final ScalarType[] HALVES = {ScalarType.FLOAT16, ScalarType.BFLOAT16};

  @Test
  void halvesHaveTheirKnownBits() {
    float[] values = {1, -2, 65504, 65520, 0x1p-24f, -0f, Float.NaN};
    assertArrayEquals(shorts(0x3C00, 0xC000, 0x7BFF, 0x7C00, 1, 0x8000, 0x7E00),
        context.copyOf(values, ScalarType.FLOAT16).toShortArray());
    assertArrayEquals(shorts(0x3F80, 0xC000, 0x4780, 0x4780, 0x3380, 0x8000, 0x7FC0),
        context.copyOf(values, ScalarType.BFLOAT16).toShortArray());
    assertRefused("INT32", () -> context.copyOf(values, ScalarType.INT32));
  }

  @Test
  void everyHalfWidensInOrderAndTiesRoundToEven() {
    for (ScalarType type : HALVES) {
      short[] bits = new short[type == ScalarType.FLOAT16 ? 0x7C00 : 0x7F80];
      for (int i = 0; i < bits.length; i++) bits[i] = (short) i;
      Buffer all = context.copyOf(ShortBuffer.wrap(bits), type, 1);
      float[] wide = all.toFloatArray();
      assertArrayEquals(bits, context.copyOf(wide, type).toShortArray());
      for (int i = 0; i < bits.length; i += 997) {
        assertEquals(i, all.compare(Comparison.LT, wide[i]).count());
      }
      float[] ties = new float[bits.length - 1];
      short[] even = new short[ties.length];
      for (int i = 0; i < ties.length; i++) {
        ties[i] = (float) (((double) wide[i] + wide[i + 1]) / 2);
        even[i] = (short) (i + i % 2);
      }
      assertArrayEquals(even, context.copyOf(ties, type).toShortArray());
    }
  }

  @Test
  void halvesAreItemsAndKernelScalars() {
    for (ScalarType type : HALVES) {
      Buffer halves = context.copyOf(new float[] {0.5f, 2, 8}, type);
      Moves.shift(halves, 1, 1.5, halves);
      Buffer large = context.allocate(type, 3);
      context.kernel("if (x[i] > least) out.emit(x[i]);")
          .bindInput("x", halves)
          .bindScalar("least", type, 1.75)
          .bindOutput("out", large, 1)
          .run(halves);
      assertArrayEquals(new float[] {2, 8, 1.5f}, halves.toFloatArray());
      assertArrayEquals(new float[] {2, 8}, large.toFloatArray());
      assertEquals(2, halves.among(1.5, 8, 2.0001).count());
    }
  }

  @Test
  void aSetAgreesWithASerialModel() {
    Random random = new Random(18);
    for (int size : new int[] {0, 1, 7, 300, 5000}) {
      int[] items = random.ints(3000, -4000, 4000).toArray();
      int[] set = random.ints(size, -4000, 4000).sorted().toArray();
      Buffer column = ints(items);
      assertHolds(column.filter(column.among(set)),
          Arrays.stream(items).filter(item -> Arrays.binarySearch(set, item) >= 0).toArray());
    }
  }

  @Test
  void aSetComparesExactly() {
    assertEquals(1, ints(1, 2).among(2L, (1L << 32) + 1).count());
    assertEquals(1, ints(1, 2).among(1.5, 2, 1e30, Double.NaN).count());
    Buffer reals = context.copyOf(new float[] {0.1f, 0, Float.NaN, 1 << 24});
    assertEquals(1, reals.among(0.1, -0.0, Double.NaN).count());
    assertEquals(1, reals.among(0.1f).count());
    assertEquals(0, reals.among((1 << 24) + 1).count());
    assertEquals(2, reals.among(FloatBuffer.wrap(new float[] {0.1f, 0})).count());
    assertRefused("FLOAT32", () -> reals.among(ShortBuffer.allocate(1)));
    Buffer bytes = context.copyOf(ByteBuffer.wrap(new byte[] {-1, 1}), ScalarType.UINT8, 1);
    assertEquals(1, bytes.among(255, 257).count());
    assertEquals(0, bytes.among(-1).count());
    Buffer huge = context.copyOf(direct(8).putLong(0, Long.MIN_VALUE), ScalarType.UINT64, 1);
    assertEquals(1, huge.among(Long.MIN_VALUE).count());
    assertEquals(1, huge.among(0x1p63).count());
    assertEquals(0, huge.among(-0x1p63).count());
    assertEquals(2, context.copyOf(BitSet.valueOf(new long[] {1}), 3).among(0, 2).count());
  }

  @Test
  void anUnsignedItemEqualsItselfAsReadBack() {
    Buffer addresses = context.copyOf(IntBuffer.wrap(new int[] {0xC0A80001}), ScalarType.UINT32, 1);
    assertEquals(1, addresses.compareUnsigned(Comparison.EQ, 0xC0A80001).count());
    assertEquals(1, addresses.compare(Comparison.EQ, addresses.toIntArray()[0]).count());
    assertEquals(1, addresses.compare(Comparison.EQ, 0xC0A80001L).count());
    assertEquals(1, addresses.compare(Comparison.GT, -1L).count());
    Buffer longs = context.copyOf(LongBuffer.wrap(new long[] {-5}), ScalarType.UINT64, 1);
    assertEquals(1, longs.compare(Comparison.EQ, longs.toLongArray()[0]).count());
    Buffer ports = context.copyOf(ShortBuffer.wrap(shorts(50000)), ScalarType.UINT16, 1);
    short port = ports.toShortArray()[0];
    assertEquals(1, ports.compare(Comparison.EQ, port).count());
    assertEquals(1, ports.compareUnsigned(Comparison.EQ, port).count());
    assertEquals(1, ports.among(port).count());
    Buffer bytes = context.copyOf(ByteBuffer.wrap(new byte[] {-1}), ScalarType.UINT8, 1);
    assertEquals(1, bytes.compare(Comparison.EQ, bytes.toByteArray()[0]).count());
    assertEquals(1, bytes.compareUnsigned(Comparison.EQ, (byte) -1).count());
    assertEquals(1, ints(-1).compare(Comparison.EQ, (short) -1).count());
  }

  @Test
  void aNumberThatDoesNotFitIsRefused() {
    Buffer signed = room(1);
    for (Number value : Arrays.<Number>asList(3_000_000_000L, 3e9, 0.5, Double.NaN,
             BigInteger.ONE.shiftLeft(64), new BigDecimal("1.00000000000000000001"))) {
      assertRefused("does not fit INT32", () -> Moves.fill(value, 1, signed));
    }
    Buffer unsigned = context.allocate(ScalarType.UINT32, 1);
    Moves.fill(3_000_000_000L, 1, unsigned);
    assertHolds(unsigned, (int) 3_000_000_000L);
    Moves.fill(-2, 1, unsigned);
    assertHolds(unsigned, -2);
    assertRefused("UINT32", () -> Moves.fill(-2L, 1, unsigned));
    assertRefused("INT64", () -> Moves.fill(0x1p63, 1, context.allocate(ScalarType.INT64, 1)));
    assertRefused("FLOAT32", () -> Moves.fill(1e39, 1, context.allocate(ScalarType.FLOAT32, 1)));
    assertRefused("INT8", () -> context.kernel("").bindScalar("k", ScalarType.INT8, 200));
  }

  private static short[] shorts(int... bits) {
    short[] narrow = new short[bits.length];
    for (int i = 0; i < bits.length; i++) narrow[i] = (short) bits[i];
    return narrow;
  }
}
