package gpuemit;

import java.lang.ref.SoftReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** The kinds of primitive array: how to make one, and the checks of arguments that must be one. */
enum Primitive {
  INT(int[].class, ScalarType.INT32, Arrays::copyOf),
  DOUBLE(double[].class, ScalarType.FLOAT64, Arrays::copyOf),
  LONG(long[].class, ScalarType.INT64, Arrays::copyOf),
  FLOAT(float[].class, ScalarType.FLOAT32, Arrays::copyOf),
  BOOLEAN(boolean[].class, ScalarType.UINT8, Arrays::copyOf),
  BYTE(byte[].class, ScalarType.INT8, Arrays::copyOf),
  SHORT(short[].class, ScalarType.INT16, Arrays::copyOf),
  CHAR(char[].class, ScalarType.UINT16, Arrays::copyOf);

  // The collector, and so every thread that allocates, may wait while native code holds an array.
  // These pieces take one core a millisecond at most.
  /** The most rows that one native call reads or writes in order. A multiple of 64. */
  static final int SEQUENTIAL_ROWS = 1 << 19;
  /** The most rows that one native call reads or writes at random. */
  static final int SCATTERED_ROWS = 1 << 15;

  private static final Primitive[] ALL = values();

  private final Class<?> arrayClass;
  final ScalarType type;
  final int bytes;
  private final Copier<Object> copier;
  // About one for each running thread. The collector takes them when memory is short.
  private final AtomicReferenceArray<SoftReference<Object>> scratch =
      new AtomicReferenceArray<>(Runtime.getRuntime().availableProcessors());

  private interface Copier<A> {
    A copyOf(A array, int length);
  }

  @SuppressWarnings("unchecked")
  <A> Primitive(Class<A> arrayClass, ScalarType type, Copier<A> copier) {
    this.copier = (Copier<Object>) copier;
    this.arrayClass = arrayClass;
    this.type = type;
    this.bytes = Shape.bitsOf(type) / 8;
  }

  static Primitive of(Object array, String name) {
    if (array == null)
      throw new IllegalArgumentException(name + ": is null");
    for (Primitive kind : ALL) {
      if (kind.arrayClass == array.getClass())
        return kind;
    }
    throw new IllegalArgumentException(name + ": is " + array.getClass().getSimpleName()
        + ", and not an array of a primitive type");
  }

  /** As {@link #of}, for items that go side by side with {@code length} others. */
  static Primitive ofItems(Object items, int length, String others) {
    Primitive kind = of(items, "items");
    if (Array.getLength(items) != length) {
      throw new IllegalArgumentException(
          "items: has length " + Array.getLength(items) + ", and " + others + " has " + length);
    }
    return kind;
  }

  /** The caller's A is this kind of array. */
  @SuppressWarnings("unchecked")
  <A> A allocate(int length) {
    return (A) Array.newInstance(arrayClass.getComponentType(), length);
  }

  @SuppressWarnings("unchecked")
  <A> A copyOf(Object array, int length) {
    return (A) copier.copyOf(array, length);
  }

  /** An array of any length and contents, which no other thread has. */
  Object takeScratch() {
    for (int slot = 0; slot < scratch.length(); slot++) {
      SoftReference<Object> kept = scratch.getAndSet(slot, null);
      Object array = kept == null ? null : kept.get();
      if (array != null)
        return array;
    }
    return allocate(0);
  }

  void keepScratch(Object array) {
    SoftReference<Object> kept = new SoftReference<>(array);
    for (int slot = 0; slot < scratch.length() && kept != null; slot++) {
      kept = scratch.getAndSet(slot, kept);
    }
  }

  /** Refuses an output of another kind, one that is an input, or one that is too short. */
  void requireOutput(Object into, int needed, Object... inputs) {
    if (of(into, "into") != this) {
      throw new IllegalArgumentException("into: is " + into.getClass().getSimpleName()
          + ", and must be " + arrayClass.getSimpleName());
    }
    for (Object input : inputs) Calls.require(input != into, "into: is also an input");
    if (Array.getLength(into) < needed) {
      throw new OutputOverflowException(
          "into: has length " + Array.getLength(into) + ", and needs " + needed, needed);
    }
  }
}
