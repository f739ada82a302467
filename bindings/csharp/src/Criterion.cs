using System.Buffers;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>A comparison or a range, as the calls of arrays.h take it.</summary>
internal readonly unsafe struct Criterion<T> where T : unmanaged
{
    private readonly ScalarType type, valueType;
    private readonly int test, secondTest;
    private readonly long value, secondValue;

    public Criterion(Comparison test, T value, Comparison secondTest = default, T secondValue = default)
    {
        type = Shape.NumberOf<T>() is ScalarType number && number != ScalarType.Bit
            ? number
            : throw new ArgumentException($"{typeof(T)} is not a number that can be compared.");
        this.test = (int)test;
        this.secondTest = (int)secondTest;
        (valueType, this.value) = Widened(type, &value);
        this.secondValue = Widened(type, &secondValue).Bits;
    }

    public static Criterion<T> Range(T low, T high) =>
        new(Comparison.GreaterThanOrEqual, low, Comparison.LessThan, high);

    /// <summary>A bit for each row, which is set if the row passes.</summary>
    public ulong[] Mark(ReadOnlySpan<T> column)
    {
        ulong[] bits = new ulong[(column.Length + 63L) / 64];
        fixed (void* from = column, marks = bits)
        {
            Counted(Native.arrays_mark(
                (nint)from, type, sizeof(T), 0, column.Length, valueType,
                test, value, secondTest, secondValue, (nint)marks));
        }
        return bits;
    }

    /// <summary>The items that pass. Counting them first would read them all twice.</summary>
    public T[] Filter(ReadOnlySpan<T> items)
    {
        T[] scratch = ArrayPool<T>.Shared.Rent(items.Length);
        T[] kept;
        fixed (void* from = items, to = scratch)
        {
            kept = GC.AllocateUninitializedArray<T>(Counted(Native.arrays_select(
                (nint)from, type, sizeof(T), 0, items.Length, valueType,
                test, value, secondTest, secondValue, (nint)to, 0)));
        }
        scratch.AsSpan(0, kept.Length).CopyTo(kept);
        ArrayPool<T>.Shared.Return(scratch);
        return kept;
    }

    private static (ScalarType Type, long Bits) Widened(ScalarType type, void* value) => type switch
    {
        ScalarType.Int8 => (ScalarType.Int64, *(sbyte*)value),
        ScalarType.UInt8 => (ScalarType.Int64, *(byte*)value),
        ScalarType.Int16 => (ScalarType.Int64, *(short*)value),
        ScalarType.UInt16 => (ScalarType.Int64, *(ushort*)value),
        ScalarType.Int32 => (ScalarType.Int64, *(int*)value),
        ScalarType.UInt32 => (ScalarType.Int64, *(uint*)value),
        ScalarType.Float16 => Real((double)*(Half*)value),
        ScalarType.BFloat16 => Real(*(Bf16*)value),
        ScalarType.Float32 => Real(*(float*)value),
        _ => (type, *(long*)value),
    };

    private static (ScalarType, long) Real(double value) =>
        (ScalarType.Float64, BitConverter.DoubleToInt64Bits(value));
}
