package gpuemit;

import static gpuemit.Calls.check;
import static gpuemit.Calls.query;

import java.util.function.Function;

/**
 * An Arrow record batch, which never changes. {@link Context#importTable} makes the first one. The
 * calls that make another wait, and size its memory exactly.
 */
public final class Table extends Resource {
  // The library cannot tell the size of imported memory.
  private static final long GUESSED_CELL_BYTES = 8;

  private final Context context;

  private Table(Context context, Function<long[], Status> create) {
    super(context, create, NativeJNI::gpuemit_table_destroy, context);
    this.context = context;
  }

  static Table make(Context context, Function<long[], Status> create) {
    long before = context.bytesInBuffers();
    Table table = new Table(context, create);
    long guess = table.rowCount() * table.columnCount() * GUESSED_CELL_BYTES;
    table.lifetime.weigh(Math.max(guess, context.bytesInBuffers() - before));
    return table;
  }

  /** Returns the context that this belongs to. */
  public Context context() {
    return context;
  }

  /** Returns how many rows this has. */
  public long rowCount() {
    return query(rows -> Native.gpuemit_table_describe(this, rows, null));
  }

  /** Returns how many columns this has. */
  public int columnCount() {
    return (int) query(columns -> Native.gpuemit_table_describe(this, null, columns));
  }

  /**
   * Makes a read-only buffer of a column's values, which ends with the table. A condition tests
   * what each row means, and a null fails it. As data, they are a string column's bytes, or a
   * dictionary's codes. A column that has none, such as a struct, is refused.
   */
  public Buffer values(String column) {
    Buffer values =
        adopt(true, made -> Native.gpuemit_table_column(this, column, made, null, null));
    Calls.require(values != null, "column: \"" + column + "\" has no values of its own");
    return values;
  }

  /**
   * Makes a read-only buffer with a 0 bit for each null. Returns null if the column has no such
   * bits.
   */
  public Buffer validity(String column) {
    return adopt(false, made -> Native.gpuemit_table_column(this, column, null, made, null));
  }

  /**
   * Makes a read-only buffer of the offsets of strings or lists. Returns null for other columns.
   */
  public Buffer offsets(String column) {
    return adopt(false, made -> Native.gpuemit_table_column(this, column, null, null, made));
  }

  /** Returns the rows that a condition keeps. */
  public Table filter(Condition keep) {
    return make(context, made -> Native.gpuemit_table_filter(this, keep, made));
  }

  /** Returns the row at each index. */
  public Table take(Buffer indices) {
    return take(indices, null);
  }

  /** Takes rows, with a row of nulls wherever {@code validity}, of {@code BIT}, has a 0. */
  public Table take(Buffer indices, Buffer validity) {
    return make(context, made -> Native.gpuemit_table_take(this, indices, validity, made));
  }

  /**
   * Returns the rows grouped by their keys, from 0 to {@code parts - 1}, in their order within each
   * part. Unless it is null, {@code offsets} gets the parts + 1 offsets of the parts.
   */
  public Table split(Buffer keys, long parts, Buffer offsets) {
    return make(context, made -> {
      Status status = Native.gpuemit_table_split(this, keys, parts, offsets, made);
      if (status == Status.OVERFLOW)
        check(status, offsets);
      return status;
    });
  }

  /** Returns a copy in the memory of a context's device. */
  public Table copyTo(Context target) {
    return make(target, made -> Native.gpuemit_table_copy(this, target, made));
  }

  /**
   * Fills in an {@code ArrowSchema} and an {@code ArrowArray}, with a copy of what is not on the
   * host. Their memory outlives this table and its context, until their consumer releases them.
   */
  public void export(long schemaAddress, long arrayAddress) {
    check(Native.gpuemit_table_export(this, schemaAddress, arrayAddress));
  }

  /** Fills in an {@code ArrowSchema} and an {@code ArrowDeviceArray}, with no copy. */
  public void exportDevice(long schemaAddress, long deviceArrayAddress) {
    check(Native.gpuemit_table_export_device(this, schemaAddress, deviceArrayAddress));
  }

  private Buffer adopt(boolean isColumn, Function<long[], Status> find) {
    long handle = query(find);
    if (handle == 0)
      return null;
    long[] type = {0};
    long[] width = {0};
    check(Status.swigToEnum(NativeJNI.gpuemit_buffer_describe(handle, type, width, null)));
    Shape shape = new Shape(ScalarType.swigToEnum((int) type[0]), width[0]);
    return new Buffer(context, shape, isColumn, this, made -> {
      made[0] = handle;
      return Status.OK;
    });
  }
}
