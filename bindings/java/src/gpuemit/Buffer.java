package gpuemit;

import static gpuemit.Calls.check;
import static gpuemit.Calls.query;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * An array with a type, a width, a capacity and a length. It keeps its context alive.
 *
 * <p>No method moves an NIO buffer's position or limit.
 */
public final class Buffer extends Resource {
  private final Context context;
  final Shape shape;
  /** A table's column is tested by value, and its shape may be that of a dictionary's codes. */
  final boolean isColumn;

  Buffer(Context context, Shape shape, Resource source, Function<long[], Status> create) {
    this(context, shape, false, source, create);
  }

  Buffer(Context context, Shape shape, boolean isColumn, Resource source,
      Function<long[], Status> create) {
    super(context, create, NativeJNI::gpuemit_buffer_destroy, source);
    this.context = context;
    this.shape = shape;
    this.isColumn = isColumn;
  }

  /** Returns the context that this belongs to. */
  public Context context() {
    return context;
  }

  /** Returns the type of each scalar. */
  public ScalarType type() {
    return shape.type;
  }

  /** Returns how many scalars an item has. */
  public long width() {
    return shape.width;
  }

  /** Returns how many items this can hold. */
  public long capacity() {
    return query(capacity -> Native.gpuemit_buffer_describe(this, null, null, capacity));
  }

  /** Returns the first item's address, for other libraries. {@link #reserve} may change it. */
  public long address() {
    return query(address -> Native.gpuemit_buffer_data(this, address));
  }

  /** Waits, and returns how many items this holds. */
  public long length() {
    return query(length -> Native.gpuemit_buffer_length(this, length), this);
  }

  /**
   * Waits, and returns the length that the call which overflowed this needed; else its length.
   * Calls after that one did no work and are not counted. A result above the capacity is the report
   * of that overflow, which is not thrown.
   */
  public long required() {
    long[] required = {0};
    Status status = Native.gpuemit_buffer_required(this, required);
    if (status != Status.OVERFLOW || required[0] <= capacity())
      check(status);
    return required[0];
  }

  /** Sets the length, and leaves the memory as it is. */
  public void setLength(long length) {
    check(Native.gpuemit_buffer_set_length(this, length));
  }

  /**
   * Gives the length to the buffers that your own kernel will fill, with no wait. Returns where on
   * the device the kernel reads, as a 64-bit integer, how many items it may use.
   */
  public long shareLength(Buffer... outputs) {
    return query(length
        -> Native.gpuemit_buffer_share_length(this, outputs.length, outputs, length),
        outputs);
  }

  /** Puts the length into a buffer of one integer, with no wait. */
  public void storeLength(Buffer destination) {
    check(Native.gpuemit_buffer_store_length(this, destination));
  }

  /**
   * Puts how many items the last call needed here into a buffer of one integer, with no wait, and
   * clears the overflow if they did not fit. It is for outputs that are meant to be cut short.
   */
  public void storeRequired(Buffer destination) {
    check(Native.gpuemit_buffer_store_required(this, destination));
  }

  /** Takes the length from a buffer's first integer, with no wait. */
  public void loadLength(Buffer source) {
    check(Native.gpuemit_buffer_load_length(this, source), this);
  }

  /** Grows a buffer that is not registered or a slice, and keeps its items. */
  public void reserve(long capacity) {
    Calls.checkAllocation(() -> Native.gpuemit_buffer_reserve(this, capacity));
    weigh();
  }

  /** Makes a window into the capacity, which starts full and has a length of its own. */
  public Buffer slice(long first, long length) {
    return new Buffer(context, shape, isColumn, this,
        made -> Native.gpuemit_buffer_slice(this, first, length, made));
  }

  /** Waits, and makes a slice of the first {@code most} items, or of all if there are fewer. */
  public Buffer head(long most) {
    Calls.require(most >= 0, "most: must not be negative");
    return slice(0, Math.min(most, length()));
  }

  /**
   * Makes a read-only view of one scalar in every item. It serves in conditions, as the input of a
   * compaction, a gather or a copy, as counts or keys, and as a kernel's array.
   */
  public Buffer field(long byteOffset, ScalarType type) {
    return new Buffer(context, new Shape(type, 1), this,
        made -> Native.gpuemit_buffer_field(this, byteOffset, type, made));
  }

  /** Waits, and copies an NIO buffer's remaining items in, extending the length to cover them. */
  public void write(long first, java.nio.Buffer source) {
    write(first, shape.itemsIn(source), source);
  }

  /** Waits, and copies {@code length} items in. Bits come packed in a {@code ByteBuffer}. */
  public void write(long first, long length, java.nio.Buffer source) {
    Transfers.write(this, first, length, source);
  }

  /** Waits, and fills an NIO buffer from its position to its limit. */
  public void read(long first, java.nio.Buffer target) {
    read(first, shape.itemsIn(target), target);
  }

