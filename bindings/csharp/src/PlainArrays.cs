using System.Runtime.CompilerServices;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>
/// Filters, takes, repeats and splits arrays and spans on the CPU, with no copy of the input and
/// nothing to dispose of. <see cref="Selection"/> gives indices, and filters several arrays at once.
/// </summary>
/// <remarks>
/// A method returns a new array of just the right size. If its name ends in Into, it fills the start
/// of the caller's span instead, which must not overlap an input. One that is too short is left as it
/// is, with an <see cref="OutputOverflowException"/>. Any number of threads may call at once.
/// </remarks>
public static unsafe class PlainArrays
{
    /// <summary>Keeps the numbers that pass a comparison. NaN passes NotEqual alone.</summary>
    public static T[] Filter<T>(ReadOnlySpan<T> items, Comparison comparison, T value)
        where T : unmanaged => new Criterion<T>(comparison, value).Filter(items);

    /// <inheritdoc cref="Filter{T}(ReadOnlySpan{T}, Comparison, T)"/>
    public static T[] Filter<T>(T[] items, Comparison comparison, T value) where T : unmanaged =>
        Filter(SpanOf(items), comparison, value);

    /// <summary>Keeps the items whose mask is true.</summary>
    public static T[] Filter<T>(ReadOnlySpan<T> items, ReadOnlySpan<bool> mask) where T : unmanaged =>
        Selection.Of(mask).Filter(items);

    /// <inheritdoc cref="Filter{T}(ReadOnlySpan{T}, ReadOnlySpan{bool})"/>
    public static T[] Filter<T>(T[] items, ReadOnlySpan<bool> mask) where T : unmanaged =>
        Filter(SpanOf(items), mask);

    /// <summary>Keeps the numbers from low up to, but not including, high.</summary>
    public static T[] FilterRange<T>(ReadOnlySpan<T> items, T low, T high) where T : unmanaged =>
        Criterion<T>.Range(low, high).Filter(items);

    /// <inheritdoc cref="FilterRange{T}(ReadOnlySpan{T}, T, T)"/>
    public static T[] FilterRange<T>(T[] items, T low, T high) where T : unmanaged =>
        FilterRange(SpanOf(items), low, high);

