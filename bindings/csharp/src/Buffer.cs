using System.Runtime.CompilerServices;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>Picks a field of a struct, as in <c>(ref Point p) => ref p.X</c>.</summary>
public delegate ref TField FieldSelector<T, TField>(ref T item);

/// <summary>
/// An array of numbers, structs or <see cref="Bit"/>s, with a capacity and a length. The collector
/// does not see device memory, so dispose of a large buffer, or its context, when done.
/// </summary>
public sealed class Buffer<T> : UntypedBuffer where T : unmanaged
{
    internal Buffer(Context context, Native.BufferHandle handle, Native.Handle source)
        : base(context, handle, source)
    {
    }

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

    /// <summary>Makes a read-only view of one number in every item, for conditions.</summary>
    public Buffer<TField> Field<TField>(FieldSelector<T, TField> selector) where TField : unmanaged
    {
        T item = default;
        return Field<TField>(Unsafe.ByteOffset(ref item, ref Unsafe.As<TField, T>(ref selector(ref item))));
    }

    /// <inheritdoc cref="Field{TField}(FieldSelector{T, TField})"/>
    public Buffer<TField> Field<TField>(long byteOffset) where TField : unmanaged
    {
        var (type, width) = Shape.Of<TField>();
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

    /// <summary>Returns a new buffer, of this one's capacity, with the items that are kept.</summary>
    public Buffer<T> Filter(Condition keep)
    {
        Buffer<T> kept = Context.Allocate<T>(Capacity, ScalarType);
        this.Compact(keep, kept);
        return kept;
    }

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

    private Condition CompareWith(Comparison comparison, T value) => value switch
    {
        float number => Compare(comparison, number),
        double number => Compare(comparison, number),
        nint number => Compare(comparison, number),
        nuint number => Compare(comparison, number),
        IConvertible number when number.GetTypeCode() == TypeCode.UInt64 =>
            Compare(comparison, number.ToUInt64(null)),
        IConvertible number => Compare(comparison, number.ToInt64(null)),
        _ => throw new ArgumentException($"{typeof(T)} is not a number; compare a Field."),
    };
}
