package gpuemit;

import static gpuemit.Calls.check;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A few lines of C, compiled at run time, such as {@code if (x[i] < r) hits.emit(i);}. Names get
 * their types from what is bound to them. A kernel keeps its buffers alive.
 */
public final class Kernel extends Resource {
  private final Map<String, Buffer> arrays = new HashMap<>();
  private final Map<String, Buffer> outputs = new HashMap<>();
  private final Map<String, Buffer> offsets = new HashMap<>();

  Kernel(Context context, String definitions, String body) {
    super(context,
        made
        -> Native.gpuemit_kernel_create(context, definitions, body, made),
        NativeJNI::gpuemit_kernel_destroy, context);
  }

  /** Names an array that the body reads as {@code name[i]}, or {@code name[i][k]} if it is wide. */
  public Kernel bindInput(String name, Buffer buffer) {
    return bindArray(name, buffer, NativeConstants.READ_ONLY);
  }

  /** Names an array that the body may also write. The body then runs exactly once for each i. */
  public Kernel bindWritable(String name, Buffer buffer) {
    return bindArray(name, buffer, 0);
  }

  /**
   * Names an output for {@code name.emit(value)}, which each run replaces. {@code mostPerItem} is
   * the most that one i emits; with 0 there is no bound, and the body may run twice.
   */
  public Kernel bindOutput(String name, Buffer buffer, long mostPerItem) {
    return bindOutput(name, buffer, mostPerItem, 0);
  }

  /** Names an output to which each run adds. */
  public Kernel bindAppendedOutput(String name, Buffer buffer, long mostPerItem) {
    return bindOutput(name, buffer, mostPerItem, NativeConstants.APPEND);
  }

  /**
   * Runs the body for each {@code k} below {@code count}, which is an expression in {@code i} and
   * the bound names. The runs are shared evenly between threads. Null gives one run for each i
   * again.
   */
  public Kernel setCount(String count) {
    check(Native.gpuemit_kernel_set_count(this, count));
    return this;
  }

  /** Asks for the n + 1 offsets of each item's results in an output; null asks for no more. */
  public Kernel bindOffsets(String outputName, Buffer buffer) {
    return bindOffsets(outputName, 0, buffer);
  }

  /** Asks for offsets that count from {@code base}. */
  public synchronized Kernel bindOffsets(String outputName, long base, Buffer buffer) {
    check(Native.gpuemit_kernel_bind_offsets(this, outputName, base, buffer));
    offsets.put(outputName, buffer);
    return this;
  }

  /** Names an {@code int32_t}. Giving a constant another value never compiles again. */
  public Kernel bindScalar(String name, int value) {
    return bindScalar(name, ScalarType.INT32, value);
  }

  /** Names an {@code int64_t}. */
  public Kernel bindScalar(String name, long value) {
    return bindScalar(name, ScalarType.INT64, value);
  }

  /** Names a {@code float}. */
  public Kernel bindScalar(String name, float value) {
    return bindScalar(name, ScalarType.FLOAT32, value);
  }

  /** Names a {@code double}. */
  public Kernel bindScalar(String name, double value) {
    return bindScalar(name, ScalarType.FLOAT64, value);
  }

  /** Names a constant of any type but {@code BIT}. */
  public synchronized Kernel bindScalar(String name, ScalarType type, Number value) {
    byte[] bytes = new Shape(type, 1).encode(value);
    check(Native.gpuemit_kernel_bind_scalar(this, name, type, bytes, bytes.length));
    arrays.remove(name);
    outputs.remove(name);
    return this;
  }

  /** Compiles for the present bindings and the options of the runs to come, ahead of the first. */
  public Kernel compile(Option... options) {
    Calls.produce(options, (flags, count) -> Native.gpuemit_kernel_compile(this, flags));
    return this;
  }

  /** Runs the body for each i below {@code items}, and returns the first output's count. */
  public long run(long items, Option... options) {
    return run(options, (flags, count) -> Native.gpuemit_kernel_run(this, items, flags, count));
  }

  /** Runs the body once for each item of a buffer, whose length it reads on the device. */
  public long run(Buffer items, Option... options) {
    return run(
        options, (flags, count) -> Native.gpuemit_kernel_run_over(this, items, flags, count));
  }

  @Override
  synchronized Collection<Resource> sources() {
    List<Resource> bound = new ArrayList<>(arrays.values());
    bound.addAll(outputs.values());
    bound.addAll(offsets.values());
    bound.removeIf(Objects::isNull);
    return bound;
  }

  private synchronized long run(Option[] options, Calls.Producer call) {
    Buffer[] written = outputs.values().toArray(new Buffer[2 * outputs.size()]);
    int next = outputs.size();
    for (String name : outputs.keySet()) written[next++] = offsets.get(name);
    return Calls.produce(options, call, written);
  }

  private synchronized Kernel bindArray(String name, Buffer buffer, int flags) {
    check(Native.gpuemit_kernel_bind_array(this, name, buffer, flags));
    outputs.remove(name);
    arrays.put(name, buffer);
    return this;
  }

  private synchronized Kernel bindOutput(String name, Buffer buffer, long mostPerItem, int flags) {
    check(Native.gpuemit_kernel_bind_output(this, name, buffer, mostPerItem, flags));
    arrays.remove(name);
    outputs.put(name, buffer);
    return this;
  }
}