    /// <summary>Returns the item at each index. An index outside the items is invalid data.</summary>
    public static T[] Take<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> indices) where T : unmanaged
    {
        T[] taken = GC.AllocateUninitializedArray<T>(indices.Length);
        TakeInto<T>(items, indices, taken);
        return taken;
    }

    /// <inheritdoc cref="Take{T}(ReadOnlySpan{T}, ReadOnlySpan{int})"/>
    public static T[] Take<T>(T[] items, ReadOnlySpan<int> indices) where T : unmanaged =>
        Take(SpanOf(items), indices);

    /// <summary>As Take; returns how many. After a bad index, some items may have been written.</summary>
    public static int TakeInto<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> indices, Span<T> into)
        where T : unmanaged
    {
        into = Room(into, indices.Length, items);
        fixed (void* from = items, list = indices, to = into)
        {
            return Counted(Native.arrays_take(
                (nint)from, sizeof(T), items.Length, (nint)list, 0, indices.Length, (nint)to));
        }
    }

    /// <inheritdoc cref="TakeInto{T}(ReadOnlySpan{T}, ReadOnlySpan{int}, Span{T})"/>
    public static int TakeInto<T>(T[] items, ReadOnlySpan<int> indices, Span<T> into)
        where T : unmanaged => TakeInto(SpanOf(items), indices, into);

    /// <summary>Returns each item as often as its count says. A negative count is invalid data.</summary>
    public static T[] Repeat<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> counts) where T : unmanaged
    {
        RequireLength(items, counts.Length, nameof(counts));
        T[] copies = GC.AllocateUninitializedArray<T>(SumOf(counts));
        RepeatExactly<T>(items, counts, copies);
        return copies;
    }

    /// <inheritdoc cref="Repeat{T}(ReadOnlySpan{T}, ReadOnlySpan{int})"/>
    public static T[] Repeat<T>(T[] items, ReadOnlySpan<int> counts) where T : unmanaged =>
        Repeat(SpanOf(items), counts);

    /// <summary>As Repeat; returns the sum of the counts.</summary>
    public static int RepeatInto<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> counts, Span<T> into)
        where T : unmanaged
    {
        RequireLength(items, counts.Length, nameof(counts));
        return RepeatExactly(items, counts, Room(into, SumOf(counts), items));
    }

    /// <inheritdoc cref="RepeatInto{T}(ReadOnlySpan{T}, ReadOnlySpan{int}, Span{T})"/>
    public static int RepeatInto<T>(T[] items, ReadOnlySpan<int> counts, Span<T> into)
        where T : unmanaged => RepeatInto(SpanOf(items), counts, into);

    /// <summary>
    /// Groups the items by their keys, from 0 to parts - 1, and keeps their order within a part. Part
    /// k is <c>Items[Offsets[k]..Offsets[k + 1]]</c>. Any other key is invalid data.
    /// </summary>
    public static (T[] Items, int[] Offsets) Split<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> keys, int parts)
        where T : unmanaged
    {
        T[] grouped = GC.AllocateUninitializedArray<T>(items.Length);
        return (grouped, SplitInto<T>(items, keys, parts, grouped));
    }

    /// <inheritdoc cref="Split{T}(ReadOnlySpan{T}, ReadOnlySpan{int}, int)"/>
    public static (T[] Items, int[] Offsets) Split<T>(T[] items, ReadOnlySpan<int> keys, int parts)
        where T : unmanaged => Split(SpanOf(items), keys, parts);

    /// <summary>As Split; returns the parts + 1 offsets.</summary>
    public static int[] SplitInto<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> keys, int parts, Span<T> into)
        where T : unmanaged
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(parts);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(parts, Array.MaxLength);
        RequireLength(items, keys.Length, nameof(keys));
        into = Room(into, items.Length, items);
        int[] offsets = new int[parts + 1];
        fixed (void* from = items, list = keys, to = into, starts = offsets)
        {
            Counted(Native.arrays_split(
                (nint)from, sizeof(T), (nint)list, 0, keys.Length, parts, (nint)to, (nint)starts));
        }
        return offsets;
    }

    /// <inheritdoc cref="SplitInto{T}(ReadOnlySpan{T}, ReadOnlySpan{int}, int, Span{T})"/>
    public static int[] SplitInto<T>(T[] items, ReadOnlySpan<int> keys, int parts, Span<T> into)
        where T : unmanaged => SplitInto(SpanOf(items), keys, parts, into);

    /// <summary>The conversion to a span would take a null array for an empty one.</summary>
    internal static ReadOnlySpan<T> SpanOf<T>(T[] array, [CallerArgumentExpression(nameof(array))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(array, name);
        return array;
    }

    internal static void RequireLength<T>(ReadOnlySpan<T> items, int length, string others)
    {
        if (items.Length != length)
        {
            throw new ArgumentException($"It has length {items.Length}, and {others} has {length}.", nameof(items));
        }
    }

    /// <summary>The part of an output that will be written.</summary>
    internal static Span<T> Room<T>(Span<T> into, int needed, ReadOnlySpan<T> items)
    {
        if (into.Length < needed)
        {
            throw new OutputOverflowException($"into: has length {into.Length}, and needs {needed}", needed);
        }
        return items.Overlaps(into[..needed])
            ? throw new ArgumentException("It overlaps the items.", nameof(into))
            : into[..needed];
    }

    private static int SumOf(ReadOnlySpan<int> counts)
    {
        long sum = 0;
        for (int i = 0; i < counts.Length; i++)
        {
            sum += counts[i] >= 0
                ? counts[i]
                : throw new GpuEmitException(Status.InvalidData, $"counts[{i}]: is {counts[i]}, and must not be negative");
        }
        return sum <= Array.MaxLength
            ? (int)sum
            : throw new GpuEmitException(Status.InvalidData, $"counts: their sum is {sum}, which is more than an array can hold");
    }

    private static int RepeatExactly<T>(ReadOnlySpan<T> items, ReadOnlySpan<int> counts, Span<T> into)
        where T : unmanaged
    {
        fixed (void* from = items, times = counts, to = into)
        {
            return Counted(Native.arrays_repeat(
                (nint)from, sizeof(T), 0, items.Length, (nint)times, 0, (nint)to, 0, into.Length));
        }
    }
}
