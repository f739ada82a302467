using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>
/// Writes to the places that a condition keeps. A call that leaves the other places as they are
/// needs an output as long as the condition.
/// </summary>
public static unsafe class ConditionalWrites
{
    /// <summary>Replaces the output with 1 for each kept item and 0 for the others.</summary>
    public static void Mask(this Condition keep, UntypedBuffer output) =>
        Check(Native.gpuemit_mask(keep.Handle, output.Handle), output);

    /// <summary>Writes an item to every kept place.</summary>
    public static void FillWhere<T>(this Buffer<T> output, Condition keep, T item)
        where T : unmanaged =>
        Check(Native.gpuemit_fill_where(keep.Handle, (nint)(&item), 0, sizeof(T), output.Handle));

    /// <summary>Replaces the output with one item at the kept places, and another elsewhere.</summary>
    public static void FillWhere<T>(this Buffer<T> output, Condition keep, T item, T otherwise)
        where T : unmanaged => Check(
            Native.gpuemit_fill_where(
                keep.Handle, (nint)(&item), (nint)(&otherwise), sizeof(T), output.Handle),
            output);

    /// <summary>Copies each kept item to the same place in the output.</summary>
    public static void CopyWhere<T>(this Buffer<T> input, Condition keep, Buffer<T> output)
        where T : unmanaged =>
        Check(Native.gpuemit_copy_where(input.Handle, keep.Handle, output.Handle));

    /// <summary>
    /// Replaces the output with the items of <paramref name="kept"/> at the kept places, and those of
    /// <paramref name="otherwise"/> at the rest. The output may be either.
    /// </summary>
    public static void Merge<T>(
        this Buffer<T> kept, Buffer<T> otherwise, Condition keep, Buffer<T> output)
        where T : unmanaged =>
        Check(Native.gpuemit_merge(kept.Handle, otherwise.Handle, keep.Handle, output.Handle), output);

    /// <summary>Undoes a compaction: the k-th kept place gets input[k].</summary>
    public static void Unpack<T>(this Buffer<T> input, Condition keep, Buffer<T> output)
        where T : unmanaged => Check(Native.gpuemit_unpack(input.Handle, keep.Handle, output.Handle));
}
