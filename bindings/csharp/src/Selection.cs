using System.Numerics;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>
/// The rows of an array or a span that passed a test. It filters any number of equally long ones. A
/// selection holds one bit a row, in managed memory. It never changes, and needs no disposing.
/// </summary>
public sealed unsafe class Selection
{
    private readonly int rows;
    private readonly ulong[] bits;

    private Selection(int rows, ulong[] bits)
    {
        this.rows = rows;
        this.bits = bits;
        int count = 0;
        foreach (ulong word in bits)
        {
            count += BitOperations.PopCount(word);
        }
        Count = count;
    }

    /// <summary>How many rows are selected.</summary>
    public int Count { get; }

    /// <summary>Selects the rows whose mask is true.</summary>
    public static Selection Of(ReadOnlySpan<bool> mask) => Where(mask, Comparison.NotEqual, false);

    /// <summary>Compares each number with a value. NaN passes NotEqual alone.</summary>
    public static Selection Where<T>(ReadOnlySpan<T> column, Comparison comparison, T value)
        where T : unmanaged => Mark(column, new Criterion<T>(comparison, value));

    /// <inheritdoc cref="Where{T}(ReadOnlySpan{T}, Comparison, T)"/>
    public static Selection Where<T>(T[] column, Comparison comparison, T value) where T : unmanaged =>
        Where(PlainArrays.SpanOf(column), comparison, value);

    /// <summary>Selects the numbers from low up to, but not including, high.</summary>
    public static Selection Range<T>(ReadOnlySpan<T> column, T low, T high) where T : unmanaged =>
        Mark(column, Criterion<T>.Range(low, high));

    /// <inheritdoc cref="Range{T}(ReadOnlySpan{T}, T, T)"/>
    public static Selection Range<T>(T[] column, T low, T high) where T : unmanaged =>
        Range(PlainArrays.SpanOf(column), low, high);

    /// <summary>Returns the selected rows, in order, in a new array of just that size.</summary>
    public T[] Filter<T>(ReadOnlySpan<T> items) where T : unmanaged
    {
        T[] kept = GC.AllocateUninitializedArray<T>(Count);
        FilterInto<T>(items, kept);
        return kept;
    }

    /// <inheritdoc cref="Filter{T}(ReadOnlySpan{T})"/>
    public T[] Filter<T>(T[] items) where T : unmanaged => Filter(PlainArrays.SpanOf(items));

    /// <summary>Writes the selected rows to the start of a span, and returns how many there are.</summary>
    public int FilterInto<T>(ReadOnlySpan<T> items, Span<T> into) where T : unmanaged
    {
        PlainArrays.RequireLength(items, rows, "the selection");
        into = PlainArrays.Room(into, Count, items);
        fixed (void* from = items, marks = bits, to = into)
        {
            return Counted(Native.arrays_filter((nint)from, sizeof(T), (nint)marks, 0, rows, (nint)to, 0, Count));
        }
    }

    /// <inheritdoc cref="FilterInto{T}(ReadOnlySpan{T}, Span{T})"/>
    public int FilterInto<T>(T[] items, Span<T> into) where T : unmanaged =>
        FilterInto(PlainArrays.SpanOf(items), into);

    /// <summary>Returns the indices of the selected rows, in order.</summary>
    public int[] Indices()
    {
        int[] indices = GC.AllocateUninitializedArray<int>(Count);
        IndicesInto(indices);
        return indices;
    }

    /// <summary>Writes those indices to the start of a span, and returns how many there are.</summary>
    public int IndicesInto(Span<int> into)
    {
        into = PlainArrays.Room(into, Count, []);
        fixed (void* marks = bits, to = into)
        {
            return Counted(Native.arrays_indices((nint)marks, 0, rows, (nint)to, 0, Count));
        }
    }

    private static Selection Mark<T>(ReadOnlySpan<T> column, Criterion<T> criterion) where T : unmanaged =>
        new(column.Length, criterion.Mark(column));
}
