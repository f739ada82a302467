using System.Collections;
using System.Runtime.InteropServices;
using System.Text;

/// <summary>Lays Arrow's structs out by hand.</summary>
internal sealed unsafe class TableTests : OnDevice
{
    private const string City = "city \U0001F306";
    private const long Nullable = 2;

    private static int arraysReleased;

    private readonly ArrowSchema* schema = Schema("+s", "", Schema("i", "wind"), Schema("u", City));
    private readonly ArrowArray* array = Array(
        0, [0],
        Array(1, [Pinned<byte>(0b1101), Pinned(12, 0, 7, 30)]),
        Array(0, [0, Pinned(0, 4, 9, 9, 13), Text("OsloQuitoLima")]));

    public void FiltersByAColumnAndOutlivesItsContext()
    {
        int before = arraysReleased;
        Table table = Import(Context);
        Equal(true, schema->Release is null && array->Release is null);
        Equal((4, 2), (table.RowCount, table.ColumnCount));
        Table calm = table.Filter(table.Values<int>("wind") < 20);
        calm.Export((nint)schema, (nint)array);
        Equal(before, arraysReleased);
        Context.Dispose();
        Equal("12:Oslo 7:", Consume(schema, array));
        Equal(before + 1, arraysReleased);
    }

    public void ANullFailsATestAndItsNegation()
    {
        Table table = Import(Context);
        Holds((table.Values<int>("wind") < 10).Indices(), 2);
        Holds((!(table.Column("wind") < 10)).Indices(), 0, 3);
        Throws<ArgumentException>(() => table.Split(table.Column("wind"), 31), "null");
    }

    public void TextIsTestedByRow()
    {
        Column city = Import(Context).Column(City);
        Holds(city.Among("Lima", "", "Osl", City).Indices(), 2, 3);
        Holds(city.Among("").Indices(), 2);
        Throws<ArgumentException>(() => city.Among("Lima", null!), "null");
        Throws<ArgumentException>(() => _ = city > 1, "column");
    }

    public void DecimalsAreTestedByValue()
    {
        Table table = Context.ImportTable(
            (nint)Schema("+s", "", Schema("d:10,2,64", "narrow"), Schema("d:30,2", "wide")),
            (nint)Array(
                0, [0],
                Array(0, [0, Pinned<long>(150, 1999, 20000, -100)]),
                Array(0, [0, Pinned<Int128>(150, 1999, 20000, -100)])));
        foreach (Column price in new[] { table.Column("narrow"), table.Column("wide") })
        {
            Holds((price > 100).Indices(), 2);
            Holds((price >= 19.99m).Indices(), 1, 2);
            Holds((price <= 1.5m).Indices(), 0, 3);
            Holds(price.Compare(Comparison.Equal, 19.99).Indices(), 1);
            Holds(price.Among(1.500m, 200, 150).Indices(), 0, 2);
        }
        Holds((table.Values<long>("narrow") > 100).Indices(), 2);
    }

    public void ADictionaryIsTestedByValue()
    {
        ArrowSchema* field = Schema("c", "size");
        field->Dictionary = (nint)Schema("i", "");
        ArrowArray* codes = Array(0, [0, Pinned<sbyte>(0, 1, 2, 1)]);
        codes->Dictionary = (nint)Array(0, [0, Pinned(500, 7, 900, 0)]);
        Table table = Context.ImportTable((nint)Schema("+s", "", field), (nint)Array(0, [0], codes));
        Holds((table.Column("size") > 100).Indices(), 0, 2);
        Holds(table.Column("size").Among(0, 7).Indices(), 1, 3);
        Holds(table.Values<sbyte>("size").Among((sbyte)7).Indices(), 1, 3);
    }

    public void TakesAndSplits()
    {
        Table table = Import(Context);
        Equal("30:Lima null:Quito 30:Lima", RowsOf(table.Take(Ints(3, 1, 3))));
        Buffer<Bit> second = Context.CopyOf(new BitArray(2) { [1] = true });
        Equal("null:null 12:Oslo", RowsOf(table.Take(Ints(3, 0), second)));
        Buffer<int> offsets = Room(3);
        Equal("null:Quito 12:Oslo 7: 30:Lima", RowsOf(table.Split(Ints(1, 0, 1, 1), 2, offsets)));
        Holds(offsets, 0, 1, 4);
        Equal(4, table.Split(Ints(1, 0, 1, 1), 2).RowCount);
        Equal(Status.InvalidData, Throws<GpuEmitException>(() => table.Take(Ints(4))).Status);
    }

    public void AColumnsBuffersEndWithTheTable()
    {
        Table table = Import(Context);
        Buffer<byte> letters = table.Values<byte>(City);
        Equal("OsloQuitoLima", Encoding.UTF8.GetString(letters.ToArray()));
        Holds(table.Offsets<int>(City)!, 0, 4, 9, 9, 13);
        Equal(null, table.Validity(City));
        Equal(null, table.Offsets<int>("wind"));
        Throws<ArgumentException>(() => table.Values<int>(City + "?"), City + "?");
        Throws<ArgumentException>(() => table.Values<float>("wind"), "Int32");
        Throws<ArgumentException>(() => table.Offsets<long>(City), "Int32");
        table.Dispose();
        Throws<ObjectDisposedException>(() => letters.GetLength());
    }

