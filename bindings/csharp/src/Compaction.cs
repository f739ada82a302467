using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>No output or one for each item. A call returns how many it kept or added.</summary>
public static class Compaction
{
    /// <summary>Copies the items that a condition keeps. The output may be the input.</summary>
    public static long Compact<T>(
        this Buffer<T> input, Condition keep, Buffer<T> output, OutputOptions options = default)
        where T : unmanaged => Produce(
            options,
            (flags, count) =>
                Native.gpuemit_compact(input.Handle, keep.Handle, output.Handle, flags, count),
            output);

    /// <summary>Compacts several columns under one condition. Each may be its own output.</summary>
    public static long Compact(
        ReadOnlySpan<UntypedBuffer> inputs, Condition keep, ReadOnlySpan<UntypedBuffer> outputs,
        OutputOptions options = default) => OnColumns(inputs, outputs, (from, to, written) => Produce(
            options,
            (flags, count) =>
                Native.gpuemit_compact_columns(from.Length, from, keep.Handle, to, flags, count),
            written));

    /// <summary>
    /// Counts the kept items along the middle axis of an array (outer, extent, inner), whose last
    /// index varies fastest. <paramref name="counts"/> gets outer * inner integers. It does not wait.
    /// </summary>
    public static void CountAxis(this Condition keep, long inner, long extent, UntypedBuffer counts) =>
        Check(Native.gpuemit_count_axis(keep.Handle, inner, extent, counts.Handle), counts);

    /// <summary>Sends each item to one of two outputs.</summary>
    public static long Partition<T>(
        this Buffer<T> input, Condition keep, Buffer<T> kept, Buffer<T> rejected,
        OutputOptions options = default)
        where T : unmanaged => Produce(
            options,
            (flags, count) => Native.gpuemit_partition(
                input.Handle, keep.Handle, kept.Handle, rejected.Handle, flags, count),
            kept, rejected);

    /// <summary>Lists the positions of the kept items, in a buffer of any integers.</summary>
    public static long Indices(
        this Condition keep, UntypedBuffer output, OutputOptions options = default,
        long indexBase = 0) => Produce(
            options,
            (flags, count) =>
                Native.gpuemit_indices(keep.Handle, indexBase, output.Handle, flags, count),
            output);

    /// <summary>
    /// Lists the kept positions within each row at the start of that row's slots, which are as many
    /// as the condition has items. <paramref name="counts"/> gets one number for each row.
    /// </summary>
    public static long IndicesByRow(
        this Condition keep, long rowLength, UntypedBuffer slots, UntypedBuffer counts,
        OutputOptions options = default, long indexBase = 0) => Produce(
            options,
            count => Native.gpuemit_indices_by_row(
                keep.Handle, rowLength, indexBase, slots.Handle, counts.Handle, count),
            counts);

    /// <summary>Adds all of a buffer's items after another's or, on overflow, none.</summary>
    public static long AppendTo<T>(
        this Buffer<T> input, Buffer<T> output, OutputOptions options = default)
        where T : unmanaged =>
        Produce(options, count => Native.gpuemit_append(input.Handle, output.Handle, count), output);

    /// <summary>Appends several equally long columns. If one overflows, none grows.</summary>
    public static long AppendTo(
        ReadOnlySpan<UntypedBuffer> inputs, ReadOnlySpan<UntypedBuffer> outputs,
        OutputOptions options = default) => OnColumns(inputs, outputs, (from, to, written) => Produce(
            options, count => Native.gpuemit_append_columns(from.Length, from, to, count), written));
}
