using System.Globalization;
using System.Text;

namespace GpuEmit;

/// <summary>
/// A table's column, of any type, for conditions, keys and indices. A condition tests what each row
/// means, whether it is plain, a decimal or dictionary-encoded. A null fails it, and its negation too.
/// </summary>
public sealed class Column : UntypedBuffer
{
    internal Column(Context context, Native.BufferHandle handle, Native.Handle table)
        : base(context, handle, table, default)
    {
    }

    internal override bool HidesFields => Width > 1;

    /// <summary>Compares each row with a number.</summary>
    public static Condition operator <(Column left, decimal right) =>
        left.Compare(Comparison.LessThan, right);

    /// <summary>Compares each row with a number.</summary>
    public static Condition operator <=(Column left, decimal right) =>
        left.Compare(Comparison.LessThanOrEqual, right);

    /// <summary>Compares each row with a number.</summary>
    public static Condition operator >(Column left, decimal right) =>
        left.Compare(Comparison.GreaterThan, right);

    /// <summary>Compares each row with a number.</summary>
    public static Condition operator >=(Column left, decimal right) =>
        left.Compare(Comparison.GreaterThanOrEqual, right);

    /// <summary>Compares each row with a number: exactly, or against floats as the nearest double.</summary>
    public Condition Compare(Comparison comparison, decimal value) =>
        Made(Native.gpuemit_condition_compare_decimal(Handle, comparison, Text(value), out var made), made);

    /// <summary>Waits, and keeps the rows that equal one of up to 2^24 numbers.</summary>
    public Condition Among(params decimal[] values) => Made(
        Native.gpuemit_condition_among_decimals(Handle, string.Join(',', values.Select(Text)), out var made),
        made);

    /// <summary>Waits, and keeps the rows that equal one of up to 2^24 strings.</summary>
    public unsafe Condition Among(params string[] values)
    {
        List<byte> bytes = [];
        long[] offsets = new long[values.Length + 1];
        for (int i = 0; i < values.Length; i++)
        {
            bytes.AddRange(Encoding.UTF8.GetBytes(
                values[i] ?? throw new ArgumentException("It has a null.", nameof(values))));
            offsets[i + 1] = bytes.Count;
        }
        fixed (void* all = bytes.ToArray(), ends = offsets)
        {
            return Made(
                Native.gpuemit_condition_among_strings(Handle, (nint)all, (nint)ends, values.Length, out var made),
                made);
        }
    }

    // Its memory is the table's.
    private protected override long BytesFor(long items) => 0;

    private static string Text(decimal value) => value.ToString(CultureInfo.InvariantCulture);
}
