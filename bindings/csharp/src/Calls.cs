namespace GpuEmit;

/// <summary>Turns statuses into exceptions, and counts into return values.</summary>
internal static class Calls
{
    /// <summary>An overflow's required size is looked for in the outputs.</summary>
    public static void Check(Status status, params UntypedBuffer?[] outputs)
    {
        if (status == Status.Ok)
        {
            return;
        }
        string message = $"{Native.gpuemit_status_name(status)}: {Native.gpuemit_last_error()}";
        throw status switch
        {
            Status.InvalidArgument => new ArgumentException(message),
            Status.InvalidHandle => new ObjectDisposedException(null, message),
            Status.Overflow => new OutputOverflowException(message, MostRequired(outputs)),
            _ => new GpuEmitException(status, message),
        };
    }

    /// <summary>For a call that changes nothing if memory runs out, which garbage may be holding.</summary>
    public static void CheckAllocation(Func<Status> call)
    {
        Status status = call();
        if (status == Status.OutOfMemory)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            status = call();
        }
        Check(status);
    }

    public static long Produce(
        OutputOptions options,
        Func<int, long[]?, Status> call,
        params UntypedBuffer?[] outputs)
    {
        long[]? count = options.HasFlag(OutputOptions.NoWait) ? null : [0];
        Check(call((int)(options & ~OutputOptions.NoWait), count), outputs);
        if (options.HasFlag(OutputOptions.Grow))
        {
            Array.ForEach(outputs, output => output?.Weigh());
        }
        return count?[0] ?? -1;
    }

    /// <summary>For a C call that has a count but no flags.</summary>
    public static long Produce(
        OutputOptions options,
        Func<long[]?, Status> call,
        params UntypedBuffer?[] outputs) =>
        options is OutputOptions.None or OutputOptions.NoWait
            ? Produce(options, (_, count) => call(count), outputs)
            : throw new ArgumentException("This call takes NoWait alone.", nameof(options));

    /// <summary>For a call of arrays.h, which returns a count or a negated status.</summary>
    public static int Counted(long result)
    {
        if (result < 0)
        {
            Check((Status)(-result));
        }
        return (int)result;
    }

    /// <summary>Gives a call the columns' handles, and its outputs.</summary>
    public static long OnColumns(
        ReadOnlySpan<UntypedBuffer> inputs, ReadOnlySpan<UntypedBuffer> outputs,
        Func<nint[], nint[], UntypedBuffer[], long> call)
    {
        if (inputs.Length != outputs.Length)
        {
            throw new ArgumentException("There must be one for each input.", nameof(outputs));
        }
        UntypedBuffer[] from = [.. inputs], to = [.. outputs];
        long count = call(Numbers(from), Numbers(to), to);
        // The marshaller does not look after handles in an array.
        GC.KeepAlive(from);
        GC.KeepAlive(to);
        return count;
    }

    private static nint[] Numbers(UntypedBuffer[] buffers) =>
        Array.ConvertAll(buffers, buffer => buffer.Handle.DangerousGetHandle());

    private static long? MostRequired(UntypedBuffer?[] outputs) =>
        outputs
            .Where(output => output is not null && output.GetRequired() > output.Capacity)
            .Max(output => output?.GetRequired());
}
