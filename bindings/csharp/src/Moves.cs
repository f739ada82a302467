using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>
/// Whole arrays, at any alignment. Outputs are replaced unless the call says so. A call that returns
/// nothing need not wait: its faults are thrown by the next call that waits for its output.
/// </summary>
public static unsafe class Moves
{
    /// <summary>Makes <paramref name="length"/> copies of an item.</summary>
    public static void Fill<T>(this Buffer<T> output, T item, long length) where T : unmanaged =>
        Check(Native.gpuemit_fill((nint)(&item), sizeof(T), length, output.Handle), output);

    /// <summary>Copies all items. The output may overlap the input in any way.</summary>
    public static void CopyTo<T>(this Buffer<T> input, Buffer<T> output) where T : unmanaged =>
        Check(Native.gpuemit_copy(input.Handle, output.Handle), output);

    /// <summary>Sets output[i] to input[i + shift], or to the boundary. It works in place.</summary>
    public static void Shift<T>(
        this Buffer<T> input, long shift, Buffer<T> output, T boundary = default)
        where T : unmanaged => Check(
            Native.gpuemit_shift(input.Handle, shift, (nint)(&boundary), sizeof(T), output.Handle),
            output);

    /// <summary>Sets output[i] to input[(i + shift) mod n]. It works in place.</summary>
    public static void Rotate<T>(this Buffer<T> input, long shift, Buffer<T> output)
        where T : unmanaged =>
        Check(Native.gpuemit_rotate(input.Handle, shift, output.Handle), output);

    /// <summary>
    /// Shifts along the middle axis of an array (outer, extent, inner), whose last index varies
    /// fastest. The places that have no item get the boundary.
    /// </summary>
    public static void ShiftAxis<T>(
        this Buffer<T> input, long inner, long extent, long shift, Buffer<T> output,
        T boundary = default)
        where T : unmanaged => Check(
            Native.gpuemit_shift_axis(
                input.Handle, inner, extent, shift, (nint)(&boundary), sizeof(T), output.Handle),
            output);

    /// <summary>Rotates along the middle axis of an array (outer, extent, inner).</summary>
    public static void RotateAxis<T>(
        this Buffer<T> input, long inner, long extent, long shift, Buffer<T> output)
        where T : unmanaged =>
        Check(Native.gpuemit_rotate_axis(input.Handle, inner, extent, shift, output.Handle), output);

    /// <summary>Sets output[i] to input[indices[i] - indexBase].</summary>
    public static void Gather<T>(
        this Buffer<T> input, UntypedBuffer indices, Buffer<T> output, long indexBase = 0)
        where T : unmanaged =>
        Check(Native.gpuemit_gather(input.Handle, indices.Handle, indexBase, output.Handle), output);

    /// <summary>Sets output[indices[i] - indexBase] to input[i], and keeps its length.</summary>
    public static void Scatter<T>(
        this Buffer<T> input, UntypedBuffer indices, Buffer<T> output, long indexBase = 0)
        where T : unmanaged =>
        Check(Native.gpuemit_scatter(input.Handle, indices.Handle, indexBase, output.Handle));

    /// <summary>Gathers several equally long columns. Returns how many indices there are.</summary>
    public static long Gather(
        ReadOnlySpan<UntypedBuffer> inputs, UntypedBuffer indices,
        ReadOnlySpan<UntypedBuffer> outputs, OutputOptions options = default, long indexBase = 0) =>
        OnColumns(inputs, outputs, (from, to, written) => Produce(
            options,
            (flags, count) => Native.gpuemit_gather_columns(
                from.Length, from, indices.Handle, indexBase, to, flags, count),
            written));

    /// <summary>Scatters columns. Where an index repeats the last row wins, unless unordered.</summary>
    public static void Scatter(
        ReadOnlySpan<UntypedBuffer> inputs, UntypedBuffer indices,
        ReadOnlySpan<UntypedBuffer> outputs, OutputOptions options = default, long indexBase = 0) =>
        OnColumns(inputs, outputs, (from, to, _) => Produce(
            options,
            (flags, _) => Native.gpuemit_scatter_columns(
                from.Length, from, indices.Handle, indexBase, to, flags)));

    /// <summary>Sets the length of each buffer to 0.</summary>
    public static void Clear(ReadOnlySpan<UntypedBuffer> buffers) =>
        OnColumns(buffers, buffers, (handles, _, _) => Produce(
            default, _ => Native.gpuemit_clear_columns(handles.Length, handles)));
}
