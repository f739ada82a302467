package gpuemit;

import static gpuemit.Calls.counted;

/** A comparison or a range, as the calls of arrays.h take it. */
final class Criterion {
  private final ScalarType valueType;
  private final int test;
  private final long value;
  private final int secondTest;
  private final long secondValue;

  private Criterion(
      ScalarType valueType, Comparison test, long value, Comparison secondTest, long secondValue) {
    Calls.require(test != null, "comparison: is null");
    this.valueType = valueType;
    this.test = test.swigValue();
    this.value = value;
    this.secondTest = secondTest == null ? 0 : secondTest.swigValue();
    this.secondValue = secondValue;
  }

  static Criterion of(Comparison comparison, long value) {
    return new Criterion(ScalarType.INT64, comparison, value, null, 0);
  }

  static Criterion of(Comparison comparison, double value) {
    return new Criterion(
        ScalarType.FLOAT64, comparison, Double.doubleToRawLongBits(value), null, 0);
  }

  static Criterion range(long low, long high) {
    return new Criterion(ScalarType.INT64, Comparison.GE, low, Comparison.LT, high);
  }

  static Criterion range(double low, double high) {
    return new Criterion(ScalarType.FLOAT64, Comparison.GE, Double.doubleToRawLongBits(low),
        Comparison.LT, Double.doubleToRawLongBits(high));
  }

  /** Sets the bit of each of these rows that passes. */
  void mark(Primitive kind, Object column, long first, long rows, long[] bits) {
    counted(Native.arrays_mark(column, kind.type, kind.bytes, first, rows, valueType, test, value,
        secondTest, secondValue, bits));
  }

  /** Copies those of these rows that pass, from {@code into[done]} on, and returns how many. */
  int select(Primitive kind, Object items, long first, long rows, Object into, int done) {
    return counted(Native.arrays_select(items, kind.type, kind.bytes, first, rows, valueType, test,
        value, secondTest, secondValue, into, done));
  }
}
