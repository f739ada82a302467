using System.Buffers;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>What every <see cref="Buffer{T}"/> has. A buffer keeps its context alive.</summary>
public abstract class UntypedBuffer : IDisposable
{
    private static readonly Native.BufferHandle Null = new();

    private protected UntypedBuffer(
        Context context, Native.BufferHandle handle, Native.Handle source, MemoryHandle pin)
    {
        Context = context;
        Handle = handle;
        Lifetime.Begin(context, handle, [source], pin);
    }

    /// <summary>The context that this belongs to.</summary>
    public Context Context { get; }

    /// <summary>The handle, for the calls of <see cref="Native"/>.</summary>
    public Native.BufferHandle Handle { get; }

    /// <summary>The type of each scalar.</summary>
    public ScalarType ScalarType => Describe().Shape.Type;

    /// <summary>How many scalars an item has.</summary>
    public long Width => Describe().Shape.Width;

    /// <summary>How many items this can hold.</summary>
    public long Capacity => Describe().Capacity;

    /// <summary>The first item's address, which <see cref="Reserve"/> may change.</summary>
    public nint Address
    {
        get
        {
            Check(Native.gpuemit_buffer_data(Handle, out nint address));
            return address;
        }
    }

    /// <summary>Waits, and returns how many items this holds.</summary>
    public long GetLength()
    {
        Check(Native.gpuemit_buffer_length(Handle, out long length), this);
        return length;
    }

    /// <summary>
    /// Waits, and returns the length that the call which overflowed this needed; else its length.
    /// Calls after that one did no work and are not counted. A result above the capacity is the
    /// report of that overflow, which is not thrown.
    /// </summary>
    public long GetRequired()
    {
        Status status = Native.gpuemit_buffer_required(Handle, out long required);
        Check(status == Status.Overflow && required > Capacity ? Status.Ok : status);
        return required;
    }

    /// <summary>Sets the length, and leaves the memory as it is.</summary>
    public void SetLength(long length) => Check(Native.gpuemit_buffer_set_length(Handle, length));

    /// <summary>
    /// Gives the length to the buffers that your own kernel will fill, with no wait. Returns where
    /// on the device the kernel reads, as a 64-bit integer, how many items it may use.
    /// </summary>
    public nint ShareLength(params UntypedBuffer[] outputs) =>
        (nint)OnColumns(outputs, outputs, (handles, _, _) =>
        {
            Status status = Native.gpuemit_buffer_share_length(
                Handle, handles.Length, handles, out nint length);
            Check(status, outputs);
            return length;
        });

    /// <summary>Puts the length into a buffer of one integer, with no wait.</summary>
    public void StoreLength(UntypedBuffer destination) =>
        Check(Native.gpuemit_buffer_store_length(Handle, destination.Handle));

    /// <summary>
    /// Puts how many items the last call needed here into a buffer of one integer, with no wait, and
    /// clears the overflow if they did not fit. It is for outputs that are meant to be cut short.
    /// </summary>
    public void StoreRequired(UntypedBuffer destination) =>
        Check(Native.gpuemit_buffer_store_required(Handle, destination.Handle));

    /// <summary>Takes the length from a buffer's first integer, with no wait.</summary>
    public void LoadLength(UntypedBuffer source) =>
        Check(Native.gpuemit_buffer_load_length(Handle, source.Handle), this);

    /// <summary>Grows a buffer that is not registered or a slice, and keeps its items.</summary>
    public void Reserve(long capacity)
    {
        CheckAllocation(() => Native.gpuemit_buffer_reserve(Handle, capacity));
        Weigh();
    }

    /// <summary>Keeps the items that are true, or not zero. NaN is not zero; -0.0 is.</summary>
    public Condition NonZero() =>
        Made(Native.gpuemit_condition_nonzero(Handle, out var made), made);

    /// <summary>Compares each item with a number, exactly: 0.1f is above 0.1.</summary>
    public Condition Compare(Comparison comparison, long value) =>
        Made(Native.gpuemit_condition_compare_int(Handle, comparison, value, out var made), made);

    /// <inheritdoc cref="Compare(Comparison, long)"/>
    public Condition Compare(Comparison comparison, ulong value) =>
        Made(Native.gpuemit_condition_compare_uint(Handle, comparison, value, out var made), made);

    /// <inheritdoc cref="Compare(Comparison, long)"/>
    public Condition Compare(Comparison comparison, double value) =>
        Made(Native.gpuemit_condition_compare_real(Handle, comparison, value, out var made), made);

    /// <summary>Compares each item with the same item of a buffer of the same type.</summary>
    public Condition Compare(Comparison comparison, UntypedBuffer other) => new(
        Context,
        Native.gpuemit_condition_compare_columns(Handle, comparison, other.Handle, out var made),
        made, Handle, other.Handle);

    /// <summary>Keeps the one-byte items that are among the given bytes.</summary>
    public unsafe Condition Among(ReadOnlySpan<byte> bytes)
    {
        fixed (byte* first = bytes)
        {
            return Made(
                Native.gpuemit_condition_among_bytes(Handle, (nint)first, bytes.Length, out var made),
                made);
        }
    }

    /// <inheritdoc cref="Among(ReadOnlySpan{byte})"/>
    public Condition Among(params byte[] bytes) => Among(new ReadOnlySpan<byte>(bytes));

    /// <summary>Keeps the items that are neither infinite nor NaN.</summary>
    public Condition Finite() =>
        Made(Native.gpuemit_condition_finite(Handle, out var made), made);

    /// <summary>Keeps item 0 and each that differs from the one before: the starts of runs.</summary>
    public Condition Changes() =>
        Made(Native.gpuemit_condition_changes(Handle, out var made), made);

    /// <summary>Ends the buffer and what was made from it, and unpins registered memory.</summary>
    public void Dispose()
    {
        Handle.Dispose();
        GC.SuppressFinalize(this);
    }

    internal static Native.BufferHandle HandleOf(UntypedBuffer? buffer) => buffer?.Handle ?? Null;

    /// <summary>Whether a kernel would see the bytes of a struct, and not its fields.</summary>
    internal abstract bool HidesFields { get; }

    /// <summary>For a created buffer that is new or may have grown.</summary>
    internal void Weigh() => Lifetime.Of(Handle).Weigh(BytesFor(Capacity));

    private protected abstract long BytesFor(long items);

    private protected Condition Made(Status status, Native.ConditionHandle made) =>
        new(Context, status, made, Handle);

    private (Shape Shape, long Capacity) Describe()
    {
        Check(Native.gpuemit_buffer_describe(Handle, out var type, out long width, out long capacity));
        return (new Shape(type, width), capacity);
    }
}
