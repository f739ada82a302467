namespace GpuEmit;

/// <summary>A failure that is neither a bad argument nor the use of a disposed object.</summary>
public class GpuEmitException : Exception
{
    internal GpuEmitException(Status status, string message) : base(message) => Status = status;

    /// <summary>The kind of failure.</summary>
    public Status Status { get; }
}

/// <summary>An output was too small. To recover, reserve more and run the call again.</summary>
public sealed class OutputOverflowException : GpuEmitException
{
    internal OutputOverflowException(string message, long? required)
        : base(Status.Overflow, message) => Required = required;

    /// <summary>
    /// The capacity that the output needs; of several that are too small, the most. It is null if
    /// the buffer belongs to an earlier call: ask <see cref="UntypedBuffer.GetRequired"/>.
    /// </summary>
    public long? Required { get; }
}
