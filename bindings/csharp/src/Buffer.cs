using System.Buffers;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>Picks a field of a struct, as in <c>(ref Point p) => ref p.X</c>.</summary>
public delegate ref TField FieldSelector<T, TField>(ref T item);

/// <summary>An array of numbers, structs or <see cref="Bit"/>s, with a capacity and a length.</summary>
public sealed class Buffer<T> : UntypedBuffer where T : unmanaged
{
    internal Buffer(
        Context context, Native.BufferHandle handle, Native.Handle source, MemoryHandle pin = default)
        : base(context, handle, source, pin)
    {
    }

    internal override bool HidesFields =>
        Shape.ScalarOfFields<T>() != ScalarType.UInt8 && ScalarType == ScalarType.UInt8;

    /// <summary>Compares each item with a value.</summary>
    public static Condition operator <(Buffer<T> left, T right) =>
        left.CompareWith(Comparison.LessThan, right);

    /// <summary>Compares each item with a value.</summary>
    public static Condition operator <=(Buffer<T> left, T right) =>
        left.CompareWith(Comparison.LessThanOrEqual, right);

    /// <summary>Compares each item with a value.</summary>
    public static Condition operator >(Buffer<T> left, T right) =>
        left.CompareWith(Comparison.GreaterThan, right);

    /// <summary>Compares each item with a value.</summary>
    public static Condition operator >=(Buffer<T> left, T right) =>
        left.CompareWith(Comparison.GreaterThanOrEqual, right);

    /// <summary>Compares each item with the same item of another buffer.</summary>
    public static Condition operator <(Buffer<T> left, Buffer<T> right) =>
        left.Compare(Comparison.LessThan, right);

    /// <summary>Compares each item with the same item of another buffer.</summary>
    public static Condition operator <=(Buffer<T> left, Buffer<T> right) =>
        left.Compare(Comparison.LessThanOrEqual, right);

    /// <summary>Compares each item with the same item of another buffer.</summary>
    public static Condition operator >(Buffer<T> left, Buffer<T> right) =>
        left.Compare(Comparison.GreaterThan, right);

    /// <summary>Compares each item with the same item of another buffer.</summary>
    public static Condition operator >=(Buffer<T> left, Buffer<T> right) =>
        left.Compare(Comparison.GreaterThanOrEqual, right);

    /// <summary>Makes a window into the capacity, which starts full and has its own length.</summary>
    public Buffer<T> Slice(long first, long length)
    {
        Check(Native.gpuemit_buffer_slice(Handle, first, length, out var made));
        return new Buffer<T>(Context, made, Handle);
    }

