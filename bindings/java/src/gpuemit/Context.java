package gpuemit;

import static gpuemit.Calls.check;
import static gpuemit.Calls.query;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;

/**
 * A device, with a stream of work and everything made on it. Closing it ends all of that, and
 * then throws the first fault that no call has reported.
 *
 * <p>Calls on one context are serialised. Separate contexts run side by side.
 */
public final class Context extends Resource {
  // A guess at its threads' stacks and its scratch memory.
  private static final long OWN_BYTES = 1 << 20;

  /** Opens the device that {@code GPUEMIT_DEVICE} names, else the first GPU, else the CPU. */
  public Context() {
    this("auto");
  }

  /** Opens "cpu", "cuda", "cuda:N" or "auto". "cuda" never falls back to the CPU. */
  public Context(String device) {
    super(null,
        made -> Native.gpuemit_context_create(device, made), NativeJNI::gpuemit_context_destroy);
    lifetime.weigh(OWN_BYTES);
  }

  /** Returns the native library's version, as in "2.0.0". */
  public static String libraryVersion() {
    int number = Native.gpuemit_version();
    return number / 10000 + "." + number / 100 % 100 + "." + number % 100;
  }

  /** Describes the native library: its version, its GPU targets and the CPU target in use. */
  public static String buildInfo() {
    return Native.gpuemit_build_info();
  }

  /** Counts the CUDA devices: 0 where there is no driver. */
  public static int cudaDeviceCount() {
    return (int) query(Native::gpuemit_cuda_device_count);
  }

  /** Returns "cpu" or "cuda:N". */
  public String device() {
    String[] name = {null};
    check(Native.gpuemit_context_device(this, name));
    return name[0];
  }

  /** Sets the most host threads that a call uses. 0, the default, is one for each core. */
  public void setThreads(int threads) {
    check(Native.gpuemit_context_set_option(this, Setting.OPTION_THREADS, threads));
  }

  /** Sets how much pageable host memory is staged at a time. 0 is the default. */
  public void setChunkBytes(long bytes) {
    check(Native.gpuemit_context_set_option(this, Setting.OPTION_CHUNK_BYTES, bytes));
  }

  /** Sets where calls on host memory run. It is QUICKER at first if "auto" found the GPU. */
  public void setHostWork(HostWork where) {
    check(Native.gpuemit_context_set_option(this, Setting.OPTION_HOST_WORK, where.ordinal()));
  }

  /** Sets the most bytes that it keeps between calls. 0 keeps none, and -1 is the default. */
  public void setCachedBytes(long bytes) {
    check(Native.gpuemit_context_set_option(this, Setting.OPTION_CACHED_BYTES, bytes));
  }

  /** Sets whether later kernels check each index, as they do by default. */
  public void setCheckBounds(boolean checks) {
    check(Native.gpuemit_context_set_option(this, Setting.OPTION_CHECK, checks ? 1 : 0));
  }

  /** Returns the bytes of the device's memory that this context's buffers use. */
  public long bytesInBuffers() {
    return query(bytes -> Native.gpuemit_context_memory(this, bytes, null));
  }

  /** Returns the bytes of scratch and of closed buffers that it keeps for later calls. */
  public long bytesCached() {
    return query(bytes -> Native.gpuemit_context_memory(this, null, bytes));
  }

  /** Waits, and gives the cached memory back. */
  public void trim() {
    check(Native.gpuemit_context_trim(this));
  }

  /** Returns the {@code cudaStream_t} that work goes to; 0 on the CPU. */
  public long stream() {
    return query(stream -> Native.gpuemit_context_stream(this, stream));
  }

  /** Sends later work to another library's {@code cudaStream_t}, after the work so far. */
  public void setStream(long cudaStream) {
    check(Native.gpuemit_context_set_stream(this, cudaStream));
  }

  /** Waits for all work, clears the faults of every buffer, and throws the first of them. */
  public void synchronize() {
    check(Native.gpuemit_context_synchronize(this));
  }

  /** Opens a scope, which ends what this thread makes on this context until it is closed. */
  public Scope scope() {
    return new Scope(this);
  }

  /** Makes an empty buffer of scalars on the device. */
  public Buffer allocate(ScalarType type, long capacity) {
    return allocate(type, 1, capacity);
  }

  /** Makes an empty buffer of {@code width} scalars an item. Records are {@code UINT8}. */
  public Buffer allocate(ScalarType type, long width, long capacity) {
    Buffer buffer = new Buffer(this, new Shape(type, width), this,
        made -> Native.gpuemit_buffer_create(this, type, width, capacity, made));
    buffer.lifetime.weigh(buffer.shape.bytesFor(capacity));
    return buffer;
  }

  /** Copies an array into a new buffer of {@code INT8}. */
  public Buffer copyOf(byte[] items) {
    return copyOf(ByteBuffer.wrap(items));
  }

  /** Copies an array into a new buffer of {@code INT16}. */
  public Buffer copyOf(short[] items) {
    return copyOf(ShortBuffer.wrap(items));
  }

  /** Copies an array into a new buffer of {@code INT32}. */
  public Buffer copyOf(int[] items) {
    return copyOf(IntBuffer.wrap(items));
  }

  /** Copies an array into a new buffer of {@code INT64}. */
  public Buffer copyOf(long[] items) {
    return copyOf(LongBuffer.wrap(items));
  }

  /** Copies an array into a new buffer of {@code FLOAT32}. */
  public Buffer copyOf(float[] items) {
    return copyOf(FloatBuffer.wrap(items));
  }