  /** Waits, and copies {@code length} items out. Bits go packed into a {@code ByteBuffer}. */
  public void read(long first, long length, java.nio.Buffer target) {
    Transfers.read(this, first, length, target);
  }

  /** Waits, and copies the bytes of all items, of any type. */
  public byte[] toByteArray() {
    return readAll(1, size -> ByteBuffer.allocate(size).order(ByteOrder.nativeOrder())).array();
  }

  /**
   * Waits, and copies the scalars of all items, of {@code INT16} or {@code UINT16}; or the bits of
   * half floats.
   */
  public short[] toShortArray() {
    return readAll(Short.BYTES, ShortBuffer::allocate).array();
  }

  /** Waits, and copies the scalars of all items, of {@code INT32} or {@code UINT32}. */
  public int[] toIntArray() {
    return readAll(Integer.BYTES, IntBuffer::allocate).array();
  }

  /** Waits, and copies the scalars of all items, of {@code INT64} or {@code UINT64}. */
  public long[] toLongArray() {
    return readAll(Long.BYTES, LongBuffer::allocate).array();
  }

  /**
   * Waits, and copies the scalars of all items, of {@code FLOAT32}, {@code FLOAT16} or {@code
   * BFLOAT16}.
   */
  public float[] toFloatArray() {
    Halves halves = Halves.of(type());
    if (halves == null)
      return readAll(Float.BYTES, FloatBuffer::allocate).array();
    short[] bits = toShortArray();
    float[] items = new float[bits.length];
    for (int i = 0; i < items.length; i++) items[i] = halves.widen(bits[i]);
    return items;
  }

  /** Waits, and copies the scalars of all items, of {@code FLOAT64}. */
  public double[] toDoubleArray() {
    return readAll(Double.BYTES, DoubleBuffer::allocate).array();
  }

  /** Waits, and copies all items of a buffer of {@code BIT}. */
  public BitSet toBitSet() {
    Calls.require(type() == ScalarType.BIT, "the buffer is not of BIT");
    return BitSet.valueOf(toByteArray());
  }

  /** Waits, and returns the items that a condition keeps, in a new buffer of just that size. */
  public Buffer filter(Condition keep) {
    Calls.require(keep != null, "keep: is null");
    return context.filled(
        shape, keep.count(), result -> Compaction.compact(this, keep, result, Option.GROW));
  }

  /** Waits, and returns the item at each index, in a new buffer of just that size. */
  public Buffer gather(Buffer indices) {
    return context.filled(shape, indices.length(),
        result -> Moves.gather(Arrays.asList(this), indices, Arrays.asList(result), Option.GROW));
  }

  /** Waits, and returns each item as often as its count says, in a new buffer of just that size. */
  public Buffer repeat(Buffer counts) {
    return context.filled(shape, 0, result -> Emission.repeat(this, counts, result, Option.GROW));
  }

  /** Keeps the items that are not zero. NaN is not zero; -0.0 is. */
  public Condition nonzero() {
    return condition(made -> Native.gpuemit_condition_nonzero(this, made));
  }

  /**
   * Compares each item with an integer, exactly. An unsigned item travels in the Java type of its
   * size, so for {@code UINT64} the value's bits are taken as unsigned.
   */
  public Condition compare(Comparison comparison, long value) {
    return compare(comparison, value, Long.SIZE);
  }

  /** As {@link #compare(Comparison, long)}. For {@code UINT32} the bits are taken as unsigned. */
  public Condition compare(Comparison comparison, int value) {
    return compare(comparison, value, Integer.SIZE);
  }

  /** As {@link #compare(Comparison, long)}. For {@code UINT16} the bits are taken as unsigned. */
  public Condition compare(Comparison comparison, short value) {
    return compare(comparison, value, Short.SIZE);
  }

  /** As {@link #compare(Comparison, long)}. For {@code UINT8} the bits are taken as unsigned. */
  public Condition compare(Comparison comparison, byte value) {
    return compare(comparison, value, Byte.SIZE);
  }

  /** Compares each item with a real number, exactly: {@code 0.1f} is above 0.1. */
  public Condition compare(Comparison comparison, double value) {
    return condition(made -> Native.gpuemit_condition_compare_real(this, comparison, value, made));
  }

  /** Compares each row of a table's column of numbers with one that is written in decimal. */
  public Condition compare(Comparison comparison, BigDecimal value) {
    Calls.require(value != null, "value: is null");
    return condition(
        made -> Native.gpuemit_condition_compare_decimal(this, comparison, value.toString(), made));
  }

  /** Compares each item with the same item of another buffer of the same type. */
  public Condition compare(Comparison comparison, Buffer other) {
    Function<long[], Status> create =
        made -> Native.gpuemit_condition_compare_columns(this, comparison, other, made);
    return new Condition(context, create, this, other);
  }