    /// <summary>Waits, and makes a slice of the first items, or of all if there are fewer.</summary>
    public Buffer<T> Head(long most)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(most);
        return Slice(0, Math.Min(most, GetLength()));
    }

    /// <summary>
    /// Makes a read-only view of one number in every item. It serves in conditions, as the input of
    /// a compaction, a gather or a copy, as counts or keys, and as a kernel's array.
    /// </summary>
    public Buffer<TField> Field<TField>(FieldSelector<T, TField> selector) where TField : unmanaged
    {
        // An item may be too large for the stack.
        ref T item = ref Unsafe.As<byte, T>(ref (new byte[Unsafe.SizeOf<T>()])[0]);
        return Field<TField>(Unsafe.ByteOffset(ref item, ref Unsafe.As<TField, T>(ref selector(ref item))));
    }

    /// <inheritdoc cref="Field{TField}(FieldSelector{T, TField})"/>
    public Buffer<TField> Field<TField>(long byteOffset) where TField : unmanaged
    {
        var (type, width) = Shape.OfScalar<TField>();
        if (width != 1)
        {
            throw new ArgumentException($"A field must be a number, and {typeof(TField)} is not.");
        }
        Check(Native.gpuemit_buffer_field(Handle, byteOffset, type, out var made));
        return new Buffer<TField>(Context, made, Handle);
    }

    /// <summary>Waits, and copies items in, extending the length to cover them.</summary>
    public void Write(long first, ReadOnlySpan<T> items)
    {
        RefuseBits();
        Write(first, items.Length, items);
    }

    /// <summary>Waits, and fills a span with the items from <paramref name="first"/> on.</summary>
    public void Read(long first, Span<T> items)
    {
        RefuseBits();
        Read(first, items.Length, items);
    }

    /// <summary>Waits, and copies all items.</summary>
    public T[] ToArray()
    {
        T[] items = GC.AllocateUninitializedArray<T>(checked((int)GetLength()));
        Read(0, items);
        return items;
    }

    /// <summary>Waits, and returns the items that are kept, in a new buffer of just that size.</summary>
    public Buffer<T> Filter(Condition keep) => Context.Filled<T>(
        keep.Count(), ScalarType, result => this.Compact(keep, result, OutputOptions.Grow));

    /// <summary>Waits, and returns the item at each index, in a new buffer of just that size.</summary>
    public Buffer<T> Gather(UntypedBuffer indices) => Context.Filled<T>(
        indices.GetLength(), ScalarType,
        result => Moves.Gather([this], indices, [result], OutputOptions.Grow));

    /// <summary>Waits, and repeats each item by its count, in a new buffer of just that size.</summary>
    public Buffer<T> Repeat(UntypedBuffer counts) =>
        Context.Filled<T>(0, ScalarType, result => this.Repeat(counts, result, OutputOptions.Grow));

    /// <summary>
    /// Keeps the items that equal one of up to 2^24 values. NaN equals nothing, and 0.0 equals -0.0.
    /// </summary>
    public unsafe Condition Among(ReadOnlySpan<T> values)
    {
        // This form never waits.
        if (sizeof(T) == 1 && typeof(T) != typeof(Bit))
        {
            return base.Among(MemoryMarshal.AsBytes(values));
        }
        fixed (T* first = values)
        {
            return Made(
                Native.gpuemit_condition_among(Handle, (nint)first, values.Length, out var made), made);
        }
    }

    /// <inheritdoc cref="Among(ReadOnlySpan{T})"/>
    public Condition Among(params T[] values) => Among(new ReadOnlySpan<T>(values));

    internal static void RefuseBits()
    {
        if (typeof(T) == typeof(Bit))
        {
            throw new NotSupportedException(
                "Bits are packed: use ReadBits, WriteBits, RegisterBits or a BitArray.");
        }
    }

    internal unsafe void Write<THost>(long first, long length, ReadOnlySpan<THost> host)
        where THost : unmanaged
    {
        fixed (THost* address = host)
        {
            Check(Native.gpuemit_buffer_write(Handle, first, length, (nint)address), this);
        }
    }

    internal unsafe void Read<THost>(long first, long length, Span<THost> host)
        where THost : unmanaged
    {
        fixed (THost* address = host)
        {
            Check(Native.gpuemit_buffer_read(Handle, first, length, (nint)address), this);
        }
    }

    private protected override unsafe long BytesFor(long items) =>
        typeof(T) == typeof(Bit) ? items / 8 : items * sizeof(T);

    private Condition CompareWith(Comparison comparison, T value) => value switch
    {
        Half number => Compare(comparison, (double)number),
        Bf16 number => Compare(comparison, (float)number),
        Bit bit => Compare(comparison, bit.Value ? 1L : 0L),
        float number => Compare(comparison, number),
        double number => Compare(comparison, number),
        nint number => Compare(comparison, number),
        nuint number => Compare(comparison, number),
        IConvertible number when number.GetTypeCode() == TypeCode.UInt64 =>
            Compare(comparison, number.ToUInt64(null)),
        IConvertible number and not (decimal or DateTime) => Compare(comparison, number.ToInt64(null)),
        _ => throw new ArgumentException(
            $"{typeof(T)} is not a number that the device can compare. " +
            "Compare a Field of it, or a buffer of integers or floats."),
    };
}
