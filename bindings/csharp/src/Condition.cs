using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>Which items to keep. It reads its buffers when it is used, and keeps them alive.</summary>
public sealed class Condition : IDisposable
{
    internal Condition(Status status, Native.ConditionHandle handle, params object[] sources)
    {
        Check(status);
        Handle = handle;
        handle.Sources = sources;
    }

    /// <summary>The handle, for the calls of <see cref="Native"/>.</summary>
    public Native.ConditionHandle Handle { get; }

    /// <summary>Keeps what both conditions keep.</summary>
    public static Condition operator &(Condition left, Condition right) =>
        new(Native.gpuemit_condition_and(left.Handle, right.Handle, out var made), made, left.Handle, right.Handle);

    /// <summary>Keeps what either condition keeps.</summary>
    public static Condition operator |(Condition left, Condition right) =>
        new(Native.gpuemit_condition_or(left.Handle, right.Handle, out var made), made, left.Handle, right.Handle);

    /// <summary>Keeps what a condition rejects.</summary>
    public static Condition operator !(Condition operand) =>
        new(Native.gpuemit_condition_not(operand.Handle, out var made), made, operand.Handle);

    /// <summary>Waits, and counts the items that this keeps.</summary>
    public long Count() => Produce(default, count => Native.gpuemit_count(Handle, count));

    /// <summary>Ends the condition. Those that were made from it live on.</summary>
    public void Dispose() => Handle.Dispose();
}
