using static GpuEmit.Calls;
using static GpuEmit.UntypedBuffer;

namespace GpuEmit;

/// <summary>Any number of outputs for each item. Counts are integers; calls return their sum.</summary>
public static class Emission
{
    /// <summary>Turns n counts into n + 1 offsets: the base, then it plus each running sum.</summary>
    public static long Offsets(
        UntypedBuffer counts, UntypedBuffer offsets, OutputOptions options = default,
        long indexBase = 0) => Produce(
            options,
            count => Native.gpuemit_offsets(counts.Handle, indexBase, offsets.Handle, count),
            offsets);

    /// <summary>Writes each item as many times as its count says.</summary>
    public static long Repeat<T>(
        this Buffer<T> input, UntypedBuffer counts, Buffer<T> output, OutputOptions options = default)
        where T : unmanaged => Produce(
            options,
            (flags, count) =>
                Native.gpuemit_repeat(input.Handle, counts.Handle, output.Handle, flags, count),
            output);

    /// <summary>Gives each output's item, its rank among that item's outputs, or both.</summary>
    public static long Expand(
        UntypedBuffer counts, UntypedBuffer? owners, UntypedBuffer? ranks = null,
        OutputOptions options = default, long indexBase = 0) => Produce(
            options,
            (flags, count) => Native.gpuemit_expand(
                counts.Handle, indexBase, HandleOf(owners), HandleOf(ranks), flags, count),
            owners, ranks);

    /// <summary>Packs the first counts[i] slots of each item i.</summary>
    public static long PackSlots<T>(
        this Buffer<T> slots, UntypedBuffer counts, long slotsPerItem, Layout layout,
        Buffer<T> output, OutputOptions options = default)
        where T : unmanaged => Produce(
            options,
            (flags, count) => Native.gpuemit_pack_slots(
                slots.Handle, counts.Handle, slotsPerItem, layout, output.Handle, flags, count),
            output);

    /// <summary>
    /// Joins the ranges starts[i]..ends[i]. With null <paramref name="ends"/>, the starts are n + 1
    /// offsets for n ranges. <paramref name="offsets"/> gets the ranges' offsets in the output.
    /// </summary>
    public static long GatherRanges<T>(
        this Buffer<T> input, UntypedBuffer starts, UntypedBuffer? ends, Buffer<T> output,
        UntypedBuffer? offsets = null, OutputOptions options = default, long indexBase = 0)
        where T : unmanaged => Produce(
            options,
            (flags, count) => Native.gpuemit_gather_ranges(
                input.Handle, starts.Handle, HandleOf(ends), indexBase, output.Handle,
                HandleOf(offsets), flags, count),
            output, offsets);
}