    public void CrossesDevicesAndScopes()
    {
        ArrowDeviceArray onDevice;
        Table copy, back, strong;
        using (Context host = new("cpu"))
        {
            copy = Import(host).CopyTo(Context);
        }
        copy.ExportDevice((nint)schema, (nint)(&onDevice));
        Equal(Context.Device == "cpu" ? 1 : 2, onDevice.DeviceType);
        using (Scope scope = Context.CreateScope())
        {
            back = Context.ImportDeviceTable((nint)schema, (nint)(&onDevice));
            strong = scope.Keep(back.Filter(back.Values<int>("wind") > 10));
        }
        Throws<ObjectDisposedException>(() => _ = back.RowCount);
        Equal("12:Oslo 30:Lima", RowsOf(strong));
    }

    public void ARefusedBatchStaysTheCallers()
    {
        nint wrong = (nint)Schema("+s", "", Schema("i", "wind"), Schema("?", "odd"));
        Throws<ArgumentException>(() => Context.ImportTable(wrong, (nint)array), "odd");
        Equal(false, ((ArrowSchema*)wrong)->Release is null);
        Equal("12:Oslo null:Quito 7: 30:Lima", RowsOf(Import(Context)));
    }

    private static string RowsOf(Table table)
    {
        ArrowSchema schema;
        ArrowArray array;
        table.Export((nint)(&schema), (nint)(&array));
        return Consume(&schema, &array);
    }

    private static string Consume(ArrowSchema* schema, ArrowArray* array)
    {
        ArrowArray wind = *array->Children[0], city = *array->Children[1];
        List<string> rows = [];
        for (long row = 0; row < array->Length; row++)
        {
            string speed = IsValid(wind, row) ? $"{((int*)wind.Buffers[1])[wind.Offset + row]}" : "null";
            int* ends = (int*)city.Buffers[1] + city.Offset + row;
            string name = Encoding.UTF8.GetString(
                new ReadOnlySpan<byte>((byte*)city.Buffers[2] + ends[0], ends[1] - ends[0]));
            rows.Add($"{speed}:{(IsValid(city, row) ? name : "null")}");
        }
        schema->Release(schema);
        array->Release(array);
        return string.Join(" ", rows);
    }

    private static bool IsValid(ArrowArray column, long row)
    {
        byte* bits = (byte*)column.Buffers[0];
        long bit = column.Offset + row;
        return bits is null || (bits[bit / 8] >> (int)(bit % 8) & 1) != 0;
    }

    private static ArrowSchema* Schema(string format, string name, params ArrowSchema*[] children) =>
        (ArrowSchema*)Pinned(new ArrowSchema
        {
            Format = Text(format),
            Name = Text(name),
            Flags = Nullable,
            ChildCount = children.Length,
            Children = (ArrowSchema**)Hold(children),
            Release = &ReleaseSchema,
        });

    private static ArrowArray* Array(long nulls, nint[] buffers, params ArrowArray*[] children) =>
        (ArrowArray*)Pinned(new ArrowArray
        {
            Length = 4,
            NullCount = nulls,
            BufferCount = buffers.Length,
            ChildCount = children.Length,
            Buffers = (nint*)Hold(buffers),
            Children = (ArrowArray**)Hold(children),
            Release = &ReleaseArray,
        });

    [UnmanagedCallersOnly]
    private static void ReleaseSchema(ArrowSchema* schema) => schema->Release = null;

    [UnmanagedCallersOnly]
    private static void ReleaseArray(ArrowArray* array)
    {
        array->Release = null;
        arraysReleased++;
    }

    private static nint Text(string text) => Hold(Encoding.UTF8.GetBytes(text + "\0"));

    private static nint Pinned<T>(params T[] items) where T : unmanaged => Hold(items);

    private static nint Hold(object items) => GCHandle.Alloc(items, GCHandleType.Pinned).AddrOfPinnedObject();

    private Table Import(Context context) => context.ImportTable((nint)schema, (nint)array);

    [StructLayout(LayoutKind.Sequential)]
    private struct ArrowSchema
    {
        public nint Format, Name, Metadata;
        public long Flags, ChildCount;
        public ArrowSchema** Children;
        public nint Dictionary;
        public delegate* unmanaged<ArrowSchema*, void> Release;
        public nint PrivateData;
    }

    [StructLayout(LayoutKind.Sequential)]
    private struct ArrowArray
    {
        public long Length, NullCount, Offset, BufferCount, ChildCount;
        public nint* Buffers;
        public ArrowArray** Children;
        public nint Dictionary;
        public delegate* unmanaged<ArrowArray*, void> Release;
        public nint PrivateData;
    }

    [StructLayout(LayoutKind.Sequential)]
    private struct ArrowDeviceArray
    {
        public ArrowArray Array;
        public long DeviceId;
        public int DeviceType;
        public nint SyncEvent;
        public fixed long Reserved[3];
    }
}
