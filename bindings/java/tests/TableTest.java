import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import gpuemit.Buffer;
import gpuemit.Comparison;
import gpuemit.Condition;
import gpuemit.Context;
import gpuemit.GpuEmitException;
import gpuemit.ScalarType;
import gpuemit.Scope;
import gpuemit.Status;
import gpuemit.Table;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Lays Arrow's structs out by hand, as 64-bit words. */
class TableTest extends OnDevice {
  private static final int SCHEMA_DICTIONARY = 6;
  private static final int SCHEMA_RELEASE = 7;
  private static final int LENGTH = 0;
  private static final int OFFSET = 2;
  private static final int BUFFERS = 5;
  private static final int CHILDREN = 6;
  private static final int ARRAY_DICTIONARY = 7;
  private static final int ARRAY_RELEASE = 8;
  private static final int DEVICE_TYPE = 11;
  private static final int DEVICE_ARRAY_WORDS = 16;
  private static final long NULLABLE = 2;
  // Past U+FFFF, where JNI's own strings are not UTF-8.
  private static final String CITY = "city \uD83C\uDF06";

  private final List<ByteBuffer> arena = new ArrayList<>();
  private final long schema = schema("+s", "", schema("i", "wind"), schema("u", CITY));
  private final long array =
      array(0, words(0), 1, array(1, words(words(0b1101), scalars(12, 0, 7, 30)), 2),
          array(0, words(0, scalars(0, 4, 9, 9, 13), text("OsloQuitoLima")), 3));

  @Test
  void filtersByAColumnAndOutlivesItsContext() {
    Table table = context.importTable(schema, array);
    assertEquals(0, word(schema, SCHEMA_RELEASE));
    assertEquals(0, word(array, ARRAY_RELEASE));
    assertEquals(4, table.rowCount());
    assertEquals(2, table.columnCount());
    Table calm = table.filter(table.values("wind").compare(Comparison.LT, 20));
    calm.export(schema, array);
    context.close();
    assertEquals("12:Oslo 7:", consume(schema, array));
  }

  @Test
  void aNullFailsATestAndItsNegation() {
    Table table = context.importTable(schema, array);
    Buffer wind = table.values("wind");
    assertKeeps(wind.compare(Comparison.LT, 10), 2);
    assertKeeps(wind.compare(Comparison.LT, 10).negate(), 0, 3);
    assertKeeps(wind.slice(1, 2).among(0, 7), 1);
    assertRefused("null", () -> table.split(wind, 31, null));
  }

  @Test
  void textIsTestedByRow() {
    Buffer city = context.importTable(schema, array).values(CITY);
    assertKeeps(city.among("Lima", "", "Osl", CITY), 2, 3);
    assertKeeps(city.among(new String[0]));
    assertRefused("null", () -> city.among("Lima", null));
    assertRefused("column", () -> ints(1).among("1"));
  }

  @Test
  void decimalsAreTestedByValue() {
    Table table = context.importTable(
        schema("+s", "", schema("d:10,2,64", "narrow"), schema("d:30,2", "wide")),
        array(0, words(0), 1, array(0, words(0, words(150, 1999, 20000, -100)), 2),
            array(0, words(0, words(150, 0, 1999, 0, 20000, 0, -100, -1)), 2)));
    for (String name : new String[] {"narrow", "wide"}) {
      Buffer price = table.values(name);
      assertKeeps(price.compare(Comparison.GT, 100), 2);
      assertKeeps(price.compare(Comparison.EQ, (byte) -1), 3);
      assertKeeps(price.compare(Comparison.GE, new BigDecimal("19.99")), 1, 2);
      assertKeeps(price.among(new BigDecimal("1.500"), new BigDecimal("2E+2")), 0, 2);
      assertKeeps(price.among(19.99, Double.NaN, 1e300), 1);
      assertKeeps(price.among(150, 200, -1), 2, 3);
    }
  }

  @Test
  void aDictionaryIsTestedByValue() {
    long field = schema("C", "size");
    at(field + 8 * SCHEMA_DICTIONARY, 8).putLong(schema("i", ""));
    long codes = array(0, words(0, words(0x01_02_01_00)), 2);
    at(codes + 8 * ARRAY_DICTIONARY, 8).putLong(array(0, words(0, scalars(500, -7, 900, 0)), 2));
    Buffer size =
        context.importTable(schema("+s", "", field), array(0, words(0), 1, codes)).values("size");
    assertKeeps(size.compare(Comparison.GT, 100), 0, 2);
    assertKeeps(size.among(900, -7, 0), 1, 2, 3);
    assertRefused("compareUnsigned", () -> size.compare(Comparison.EQ, (byte) -7));
  }

  @Test
  void aNumberThatMayBeUnsignedIsNotGuessed() {
    long field = schema("S", "size");
    at(field + 8 * SCHEMA_DICTIONARY, 8).putLong(schema("i", ""));
    long codes = array(0, words(0, words(0x0001_0002_0001_0000L)), 2);
    at(codes + 8 * ARRAY_DICTIONARY, 8).putLong(array(0, words(0, scalars(65529, -7, 9, 0)), 2));
    Buffer size =
        context.importTable(schema("+s", "", field), array(0, words(0), 1, codes)).values("size");
    assertRefused("unsigned", () -> size.among((short) -7));
    assertKeeps(size.among(-7), 1, 3);
  }

  private static void assertKeeps(Condition keep, long... rows) {
    assertArrayEquals(rows, keep.indices().toLongArray());
  }

