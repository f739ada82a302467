package gpuemit;

import static gpuemit.Calls.check;
import static gpuemit.Calls.query;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.BitSet;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * An array with a type, a width, a capacity and a length. It keeps its context alive.
 *
 * <p>The collector does not see device memory, so close a large buffer, or its context, when done.
 * No method moves an NIO buffer's position or limit.
 */
public final class Buffer extends Resource {
  private final Context context;
  final Shape shape;

  Buffer(Context context, Shape shape, Object memory, Resource source,
      Function<long[], Status> create) {
    super(create, NativeJNI::gpuemit_buffer_destroy, memory, source);
    this.context = context;
    this.shape = shape;
  }

  /** Returns the context that this belongs to. */
  public Context context() {
    return context;
  }

  /** Returns the type of each scalar. */
  public ScalarType type() {
    return shape.type();
  }

  /** Returns how many scalars an item has. */
  public long width() {
    return shape.width();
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

  /** Puts the length into a buffer of one integer, with no wait. */
  public void storeLength(Buffer destination) {
    check(Native.gpuemit_buffer_store_length(this, destination));
  }

  /** Takes the length from a buffer's first integer, with no wait. */
  public void loadLength(Buffer source) {
    check(Native.gpuemit_buffer_load_length(this, source), this);
  }

  /** Grows a buffer that is not registered or a slice, and keeps its items. */
  public void reserve(long capacity) {
    check(Native.gpuemit_buffer_reserve(this, capacity));
  }

  /** Makes a window into the capacity, which starts full and has a length of its own. */
  public Buffer slice(long first, long length) {
    return new Buffer(
        context, shape, null, this, made -> Native.gpuemit_buffer_slice(this, first, length, made));
  }

  /** Makes a read-only view of one scalar in every item, for conditions. */
  public Buffer field(long byteOffset, ScalarType type) {
    return new Buffer(context, new Shape(type, 1), null, this,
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

  /** Waits, and copies the scalars of all items, of {@code INT16} or {@code UINT16}. */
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

  /** Waits, and copies the scalars of all items, of {@code FLOAT32}. */
  public float[] toFloatArray() {
    return readAll(Float.BYTES, FloatBuffer::allocate).array();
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

  /** Returns a new buffer, of this one's capacity, with the items that a condition keeps. */
  public Buffer filter(Condition keep) {
    Buffer kept = context.allocate(type(), width(), capacity());
    Compaction.compact(this, keep, kept);
    return kept;
  }

  /** Keeps the items that are not zero. NaN is not zero; -0.0 is. */
  public Condition nonzero() {
    return new Condition(made -> Native.gpuemit_condition_nonzero(this, made), this);
  }

  /** Compares each item with an integer, exactly: no {@code UINT32} is below -1. */
  public Condition compare(Comparison comparison, long value) {
    return new Condition(
        made -> Native.gpuemit_condition_compare_int(this, comparison, value, made), this);
  }

  /** Compares each item with a real number, exactly: {@code 0.1f} is above 0.1. */
  public Condition compare(Comparison comparison, double value) {
    return new Condition(
        made -> Native.gpuemit_condition_compare_real(this, comparison, value, made), this);
  }

  /** Compares each item with the same item of another buffer of the same type. */
  public Condition compare(Comparison comparison, Buffer other) {
    return new Condition(made
        -> Native.gpuemit_condition_compare_columns(this, comparison, other, made),
        this, other);
  }

  /** Compares each item with an integer whose 64 bits are taken as unsigned. */
  public Condition compareUnsigned(Comparison comparison, long value) {
    return new Condition(
        made -> Native.gpuemit_condition_compare_uint(this, comparison, value, made), this);
  }

  /** Keeps the items, of {@code INT8} or {@code UINT8}, that are one of the given bytes. */
  public Condition among(byte... bytes) {
    return new Condition(
        made -> Native.gpuemit_condition_among_bytes(this, bytes, bytes.length, made), this);
  }

  /** Keeps the items that are neither infinite nor NaN. */
  public Condition finite() {
    return new Condition(made -> Native.gpuemit_condition_finite(this, made), this);
  }

  /** Keeps item 0 and each item that differs from the one before: the starts of runs. */
  public Condition changes() {
    return new Condition(made -> Native.gpuemit_condition_changes(this, made), this);
  }

  private <B extends java.nio.Buffer> B readAll(int scalarBytes, IntFunction<B> allocate) {
    long length = length();
    B target = allocate.apply(Math.toIntExact(shape.bytesFor(length) / scalarBytes));
    read(0, length, target);
    return target;
  }
}
