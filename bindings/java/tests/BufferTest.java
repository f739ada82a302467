import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import gpuemit.Buffer;
import gpuemit.Compaction;
import gpuemit.Comparison;
import gpuemit.Condition;
import gpuemit.GpuEmitException;
import gpuemit.Moves;
import gpuemit.Option;
import gpuemit.OutputOverflowException;
import gpuemit.RegisterOption;
import gpuemit.ScalarType;
import gpuemit.Status;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BufferTest extends OnDevice {
  @Test
  void arraysOfEveryTypeComeBack() {
    assertArrayEquals(new byte[] {1, -2}, context.copyOf(new byte[] {1, -2}).toByteArray());
    assertArrayEquals(new short[] {1, -2}, context.copyOf(new short[] {1, -2}).toShortArray());
    assertArrayEquals(new long[] {1L << 40}, context.copyOf(new long[] {1L << 40}).toLongArray());
    assertArrayEquals(new float[] {-0f}, context.copyOf(new float[] {-0f}).toFloatArray());
    assertArrayEquals(new double[] {0.1}, context.copyOf(new double[] {0.1}).toDoubleArray());
    assertArrayEquals(new short[] {'a'}, context.copyOf(CharBuffer.wrap("a")).toShortArray());
    assertHolds(ints());
  }

  @Test
  void largeArraysOfWideItemsGoInPieces() {
    int[] scalars = new Random(1).ints(3 * 250_001).toArray();
    Buffer triples = context.copyOf(IntBuffer.wrap(scalars), ScalarType.INT32, 3);
    assertEquals(250_001, triples.length());
    assertEquals(3, triples.width());
    assertHolds(triples, scalars);
  }

  @Test
  void bitsArePackedAndTheirNeighboursStay() {
    BitSet bits = BitSet.valueOf(new long[] {0b10_0000_0101});
    bits.set(9_000_000);
    Buffer buffer = context.copyOf(bits, 9_000_003);
    assertEquals(bits, buffer.toBitSet());
    byte[] target = {-1};
    buffer.read(0, 3, ByteBuffer.wrap(target));
    assertEquals((byte) 0b1111_1101, target[0]);
  }

  @Test
  void booleansAreAMask() {
    Buffer indices = room(5);
    boolean[] mask = {true, false, false, true, true};
    Compaction.indices(context.copyOf(mask).nonzero(), indices);
    assertHolds(indices, 0, 3, 4);
  }

  @Test
  void anNioBufferStartsAtItsPosition() {
    IntBuffer direct = direct(12).asIntBuffer().put(new int[] {1, 2, 300});
    IntBuffer heap = IntBuffer.wrap(new int[] {1, 2, 300});
    direct.position(1);
    heap.position(1);
    for (Buffer values :
        Arrays.asList(context.register(direct), context.copyOf(direct), context.copyOf(heap))) {
      assertEquals(2, values.length());
      assertHolds(values.filter(values.compare(Comparison.GT, 100)), 300);
    }
    assertEquals(1, direct.position());
    assertEquals(1, heap.position());
  }

  @Test
  void registeredMemoryIsShared() {
    IntBuffer memory = direct(12).asIntBuffer();
    Buffer values = context.register(memory, RegisterOption.PIN);
    memory.put(new int[] {0, 7, 8});
    assertEquals(2, Compaction.compact(values, values.nonzero(), values));
    assertEquals(7, memory.get(0));
    assertHolds(context.registerAddress(values.address(), ScalarType.INT32, 1, 2), 7, 8);
  }

  @Test
  void whatWouldBeMisreadIsRefused() {
    ByteBuffer big = ByteBuffer.allocateDirect(8);
    assertRefused("big-endian", () -> context.register(big.asIntBuffer()));
    assertRefused("big-endian", () -> context.register(big, ScalarType.UINT8, 8));
    assertRefused("big-endian", () -> context.copyOf(big, ScalarType.INT32, 1));
    assertRefused("direct", () -> context.register(IntBuffer.allocate(1)));
    assertRefused("whole number", () -> context.register(direct(7), ScalarType.INT32, 1));
    assertRefused("INT32", () -> ints(1).toFloatArray());
    assertThrows(IndexOutOfBoundsException.class, () -> ints(1, 2).read(0, 2, direct(4)));
  }

  @Test
  void aReadOnlyNioBufferIsNeverWritten() {
    IntBuffer memory = direct(4).asIntBuffer().asReadOnlyBuffer();
    assertRefused("read-only", () -> Moves.copy(ints(1), context.register(memory)));
    assertThrows(ReadOnlyBufferException.class, () -> ints(1).read(0, memory));
  }

  @Test
  void writesExtendTheLengthUpToTheCapacity() {
    Buffer buffer = room(3);
    buffer.write(0, IntBuffer.wrap(new int[] {1, 2}));
    buffer.write(1, direct(8).asIntBuffer().put(0, 5).put(1, 6));
    for (IntBuffer more : Arrays.asList(IntBuffer.allocate(2), direct(8).asIntBuffer())) {
      assertEquals(
          4, assertThrows(OutputOverflowException.class, () -> buffer.write(2, more)).required());
    }
    assertHolds(buffer, 1, 5, 6);
  }

  @Test
  void lengthsMoveBetweenBuffers() {
    Buffer buffer = ints(1, 2, 3, 4);
    Buffer length = room(1);
    buffer.slice(1, 2).storeLength(length);
    buffer.loadLength(length);
    assertHolds(buffer, 1, 2);
    buffer.setLength(3);
    assertHolds(buffer, 1, 2, 3);
  }

  @Test
  void aLengthIsShared() {
    Buffer output = room(4);
    Buffer buffer = ints(1, 2, 3);
    long address = buffer.shareLength(room(3), output);
    assertHolds(output, 0, 0, 0);
    try (Buffer number = context.registerAddress(address, ScalarType.INT64, 1, 1)) {
      assertArrayEquals(new long[] {3}, number.toLongArray());
    }
    assertHolds(buffer, 1, 2, 3);
  }

  @Test
  void itemsMayBeWiderThanTheStage() {
    int width = 300_001;
    int[] images = new Random(1).ints(3 * width).toArray();
    Buffer buffer = context.copyOf(IntBuffer.wrap(images), ScalarType.INT32, width);
    assertArrayEquals(Arrays.copyOfRange(images, width, 3 * width),
        buffer.filter(ints(0, 1, 1).nonzero()).toIntArray());
  }

  @Test
  void anOutputMayBeMeantToBeCutShort() {
    Buffer firstTwo = room(2);
    Buffer needed = room(1);
    Compaction.indices(mask(1, 0, 1, 1), firstTwo, Option.NO_WAIT);
    firstTwo.storeRequired(needed);
    assertHolds(firstTwo, 0, 2);
    assertHolds(needed, 3);
  }

  @Test
  void aFaultShowsThroughAnyView() {
    Buffer whole = ints(1, 2, 3);
    Moves.scatter(ints(9), ints(2), whole.slice(1, 2));
    assertEquals(
        Status.INVALID_DATA, assertThrows(GpuEmitException.class, whole::toIntArray).status());
  }

  @Test
  void conditionsCompareExactlyAndCombine() {
    Buffer reals = context.copyOf(new float[] {0.1f, 0.1f, Float.NaN, 2});
    assertEquals(3, reals.compare(Comparison.GT, 0.1).count());
    assertEquals(3, reals.compare(Comparison.EQ, reals).count());
    assertEquals(2, reals.finite().and(reals.changes()).count());
    assertEquals(2, reals.finite().negate().or(reals.compare(Comparison.GE, 2)).count());
    Buffer huge = context.copyOf(LongBuffer.wrap(new long[] {-1, 1}), ScalarType.UINT64, 1);
    assertEquals(1, huge.compareUnsigned(Comparison.GT, Long.MIN_VALUE).count());
    assertEquals(2, context.copyOf(new byte[] {1, 2, -3}).among((byte) -3, (byte) 1).count());
  }

  @Test
  void validityBitsNeedNotFillTheirLastByte() {
    ByteBuffer validity = direct(75_072).put(75_071, (byte) -1);
    Condition any = context.register(direct(600_572)).finite();
    for (Buffer valid : Arrays.asList(context.register(validity, ScalarType.BIT, 1, 600_572),
             context.copyOf(validity, ScalarType.BIT, 1, 600_572))) {
      assertEquals(4, valid.nonzero().and(any).count());
    }
    assertEquals(600_576, context.register(validity, ScalarType.BIT, 1, 0).capacity());
    assertThrows(IndexOutOfBoundsException.class,
        () -> context.register(validity, ScalarType.BIT, 1, 600_577));
  }

  @Test
  void resultsHaveJustTheirSize() {
    Buffer values = ints(5, 6, 7, 8);
    Buffer kept = values.filter(mask(0, 1, 0, 1));
    Buffer picked = values.gather(ints(3, 3, 0));
    Buffer copies = values.repeat(ints(0, 5, 0, 1));
    Buffer places = mask(0, 0, 1).indices();
    assertHolds(kept, 6, 8);
    assertHolds(picked, 8, 8, 5);
    assertHolds(copies, 6, 6, 6, 6, 6, 8);
    assertArrayEquals(new long[] {2}, places.toLongArray());
    for (Buffer result : Arrays.asList(kept, picked, copies, places, ints(1).filter(mask(0)))) {
      assertEquals(result.length(), result.capacity());
    }
    Buffer beyond = ints(4);
    long before = context.bytesInBuffers();
    assertThrows(GpuEmitException.class, () -> values.gather(beyond));
    assertTrue(context.bytesInBuffers() <= before);
  }

  @Test
  void aFilteredBufferGrowsOnlyWhenAsked() {
    Buffer kept = ints(5, 6, 7, 8).filter(mask(0, 1, 0, 0));
    assertThrows(OutputOverflowException.class, () -> Compaction.append(ints(1), kept));
    kept.reserve(2);
    Compaction.append(ints(1), kept);
    assertHolds(kept, 6, 1);
  }

  @Test
  void theHeadStopsAtTheLength() {
    Buffer values = ints(1, 2, 3, 4);
    values.setLength(2);
    assertHolds(values.head(3), 1, 2);
    assertHolds(values.head(1), 1);
    assertRefused("most", () -> values.head(-1));
  }

  @Test
  void ownNativeCodeTakesAHandle() {
    Buffer values = ints(1, 2, 3);
    assertEquals(3, OwnCode.lengthOf(values.handle()));
    values.close();
    assertEquals(-1, OwnCode.lengthOf(values.handle()));
  }

  @Test
  void aFieldIsAnInput() {
    Buffer records = context.copyOf(IntBuffer.wrap(new int[] {7, 0, 8, 2}), ScalarType.INT32, 2);
    Buffer first = records.field(0, ScalarType.INT32);
    Buffer second = records.field(4, ScalarType.INT32);
    assertHolds(first.filter(second.nonzero()), 8);
    assertHolds(first.gather(ints(1, 0)), 8, 7);
    assertHolds(ints(5, 6).repeat(second), 6, 6);
    Buffer column = room(2);
    Moves.copy(second, column);
    assertHolds(column, 0, 2);
  }

  @Test
  void recordsAreFilteredByAField() {
    Buffer records = context.copyOf(IntBuffer.wrap(new int[] {1, 0, 2, 9}), ScalarType.INT32, 2);
    assertHolds(records.filter(records.field(4, ScalarType.INT32).nonzero()), 2, 9);
  }
}
