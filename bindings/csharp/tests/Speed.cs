using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;

/// <summary>
/// Times PlainArrays.Filter beside two loops, from an array to a new array of just the right size.
/// Pin it to one core, as with <c>taskset -c 0</c>, so that there is one thread.
/// </summary>
internal static class Speed
{
    private const int Range = 1_000_000, WarmUpTurns = 5, Turns = 15, LeastItemsATurn = 5_000_000;
    // Short arrays take turns, so that the processor cannot learn their branches.
    private const int LeastDistinctItems = 100_000;

    public static void Run()
    {
        Console.WriteLine("type        items  kept     if, us  branch-free    gpuemit if / ours best / ours");
        foreach (int length in new[] { 1000, 100_000, 10_000_000 })
        {
            foreach (int percent in new[] { 1, 50 })
            {
                Row<int>(length, percent);
                Row<double>(length, percent);
            }
        }
    }

    private static void Row<T>(int length, int percent) where T : unmanaged, INumber<T>
    {
        Random random = new(1);
        T[][] arrays = [.. Enumerable.Range(0, Math.Max(1, LeastDistinctItems / length))
            .Select(_ => Enumerable.Range(0, length).Select(_ => T.CreateChecked(random.Next(Range))).ToArray())];
        T limit = T.CreateChecked(Range / 100 * percent);
        // The loops keep their scratch array, and allocate the result alone.
        T[] scratch = new T[length];
        Func<T[], T[]>[] ways =
        [
            items => WithIf(items, limit, scratch),
            items => BranchFree(items, limit, scratch),
            items => PlainArrays.Filter(items, Comparison.LessThan, limit),
        ];
        double[] least = [.. ways.Select(_ => double.MaxValue)];
        int calls = Math.Max(1, LeastItemsATurn / length);
        for (int turn = -WarmUpTurns; turn < Turns; turn++)
        {
            for (int way = 0; way < ways.Length; way++)
            {
                long start = Stopwatch.GetTimestamp();
                for (int call = 0; call < calls; call++)
                {
                    GC.KeepAlive(ways[way](arrays[call % arrays.Length]));
                }
                double micros = Stopwatch.GetElapsedTime(start).TotalMicroseconds / calls;
                least[way] = turn < 0 ? least[way] : Math.Min(least[way], micros);
            }
        }
        if (ways.Any(way => !way(arrays[0]).SequenceEqual(ways[0](arrays[0]))))
        {
            throw new InvalidOperationException("The results differ.");
        }
        Console.WriteLine(
            $"{typeof(T).Name,-7} {length,9} {percent,4}% {least[0],10:F2} {least[1],12:F2} {least[2],10:F2} " +
            $"{least[0] / least[2],9:F2} {Math.Min(least[0], least[1]) / least[2],10:F2}");
    }

    private static T[] WithIf<T>(T[] items, T limit, T[] scratch) where T : unmanaged, INumber<T>
    {
        int count = 0;
        foreach (T item in items)
        {
            if (item < limit)
            {
                scratch[count++] = item;
            }
        }
        return Head(scratch, count);
    }

    private static T[] BranchFree<T>(T[] items, T limit, T[] scratch) where T : unmanaged, INumber<T>
    {
        int count = 0;
        foreach (T item in items)
        {
            scratch[count] = item;
            count += Unsafe.BitCast<bool, byte>(item < limit);
        }
        return Head(scratch, count);
    }

    private static T[] Head<T>(T[] scratch, int count)
    {
        T[] head = GC.AllocateUninitializedArray<T>(count);
        scratch.AsSpan(0, count).CopyTo(head);
        return head;
    }
}
