using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>
/// A few lines of C, compiled at run time, such as <c>if (x[i] &lt; r) hits.emit(i);</c>. Names get
/// their types from what is bound to them. A kernel keeps its buffers alive.
/// </summary>
public sealed class Kernel : IDisposable
{
    private readonly object gate = new();
    private readonly Dictionary<string, Binding> bindings = [];
    private UntypedBuffer?[] written = [];

    internal Kernel(Context context, Native.KernelHandle handle)
    {
        Context = context;
        Handle = handle;
        Lifetime.Begin(context, handle, [context.Handle]);
    }

    /// <summary>The context that this belongs to.</summary>
    public Context Context { get; }

    /// <summary>The handle, for the calls of <see cref="Native"/>.</summary>
    public Native.KernelHandle Handle { get; }

    /// <summary>
    /// Names an array that the body reads as name[i], or name[i][k] if it is wide. A struct that is
    /// not made of one scalar type is refused, unless the body is to see it <paramref name="asBytes"/>.
    /// </summary>
    public Kernel BindInput(string name, UntypedBuffer buffer, bool asBytes = false) =>
        BindArray(name, buffer, asBytes, Native.ReadOnly);

    /// <summary>As <see cref="BindInput"/>, but the body may write it, and runs once for each i.</summary>
    public Kernel BindWritable(string name, UntypedBuffer buffer, bool asBytes = false) =>
        BindArray(name, buffer, asBytes, 0);

    /// <summary>
    /// Names an output for name.emit(value). <paramref name="mostPerItem"/> is the most that one i
    /// emits; with 0 there is no bound, and the body may run twice.
    /// </summary>
    public Kernel BindOutput(string name, UntypedBuffer buffer, long mostPerItem, bool append = false) =>
        Keep(
            Native.gpuemit_kernel_bind_output(
                Handle, name, buffer.Handle, mostPerItem, append ? Native.Append : 0),
            name, old => old with { Array = null, Output = buffer });

    /// <summary>
    /// Runs the body for each k below <paramref name="count"/>, which is an expression in i and the
    /// bound names. The runs are shared evenly between threads. Null gives one run for each i again.
    /// </summary>
    public Kernel SetCount(string? count)
    {
        Check(Native.gpuemit_kernel_set_count(Handle, count));
        return this;
    }

    /// <summary>Asks for the n + 1 offsets of each item's results; null asks for no more.</summary>
    public Kernel BindOffsets(string outputName, UntypedBuffer? offsets, long indexBase = 0) => Keep(
        Native.gpuemit_kernel_bind_offsets(
            Handle, outputName, indexBase, UntypedBuffer.HandleOf(offsets)),
        outputName, old => old with { Offsets = offsets });

    /// <summary>Names a number. Another value of the same type never compiles again.</summary>
    public unsafe Kernel BindScalar<T>(string name, T value) where T : unmanaged => Keep(
        Native.gpuemit_kernel_bind_scalar(Handle, name, Shape.OfScalar<T>().Type, (nint)(&value), sizeof(T)),
        name, _ => default);

    /// <summary>Compiles for the present bindings and the options of the runs to come.</summary>
    public Kernel Compile(OutputOptions options = default)
    {
        Produce(options, (flags, _) => Native.gpuemit_kernel_compile(Handle, flags));
        return this;
    }

    /// <summary>Runs the body for each i below a number; returns the first output's count.</summary>
    public long Run(long items, OutputOptions options = default) => Produce(
        options, (flags, count) => Native.gpuemit_kernel_run(Handle, items, flags, count), written);

    /// <summary>Runs the body for each item of a buffer, whose length stays on the device.</summary>
    public long Run(UntypedBuffer items, OutputOptions options = default) => Produce(
        options,
        (flags, count) => Native.gpuemit_kernel_run_over(Handle, items.Handle, flags, count),
        written);

    /// <summary>Ends the kernel. Its buffers are not affected.</summary>
    public void Dispose() => Handle.Dispose();

    private Kernel BindArray(string name, UntypedBuffer buffer, bool asBytes, int flags)
    {
        if (!asBytes && buffer.HidesFields)
        {
            throw new ArgumentException(
                $"{name}[i][k] would be a byte of the struct, and not a field. " +
                "Bind a Field of the buffer, give it madeOf, or pass asBytes: true.",
                nameof(buffer));
        }
        return Keep(
            Native.gpuemit_kernel_bind_array(Handle, name, buffer.Handle, flags),
            name, _ => new Binding(Array: buffer));
    }

    private Kernel Keep(Status status, string name, Func<Binding, Binding> change)
    {
        Check(status);
        lock (gate)
        {
            Binding old = bindings.GetValueOrDefault(name);
            Binding now = bindings[name] = change(old);
            if (now != old)
            {
                written = [.. bindings.Values.SelectMany(each => new[] { each.Output, each.Offsets })];
                var bound = bindings.Values.Select(each => each.Array).Concat(written);
                Handle.Sources = [Context.Handle, .. bound.OfType<UntypedBuffer>().Select(each => each.Handle)];
            }
        }
        return this;
    }

    private readonly record struct Binding(
        UntypedBuffer? Array = null, UntypedBuffer? Output = null, UntypedBuffer? Offsets = null);
}
