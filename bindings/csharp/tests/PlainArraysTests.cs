using System.Numerics;

internal sealed class PlainArraysTests : OnDevice
{
    private static readonly int[] Lengths = [0, 1, 63, 64, 1000, 300_001];

    private readonly Random random = new(31);

    public void FiltersAgreeWithASerialModel()
    {
        foreach (int length in Lengths)
        {
            int[] ints = Draw(length, 100);
            Vector3[] points = [.. Draw(length, 1000).Select(x => new Vector3(x, 1, -x))];
            foreach (int least in new[] { 0, 50, 99, 100 })
            {
                int[] rows = [.. Enumerable.Range(0, length).Where(row => ints[row] >= least)];
                Selection selection = Selection.Where(ints, Comparison.GreaterThanOrEqual, least);
                Equal(rows.Length, selection.Count);
                Same(rows, selection.Indices());
                Same(rows.Select(row => points[row]), selection.Filter(points));
                Same(ints.Where(x => x >= least), PlainArrays.Filter(ints, Array.ConvertAll(ints, x => x >= least)));
            }
            Same(ints.Where(x => x is >= 10 and < 20), PlainArrays.FilterRange(ints, 10, 20));
        }
    }

    public void EveryNumberCompares()
    {
        static void Orders<T>(T low, T high) where T : unmanaged
        {
            T[] items = [high, low];
            Same([low], PlainArrays.Filter(items, Comparison.LessThan, high));
            Same([high], PlainArrays.Filter(items, Comparison.GreaterThan, low));
            Same([low], PlainArrays.FilterRange(items, low, high));
        }
        Orders<sbyte>(-1, 1);
        Orders<byte>(1, 255);
        Orders<short>(-1, 1);
        Orders('a', '\uffff');
        Orders(DayOfWeek.Monday, DayOfWeek.Friday);
        Orders(1u, uint.MaxValue);
        Orders(long.MinValue, long.MinValue + 1);
        Orders(ulong.MaxValue - 1, ulong.MaxValue);
        Orders((Half)(-2), (Half)0.5);
        Orders((Bf16)(-2f), (Bf16)0.5f);
        Orders(0.1f, 0.2f);
        Orders(0.1, 0.2);
        Same([double.NaN], PlainArrays.Filter([1, double.NaN], Comparison.NotEqual, 1.0));
    }

    public void TakesRepeatsAndSplitsAgreeWithASerialModel()
    {
        foreach (int length in Lengths)
        {
            decimal[] items = [.. Draw(length, 1_000_000).Select(x => x / 100m)];
            int[] indices = Draw(length, length), counts = Draw(length, 3);
            Same(indices.Select(i => items[i]), PlainArrays.Take(items, indices));
            Same(items.Zip(counts).SelectMany(row => Enumerable.Repeat(row.First, row.Second)), PlainArrays.Repeat(items, counts));
            foreach (int parts in new[] { 1, 3, 5000 })
            {
                int[] keys = Draw(length, parts);
                var (grouped, offsets) = PlainArrays.Split(items, keys, parts);
                var model = items.Zip(keys).ToLookup(row => row.Second, row => row.First);
                Equal((0, length), (offsets[0], offsets[parts]));
                for (int part = 0; part < parts; part++)
                {
                    Same(model[part], grouped[offsets[part]..offsets[part + 1]]);
                }
            }
        }
    }

    public void SpansAreReadAndFilledWhereTheyLie()
    {
        ReadOnlySpan<int> items = new[] { 9, 5, 6, 7, 9 }.AsSpan(1, 3);
        Selection ends = Selection.Of([true, false, true]);
        Span<int> into = stackalloc int[] { -1, -1, -1, -1 };
        Equal(2, ends.FilterInto(items, into[1..]));
        Same([-1, 5, 7, -1], into.ToArray());
        Equal(2, ends.IndicesInto(into));
        Same([0, 2, 7, -1], into.ToArray());
        Equal(1, PlainArrays.TakeInto(items, [1], into));
        Same([6, 2, 7, -1], into.ToArray());
        Equal(3, PlainArrays.RepeatInto(items, [0, 1, 2], into));
        Same([6, 7, 7, -1], into.ToArray());
        Same([0, 1, 3], PlainArrays.SplitInto(items, [1, 0, 1], 2, into));
        Same([6, 5, 7, -1], into.ToArray());
    }

    public void BadInputIsNamed()
    {
        int[] items = [5, 6], small = [-1], indices = [0, 1];
        Selection both = Selection.Where(items, Comparison.GreaterThan, 0);
        Equal(2, Throws<OutputOverflowException>(() => both.FilterInto(items, small)).Required);
        Equal(-1, small[0]);
        Throws<ArgumentNullException>(() => both.Filter((int[])null!), "items");
        Throws<ArgumentException>(() => both.Filter(new int[3]), "length 3");
        Throws<ArgumentException>(() => both.FilterInto(items, items), "overlaps");
        Throws<ArgumentException>(() => PlainArrays.TakeInto(items, indices, indices), "overlap");
        Throws<ArgumentException>(() => PlainArrays.Filter([1m], Comparison.Equal, 1m), "not a number");
        Throws<ArgumentException>(() => PlainArrays.Filter(items, default, 1), "comparison");
        Throws<ArgumentOutOfRangeException>(() => PlainArrays.Split(items, items, 0), "parts");
        void Invalid(Action call, string cause) =>
            Equal(Status.InvalidData, Throws<GpuEmitException>(call, cause).Status);
        Invalid(() => PlainArrays.Take(items, [0, 2]), "indices");
        Invalid(() => PlainArrays.Repeat(items, [1, -1]), "counts[1]");
        Invalid(() => PlainArrays.Repeat(items, [1, int.MaxValue]), "sum");
        Invalid(() => PlainArrays.Split(items, [0, 2], 2), "key");
        Same(items, both.Filter(items));
    }

    public void ManyThreadsCallAtOnce()
    {
        int[] items = [.. Enumerable.Range(0, 5000)];
        Parallel.For(0, 2000, k => Same(items[..k], PlainArrays.Filter(items, Comparison.LessThan, k)));
    }

    private static void Same<T>(IEnumerable<T> expected, T[] found) => Equal(true, expected.SequenceEqual(found));

    private int[] Draw(int count, int below) => [.. Enumerable.Range(0, count).Select(_ => random.Next(below))];
}