  /**
   * Rounds an array into a new buffer of {@code FLOAT16} or {@code BFLOAT16}, or copies it as
   * {@code FLOAT32}.
   */
  public Buffer copyOf(float[] items, ScalarType type) {
    Halves halves = Halves.of(type);
    if (halves == null)
      return copyOf(FloatBuffer.wrap(items), type, 1);
    short[] bits = new short[items.length];
    for (int i = 0; i < bits.length; i++) bits[i] = halves.narrow(items[i]);
    return copyOf(ShortBuffer.wrap(bits), type, 1);
  }

  /** Copies an array into a new buffer of {@code FLOAT64}. */
  public Buffer copyOf(double[] items) {
    return copyOf(DoubleBuffer.wrap(items));
  }

  /** Copies an array into a new buffer of {@code UINT8}, with 1 for true. */
  public Buffer copyOf(boolean[] items) {
    byte[] bytes = new byte[items.length];
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (items[i] ? 1 : 0);
    return copyOf(ByteBuffer.wrap(bytes), ScalarType.UINT8, 1);
  }

  /** Copies the first {@code length} bits into a new buffer of {@code BIT}. */
  public Buffer copyOf(BitSet bits, int length) {
    byte[] bytes = Arrays.copyOf(bits.toByteArray(), (int) ((length + 7L) / 8));
    return copyOf(ByteBuffer.wrap(bytes), ScalarType.BIT, 1, length);
  }

  /** Copies an NIO buffer, from its position to its limit, into a new buffer of the same type. */
  public Buffer copyOf(java.nio.Buffer items) {
    return copyOf(items, Nio.of(items).type, 1);
  }

  /** Copies an NIO buffer as items of a given shape. A {@code ByteBuffer} may hold any. */
  public Buffer copyOf(java.nio.Buffer items, ScalarType type, long width) {
    return copyOf(items, type, width, new Shape(type, width).itemsIn(items));
  }

  /** Copies the first {@code length} items, such as bits that do not fill their last byte. */
  public Buffer copyOf(java.nio.Buffer items, ScalarType type, long width, long length) {
    Shape shape = new Shape(type, width);
    shape.requireRoom(items, length);
    return filled(shape, length, buffer -> buffer.write(0, length, items));
  }

  /**
   * Uses a direct NIO buffer's own memory, from its position to its limit, with no copy. The result
   * starts full, and keeps that memory alive. Its byte order must be the native one.
   */
  public Buffer register(java.nio.Buffer direct, RegisterOption... options) {
    return register(direct, Nio.of(direct).type, 1, options);
  }

  /** Registers a direct NIO buffer as items of a given shape. A {@code ByteBuffer} may hold any. */
  public Buffer register(
      java.nio.Buffer direct, ScalarType type, long width, RegisterOption... options) {
    return register(direct, type, width, new Shape(type, width).itemsIn(direct), options);
  }

  /**
   * Registers a direct NIO buffer that holds {@code length} items so far, such as bits that do not
   * fill their last byte. The capacity is as many as fit.
   */
  public Buffer register(
      java.nio.Buffer direct, ScalarType type, long width, long length, RegisterOption... options) {
    Calls.require(direct.isDirect(), "only a direct NIO buffer can be registered; use copyOf");
    Shape shape = new Shape(type, width);
    shape.requireRoom(direct, length);
    long capacity = shape.roomIn(direct);
    int flags =
        RegisterOption.flags(options) | (direct.isReadOnly() ? NativeConstants.READ_ONLY : 0);
    Buffer buffer = adopt(Nio.addressOf(direct), shape, length, capacity, flags);
    buffer.lifetime.hold(direct);
    buffer.lifetime.weigh(shape.bytesFor(capacity));
    return buffer;
  }

  /**
   * Uses another library's host or device memory, which must outlive the result. Nothing can check
   * the address or the length.
   */
  public Buffer registerAddress(
      long address, ScalarType type, long width, long length, RegisterOption... options) {
    return adopt(address, new Shape(type, width), length, length, RegisterOption.flags(options));
  }

  /** Makes a kernel from statements to run for each {@code i}. */
  public Kernel kernel(String body) {
    return kernel(body, null);
  }

  /** Makes a kernel whose body uses the given functions, types and constants. */
  public Kernel kernel(String body, String definitions) {
    return new Kernel(this, definitions, body);
  }

  /**
   * Takes over the {@code ArrowSchema} and {@code ArrowArray} of a record batch, with no copy, and
   * marks both as released. If it throws, they stay the caller's.
   */
  public Table importTable(long schemaAddress, long arrayAddress) {
    return Table.make(
        this, made -> Native.gpuemit_table_import(this, schemaAddress, arrayAddress, made));
  }

  /** As {@link #importTable}, for an {@code ArrowDeviceArray}. */
  public Table importDeviceTable(long schemaAddress, long deviceArrayAddress) {
    return Table.make(this,
        made -> Native.gpuemit_table_import_device(this, schemaAddress, deviceArrayAddress, made));
  }

  /** Makes a buffer that does not outlive a failure to fill it. */
  Buffer filled(Shape shape, long capacity, Consumer<Buffer> fill) {
    Buffer buffer = allocate(shape.type, shape.width, capacity);
    try {
      fill.accept(buffer);
      return buffer;
    } catch (RuntimeException failure) {
      buffer.close();
      throw failure;
    }
  }

  private Buffer adopt(long address, Shape shape, long length, long capacity, int flags) {
    return new Buffer(this, shape, this,
        made
        -> Native.gpuemit_buffer_register(
            this, address, shape.type, shape.width, length, capacity, flags, made));
  }
}
