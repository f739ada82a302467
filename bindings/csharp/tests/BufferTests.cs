using System.Collections;
using System.Numerics;
using System.Runtime.InteropServices;

internal sealed class BufferTests : OnDevice
{
    public void EveryNumberKeepsItsType()
    {
        void Orders<T>(ScalarType type, T low, T high) where T : unmanaged
        {
            Buffer<T> buffer = Context.CopyOf([high, low]);
            Equal(type, buffer.ScalarType);
            Holds(buffer.Filter(buffer < high), low);
            Holds(buffer.Filter(buffer <= low), low);
            Holds(buffer.Filter(buffer > low), high);
            Holds(buffer.Filter(buffer >= high), high);
        }
        Orders<sbyte>(ScalarType.Int8, -1, 1);
        Orders<byte>(ScalarType.UInt8, 1, 255);
        Orders<short>(ScalarType.Int16, -1, 1);
        Orders(ScalarType.UInt16, 'a', '\uffff');
        Orders(ScalarType.Int32, DayOfWeek.Monday, DayOfWeek.Friday);
        Orders(ScalarType.UInt32, 1u, uint.MaxValue);
        Orders(ScalarType.Int64, long.MinValue, long.MinValue + 1);
        Orders(ScalarType.UInt64, ulong.MaxValue - 1, ulong.MaxValue);
        Orders<nint>(ScalarType.Int64, -1, 1);
        Orders(ScalarType.Float32, 0.1f, 0.2f);
        Orders(ScalarType.Float64, 0.1, 0.2);
    }

    public void BooleansAreAMask()
    {
        Buffer<int> indices = Room(5);
        Context.CopyOf([true, false, false, true, true]).NonZero().Indices(indices);
        Holds(indices, 0, 3, 4);
    }

    public void StructsAreFilteredByAField()
    {
        Buffer<Reading> readings = Context.CopyOf([new Reading(true, 'a', 1), new(false, 'b', 2.5)]);
        Holds(readings.Filter(readings.Field((ref Reading r) => ref r.Value) > 2), new Reading(false, 'b', 2.5));
        Equal(1, (readings.Field((ref Reading r) => ref r.Site) < 'b').Count());
        Throws<ArgumentException>(() => readings.Field<Vector2>(0), "must be a number");
        Throws<ArgumentException>(() => _ = readings > default(Reading), "not a number");
        Equal(3, Context.Allocate<Vector3>(1, ScalarType.Float32).Width);
        Throws<ArgumentException>(() => Context.Allocate<Vector3>(1, ScalarType.Float64), "made of");
    }

    public void BitsArePacked()
    {
        Buffer<Bit> bits = Context.CopyOf(new BitArray(new[] { true, false, true }));
        bits.Shift(1, bits, boundary: true);
        Equal("False True True", string.Join(" ", bits.ToBitArray().Cast<bool>()));
        Buffer<int> indices = Room(7);
        Context.RegisterBits(new byte[] { 0xB4, 0xFF }, 16).Slice(2, 7).NonZero().Indices(indices);
        Holds(indices, 0, 2, 3, 5, 6);
        Throws<ArgumentOutOfRangeException>(() => bits.ReadBits(0, 1, []));
        Throws<ArgumentOutOfRangeException>(() => Context.RegisterBits(new byte[1], 9));
        Throws<NotSupportedException>(() => bits.ToArray());
    }

    public void RegisteredMemoryIsShared()
    {
        int[] array = [9, 0, 0, 0];
        using Buffer<int> values = Context.Register(array.AsMemory(1), RegisterOptions.PageLock);
        array[3] = 7;
        Equal(1, values.Compact(values.NonZero(), values));
        Equal(7, array[1]);
        Holds(Context.RegisterAddress<int>(values.Address, 1), 7);
        Buffer<int> fixedValues = Context.Register(new ReadOnlyMemory<int>([1]));
        Throws<ArgumentException>(() => Ints(2).CopyTo(fixedValues), "read-only");
    }

    public void SpansAndLengthsMove()
    {
        Buffer<int> buffer = Room(4), length = Room(1);
        buffer.Write(0, [1, 2]);
        buffer.Write(1, [5, 6]);
        Equal(5, Throws<OutputOverflowException>(() => buffer.Write(3, [0, 0])).Required);
        Span<int> last = stackalloc int[1];
        buffer.Read(2, last);
        Equal(6, last[0]);
        buffer.Slice(1, 2).StoreLength(length);
        buffer.LoadLength(length);
        Holds(buffer, 1, 5);
        buffer.SetLength(0);
        Holds(buffer);
    }

    public void ALengthIsShared()
    {
        Buffer<int> buffer = Room(3), output = Room(4);
        buffer.SetLength(3);
        nint address = buffer.ShareLength(Room(3), output);
        using Buffer<long> number = Context.RegisterAddress<long>(address, 1);
        Holds(output, 0, 0, 0);
        Equal(3, number.ToArray()[0]);
        GC.KeepAlive(buffer);
    }