  @Test
  void takesAndSplits() {
    Table table = context.importTable(schema, array);
    assertEquals("30:Lima null:Quito 30:Lima", rowsOf(table.take(ints(3, 1, 3))));
    Buffer second = context.copyOf(BitSet.valueOf(new long[] {0b10}), 2);
    assertEquals("null:null 12:Oslo", rowsOf(table.take(ints(3, 0), second)));
    Buffer offsets = room(3);
    assertEquals(
        "null:Quito 12:Oslo 7: 30:Lima", rowsOf(table.split(ints(1, 0, 1, 1), 2, offsets)));
    assertHolds(offsets, 0, 1, 4);
    assertEquals(4, table.split(ints(1, 0, 1, 1), 2, null).rowCount());
    assertEquals(Status.INVALID_DATA,
        assertThrows(GpuEmitException.class, () -> table.take(ints(4))).status());
  }

  @Test
  void aColumnsBuffersEndWithTheTable() {
    Table table = context.importTable(schema, array);
    Buffer letters = table.values(CITY);
    assertEquals("OsloQuitoLima", new String(letters.toByteArray(), UTF_8));
    assertHolds(table.offsets(CITY), 0, 4, 9, 9, 13);
    assertEquals(ScalarType.BIT, table.validity("wind").type());
    assertNull(table.validity(CITY));
    assertNull(table.offsets("wind"));
    assertRefused(CITY + "?", () -> table.values(CITY + "?"));
    assertRefused("U+0000", () -> table.values("wind\0"));
    table.close();
    assertThrows(IllegalStateException.class, letters::length);
  }

  @Test
  void crossesDevicesAndScopes() {
    long deviceArray = words(new long[DEVICE_ARRAY_WORDS]);
    Table copy;
    try (Context host = new Context("cpu")) {
      copy = host.importTable(schema, array).copyTo(context);
    }
    copy.exportDevice(schema, deviceArray);
    assertEquals(context.device().equals("cpu") ? 1 : 2, (int) word(deviceArray, DEVICE_TYPE));
    Table back;
    Table strong;
    try (Scope scope = context.scope()) {
      back = context.importDeviceTable(schema, deviceArray);
      strong = scope.keep(back.filter(back.values("wind").compare(Comparison.GT, 10)));
    }
    assertThrows(IllegalStateException.class, back::rowCount);
    assertEquals("12:Oslo 30:Lima", rowsOf(strong));
  }

  @Test
  void aRefusedBatchStaysTheCallers() {
    long wrong = schema("+s", "", schema("i", "wind"), schema("?", "odd"));
    assertRefused("odd", () -> context.importTable(wrong, array));
    assertNotEquals(0, word(wrong, SCHEMA_RELEASE));
    assertEquals("12:Oslo null:Quito 7: 30:Lima", rowsOf(context.importTable(schema, array)));
  }

  private String rowsOf(Table table) {
    long outSchema = words(new long[DEVICE_ARRAY_WORDS]);
    long outArray = words(new long[DEVICE_ARRAY_WORDS]);
    table.export(outSchema, outArray);
    return consume(outSchema, outArray);
  }

  private static String consume(long schema, long array) {
    long wind = word(word(array, CHILDREN), 0);
    long city = word(word(array, CHILDREN), 1);
    List<String> rows = new ArrayList<>();
    for (long row = 0; row < word(array, LENGTH); row++) {
      Integer speed = isValid(wind, row) ? scalar(wind, row) : null;
      byte[] name = new byte[scalar(city, row + 1) - scalar(city, row)];
      if (name.length > 0)
        at(word(word(city, BUFFERS), 2) + scalar(city, row), name.length).get(name);
      rows.add(speed + ":" + (isValid(city, row) ? new String(name, UTF_8) : null));
    }
    OwnCode.call(word(schema, SCHEMA_RELEASE), schema);
    OwnCode.call(word(array, ARRAY_RELEASE), array);
    return String.join(" ", rows);
  }

  private static boolean isValid(long column, long row) {
    long bits = word(word(column, BUFFERS), 0);
    long bit = word(column, OFFSET) + row;
    return bits == 0 || (at(bits + bit / 8, 1).get() >> bit % 8 & 1) != 0;
  }

  private static int scalar(long column, long row) {
    return at(word(word(column, BUFFERS), 1) + 4 * (word(column, OFFSET) + row), 4).getInt();
  }

  private static long word(long address, int index) {
    return at(address + 8 * index, 8).getLong();
  }

  private static ByteBuffer at(long address, int bytes) {
    return OwnCode.memoryAt(address, bytes).order(ByteOrder.nativeOrder());
  }

  private long schema(String format, String name, long... children) {
    return words(text(format), text(name), 0, NULLABLE, children.length, words(children), 0,
        OwnCode.releaser(true), 0);
  }

  private long array(long nulls, long buffers, int bufferCount, long... children) {
    return words(4, nulls, 0, bufferCount, children.length, buffers, words(children), 0,
        OwnCode.releaser(false), 0);
  }

  private long words(long... values) {
    ByteBuffer memory = direct(8 * values.length);
    memory.asLongBuffer().put(values);
    return held(memory);
  }

  private long scalars(int... values) {
    ByteBuffer memory = direct(4 * values.length);
    memory.asIntBuffer().put(values);
    return held(memory);
  }

  private long text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return held(direct(bytes.length + 1).put(bytes));
  }

  private long held(ByteBuffer memory) {
    arena.add(memory);
    return OwnCode.addressOf(memory);
  }
}