  /** Compares each item with an integer whose 64 bits are taken as unsigned. */
  public Condition compareUnsigned(Comparison comparison, long value) {
    return condition(made -> Native.gpuemit_condition_compare_uint(this, comparison, value, made));
  }

  /** Compares each item with an integer whose 32 bits are taken as unsigned. */
  public Condition compareUnsigned(Comparison comparison, int value) {
    return compareUnsigned(comparison, Integer.toUnsignedLong(value));
  }

  /** Compares each item with an integer whose 16 bits are taken as unsigned. */
  public Condition compareUnsigned(Comparison comparison, short value) {
    return compareUnsigned(comparison, Short.toUnsignedLong(value));
  }

  /** Compares each item with an integer whose 8 bits are taken as unsigned. */
  public Condition compareUnsigned(Comparison comparison, byte value) {
    return compareUnsigned(comparison, Byte.toUnsignedLong(value));
  }

  /** Keeps the items, of {@code INT8} or {@code UINT8}, that are one of the given bytes. */
  public Condition among(byte... bytes) {
    return condition(made -> Native.gpuemit_condition_among_bytes(this, bytes, bytes.length, made));
  }

  /**
   * Waits, and keeps the items that equal one of up to 2^24 integers. For {@code UINT32} their bits
   * are taken as unsigned.
   */
  public Condition among(int... values) {
    Members members = Members.of(this, values.length);
    for (int value : values) members.add(value, Integer.SIZE);
    return members.condition();
  }

  /** As {@link #among(int...)}. For {@code UINT16} their bits are taken as unsigned. */
  public Condition among(short... values) {
    Members members = Members.of(this, values.length);
    for (short value : values) members.add(value, Short.SIZE);
    return members.condition();
  }

  /** As {@link #among(int...)}. For {@code UINT64} their bits are taken as unsigned. */
  public Condition among(long... values) {
    Members members = Members.of(this, values.length);
    for (long value : values) members.add(value, Long.SIZE);
    return members.condition();
  }

  /** As {@link #among(int...)}, exactly: {@code 0.1f} is not 0.1, and NaN equals nothing. */
  public Condition among(double... values) {
    Members members = Members.of(this, values.length);
    for (double value : values) members.add(value);
    return members.condition();
  }

  /** As {@link #among(int...)}, for an NIO buffer's remaining scalars, of this buffer's type. */
  public Condition among(java.nio.Buffer values) {
    Calls.require(type() != ScalarType.BIT, "values: give those of a BIT as integers");
    long count = new Shape(type(), 1).itemsIn(values);
    Members members = new Members(this, count, false);
    members.addAll(values, (int) count);
    return members.condition();
  }

  /** Waits, and keeps the rows of a table's column of numbers that equal one of these. */
  public Condition among(BigDecimal... values) {
    Members members = new Members(this, values.length, true);
    for (BigDecimal value : values) members.add(value);
    return members.condition();
  }

  /** Waits, and keeps the rows of a table's column of text that equal one of these strings. */
  public Condition among(String... values) {
    return Members.amongStrings(this, values);
  }

  /** Keeps the items that are neither infinite nor NaN. */
  public Condition finite() {
    return condition(made -> Native.gpuemit_condition_finite(this, made));
  }

  /** Keeps item 0 and each item that differs from the one before: the starts of runs. */
  public Condition changes() {
    return condition(made -> Native.gpuemit_condition_changes(this, made));
  }

  Condition condition(Function<long[], Status> create) {
    return new Condition(context, create, this);
  }

  /** For a created buffer that may have grown. */
  void weigh() {
    lifetime.weigh(shape.bytesFor(capacity()));
  }

  /** A column that is stored unsigned may be a dictionary's codes, whose values have signs. */
  void refuseIfAmbiguous(long value, int givenBits) {
    if (isColumn && value < 0 && shape.travelsIn(givenBits)) {
      throw new IllegalArgumentException("value: " + value
          + " may be negative or unsigned for this column; give a BigDecimal, or a Java type of "
          + "another size, or use compareUnsigned");
    }
  }

  private Condition compare(Comparison comparison, long value, int givenBits) {
    if (value < 0 && shape.travelsIn(givenBits)) {
      refuseIfAmbiguous(value, givenBits);
      return compareUnsigned(comparison, Shape.unsigned(value, givenBits));
    }
    return condition(made -> Native.gpuemit_condition_compare_int(this, comparison, value, made));
  }

  private <B extends java.nio.Buffer> B readAll(int scalarBytes, IntFunction<B> allocate) {
    long length = length();
    B target = allocate.apply(Math.toIntExact(shape.bytesFor(length) / scalarBytes));
    read(0, length, target);
    return target;
  }
}