    [System.Runtime.CompilerServices.InlineArray(Width)]
    private struct Image
    {
        public const int Width = 3 * 224 * 224;
        private int first;
    }

    public void ItemsMayBeWiderThanAnArrayAllows()
    {
        int[] pixels = [.. Enumerable.Range(0, 3 * Image.Width)], kept = new int[2 * Image.Width];
        var images = Context.CopyOf<Image>(MemoryMarshal.Cast<int, Image>(pixels.AsSpan()));
        Equal(Image.Width, images.Width);
        images.Filter(images.Field((ref Image image) => ref image[1]) > 1)
            .Read(0, MemoryMarshal.Cast<int, Image>(kept.AsSpan()));
        Equal(true, kept.AsSpan().SequenceEqual(pixels.AsSpan(Image.Width)));
    }

    public void AnOutputMayBeMeantToBeCutShort()
    {
        Buffer<int> firstTwo = Room(2), needed = Room(1);
        Mask(1, 0, 1, 1).Indices(firstTwo, options: OutputOptions.NoWait);
        firstTwo.StoreRequired(needed);
        Holds(firstTwo, 0, 2);
        Holds(needed, 3);
    }

    public void AFaultShowsThroughAnyView()
    {
        Buffer<int> whole = Ints(1, 2, 3);
        Ints(9).Scatter(Ints(2), whole.Slice(1, 2));
        Equal(Status.InvalidData, Throws<GpuEmitException>(() => whole.ToArray()).Status);
    }

    public void ConditionsCompareExactlyAndCombine()
    {
        Buffer<float> reals = Context.CopyOf([0.1f, 0.1f, float.NaN, 2]);
        Equal(3, reals.Compare(Comparison.GreaterThan, 0.1).Count());
        Equal(2, (reals.Finite() & reals.Changes()).Count());
        Equal(2, (!reals.Finite() | reals >= 2).Count());
        Equal(2, Context.CopyOf("a, b"u8).Among(", "u8).Count());
        Buffer<int> left = Ints(1, 2, 3, 4), right = Ints(2, 2, 2, 2);
        Equal((1, 2), ((left < right).Count(), (left <= right).Count()));
        Equal((2, 3), ((left > right).Count(), (left >= right).Count()));
    }

    public void ResultsHaveJustTheirSize()
    {
        Buffer<int> values = Ints(5, 6, 7, 8), beyond = Ints(4);
        Buffer<int> kept = values.Filter(Mask(0, 1, 0, 1)), picked = values.Gather(Ints(3, 3, 0));
        Buffer<int> copies = values.Repeat(Ints(0, 5, 0, 1)), none = Ints(1).Filter(Mask(0));
        Buffer<long> places = Mask(0, 0, 1).Indices();
        Holds(kept, 6, 8);
        Holds(picked, 8, 8, 5);
        Holds(copies, 6, 6, 6, 6, 6, 8);
        Holds(places, 2);
        Equal((2, 3, 6, 0, 1), (kept.Capacity, picked.Capacity, copies.Capacity, none.Capacity, places.Capacity));
        long before = Context.GetMemory().InBuffers;
        Throws<GpuEmitException>(() => values.Gather(beyond));
        Equal(true, Context.GetMemory().InBuffers <= before);
    }

    public void AFilteredBufferGrowsOnlyWhenAsked()
    {
        Buffer<int> kept = Ints(5, 6, 7, 8).Filter(Mask(0, 1, 0, 0));
        Throws<OutputOverflowException>(() => Ints(1).AppendTo(kept));
        kept.Reserve(2);
        Ints(1).AppendTo(kept);
        Holds(kept, 6, 1);
    }

    public void TheHeadStopsAtTheLength()
    {
        Buffer<int> values = Ints(1, 2, 3, 4);
        values.SetLength(2);
        Holds(values.Head(3), 1, 2);
        Holds(values.Head(1), 1);
        Throws<ArgumentOutOfRangeException>(() => values.Head(-1));
    }

    public void AFieldIsAnInput()
    {
        Buffer<Reading> readings = Context.CopyOf([new Reading(true, '\0', 1), new(false, '\u0002', 2.5)]);
        Buffer<double> values = readings.Field((ref Reading r) => ref r.Value);
        Buffer<char> sites = readings.Field((ref Reading r) => ref r.Site);
        Holds(values.Filter(sites.NonZero()), 2.5);
        Holds(values.Gather(Ints(1, 0)), 2.5, 1);
        Holds(Ints(5, 6).Repeat(sites), 6, 6);
        Buffer<double> column = Context.Allocate<double>(2);
        values.CopyTo(column);
        Holds(column, 1, 2.5);
    }

    public void OwnNativeCodeTakesAHandle()
    {
        Equal(Status.Ok, gpuemit_buffer_length(Ints(1, 2, 3).Handle, out long length));
        Equal(3, length);
    }

    [DllImport("libgpuemit.so.1")]
    private static extern Status gpuemit_buffer_length(SafeHandle buffer, out long length);

    private record struct Reading(bool Valid, char Site, double Value)
    {
        public char Site = Site;
        public double Value = Value;
    }
}
