using System.Collections;
using System.Numerics;

/// <summary>Half floats, sets, and the types that are not numbers.</summary>
internal sealed class NumberTests : OnDevice
{
    public void HalvesCompareAsNumbers()
    {
        foreach (ScalarType? madeOf in new ScalarType?[] { null, ScalarType.Float16 })
        {
            Buffer<Half> halves = Context.CopyOf([(Half)(-3), (Half)0.5, Half.NaN, (Half)2], madeOf);
            Holds(halves.Filter(halves > Half.Zero), (Half)0.5, (Half)2);
            Equal(3, halves.Finite().Count());
            Equal(3, (halves <= halves.Head(4)).Count());
            Equal(1, halves.Among((Half)2, Half.NaN).Count());
            Equal(2, halves.Compact(halves.Compare(Comparison.LessThan, 1), halves));
            Holds(halves, (Half)(-3), (Half)0.5);
        }
        Equal(1, (Context.CopyOf([0x3C00_0000u]).Field<Half>(2) >= Half.One).Count());
    }

    public void AKernelSeesTheFieldsOfAStructOfOneScalarType()
    {
        Buffer<Vector3> points = Context.CopyOf([new Vector3(1, 2, 3)]);
        Buffer<Half> halves = Context.CopyOf([(Half)0.5]);
        Buffer<Segment> segments = Context.CopyOf([new Segment(new(1, 2), new(3, 4))]);
        Context.CreateKernel("v[i][1] += 10; h[i] = h[i] + more; s[i][3] = 9;")
            .BindWritable("v", points).BindWritable("h", halves).BindWritable("s", segments)
            .BindScalar("more", Half.One).Run(1);
        Holds(points, new Vector3(1, 12, 3));
        Holds(halves, (Half)1.5);
        Holds(segments, new Segment(new(1, 2), new(3, 9)));
    }

    public void AKernelIsRefusedTheBytesOfAnyOtherStruct()
    {
        Kernel kernel = Context.CreateKernel("out.emit(x[i][0]);");
        void Refuses<T>(T item) where T : unmanaged
        {
            Throws<ArgumentException>(() => kernel.BindInput("x", Context.CopyOf([item])), "not a field");
            Throws<ArgumentException>(() => kernel.BindWritable("x", Context.CopyOf([item])), "not a field");
        }
        Refuses(1.5m);
        Refuses(DateTime.UnixEpoch);
        Refuses((1, 2.5));
        Buffer<int> found = Room(1);
        kernel.BindInput("x", Context.CopyOf([new DateTime(0x107)]), asBytes: true)
            .BindOutput("out", found, 1).Run(1);
        Holds(found, 7);
    }

    public void Bf16RoundsToEvenAndCompares()
    {
        float[] values = [1, 1 + 1f / 256, 1 + 3f / 256, float.MaxValue, BitConverter.Int32BitsToSingle(-1)];
        Buffer<Bf16> narrow = Context.CopyOf(Array.ConvertAll(values, value => (Bf16)value));
        Equal(ScalarType.BFloat16, narrow.ScalarType);
        Equal("3F80 3F80 3F82 7F80 FFFF", string.Join(" ", narrow.ToArray().Select(item => $"{item.Bits:X}")));
        Holds(narrow.Filter(narrow > (Bf16)1f & narrow.Finite()), (Bf16)1.015625f);
        Equal(2, narrow.Among((Bf16)1f).Count());
    }

    public void WhatIsNotANumberIsOneClearException()
    {
        void Refuses<T>(T value, ScalarType? madeOf = null) where T : unmanaged =>
            Throws<ArgumentException>(() => _ = Context.CopyOf([value], madeOf) > value, "not a number");
        Refuses(1.5m);
        Refuses(decimal.MaxValue);
        Refuses(DateTime.UnixEpoch);
        Refuses(DateTime.UnixEpoch, ScalarType.Int64);
        Refuses(TimeSpan.Zero);
        Refuses(Int128.One);
    }

    public void ASetAgreesWithASerialModel()
    {
        Random random = new(18);
        long[] Draw(int count) => [.. Enumerable.Range(0, count).Select(_ => random.NextInt64(-4000, 4000))];
        foreach (int size in new[] { 0, 1, 7, 300, 5000 })
        {
            long[] items = Draw(3000), set = Draw(size);
            Buffer<long> column = Context.CopyOf(items);
            Holds(column.Filter(column.Among(set)), [.. items.Where(set.ToHashSet().Contains)]);
        }
    }

    public void ASetTakesTheColumnsOwnType()
    {
        Equal(1, Context.CopyOf([0, double.NaN]).Among(-0.0, double.NaN).Count());
        Equal(1, Context.CopyOf([DayOfWeek.Monday, DayOfWeek.Sunday]).Among(DayOfWeek.Sunday).Count());
        Equal(2, Context.CopyOf(new BitArray(3) { [0] = true }).Among(false).Count());
        Buffer<sbyte> signed = Context.CopyOf<sbyte>([-1, 2]);
        Equal((1, 1, 2), (signed.Among(-1).Count(), signed.Among(255).Count(), signed.Among([255, 2]).Count()));
    }

    private record struct Segment(Vector2 From, Vector2 To);
}
