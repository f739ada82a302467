using System.Buffers;
using System.Collections;
using System.Runtime.InteropServices;
using static GpuEmit.Calls;

namespace GpuEmit;

/// <summary>
/// A device, with a stream of work and everything made on it. Calls on one context are serialised,
/// from any thread. Separate contexts run side by side.
/// </summary>
public sealed class Context : IDisposable
{
    // A guess at its threads' stacks and its scratch memory.
    private const long OwnBytes = 1 << 20;

    /// <summary>
    /// Opens "cpu", "cuda", "cuda:N" or "auto": the device that GPUEMIT_DEVICE names, else the
    /// first GPU, else the CPU.
    /// </summary>
    public Context(string device = "auto")
    {
        Check(Native.gpuemit_context_create(device, out var made));
        Handle = made;
        made.Attachment = Pressure = new MemoryPressure(made);
        Pressure.Add(OwnBytes);
    }

    /// <summary>The native library's version.</summary>
    public static Version LibraryVersion
    {
        get
        {
            int number = Native.gpuemit_version();
            return new Version(number / 10000, number / 100 % 100, number % 100);
        }
    }

    /// <summary>The native library's version, its GPU targets and the CPU target in use.</summary>
    public static string BuildInfo => Native.gpuemit_build_info();

    /// <summary>How many CUDA devices there are: 0 where there is no driver.</summary>
    public static int CudaDeviceCount
    {
        get
        {
            Check(Native.gpuemit_cuda_device_count(out int count));
            return count;
        }
    }

    /// <summary>The handle, for the calls of <see cref="Native"/>.</summary>
    public Native.ContextHandle Handle { get; }

    /// <summary>"cpu" or "cuda:N".</summary>
    public string Device
    {
        get
        {
            Check(Native.gpuemit_context_device(Handle, out nint text));
            string name = Marshal.PtrToStringUTF8(text)!;
            GC.KeepAlive(this);
            return name;
        }
    }

    /// <summary>The cudaStream_t that work goes to, after the work so far; 0 on the CPU.</summary>
    public nint Stream
    {
        get
        {
            Check(Native.gpuemit_context_stream(Handle, out nint stream));
            return stream;
        }
        set => Check(Native.gpuemit_context_set_stream(Handle, value));
    }

    internal MemoryPressure Pressure { get; }

    /// <summary>Sets the most host threads that a call uses. 0 is one for each core.</summary>
    public void SetThreads(int threads) =>
        Check(Native.gpuemit_context_set_option(Handle, Setting.Threads, threads));

    /// <summary>Sets how much pageable memory is staged at a time. 0 is the default.</summary>
    public void SetChunkBytes(long bytes) =>
        Check(Native.gpuemit_context_set_option(Handle, Setting.ChunkBytes, bytes));

    /// <summary>Sets where calls on host memory run: Quicker at first if "auto" found the GPU.</summary>
    public void SetHostWork(HostWork where) =>
        Check(Native.gpuemit_context_set_option(Handle, Setting.HostWork, (long)where));

    /// <summary>Sets the most bytes that it keeps between calls. 0 keeps none; -1 is the default.</summary>
    public void SetCachedBytes(long bytes) =>
        Check(Native.gpuemit_context_set_option(Handle, Setting.CachedBytes, bytes));

    /// <summary>Sets whether later kernels check each index, as they do by default.</summary>
    public void SetCheckBounds(bool checks) =>
        Check(Native.gpuemit_context_set_option(Handle, Setting.Check, checks ? 1 : 0));

    /// <summary>The device's bytes that buffers use, and those kept for later calls.</summary>
    public (long InBuffers, long Cached) GetMemory()
    {
        Check(Native.gpuemit_context_memory(Handle, out long inBuffers, out long cached));
        return (inBuffers, cached);
    }

    /// <summary>Waits, and gives the cached memory back.</summary>
    public void Trim() => Check(Native.gpuemit_context_trim(Handle));

    /// <summary>Waits for all work, clears every buffer's faults, and throws the first.</summary>
    public void Synchronize() => Check(Native.gpuemit_context_synchronize(Handle));

    /// <summary>Opens a scope, which ends what is made on this context until it is disposed.</summary>
    public Scope CreateScope() => new(this);

    /// <summary>
    /// Makes an empty buffer on the device. A struct whose fields are of one scalar type is a row of
    /// those scalars, and any other is bytes, unless it is said to be <paramref name="madeOf"/> others.
    /// </summary>
    public Buffer<T> Allocate<T>(long capacity, ScalarType? madeOf = null) where T : unmanaged
    {
        var (type, width) = Shape.Of<T>(madeOf);
        Native.BufferHandle made = null!;
        CheckAllocation(() => Native.gpuemit_buffer_create(Handle, type, width, capacity, out made));
        Buffer<T> buffer = new(this, made, Handle);
        buffer.Weigh();
        return buffer;
    }

    /// <summary>Copies items into a new buffer on the device.</summary>
    public Buffer<T> CopyOf<T>(ReadOnlySpan<T> items, ScalarType? madeOf = null) where T : unmanaged
    {
        Buffer<T> buffer = Allocate<T>(items.Length, madeOf);
        buffer.Write(0, items);
        return buffer;
    }

    /// <inheritdoc cref="CopyOf{T}(ReadOnlySpan{T}, ScalarType?)"/>
    public Buffer<T> CopyOf<T>(T[] items, ScalarType? madeOf = null) where T : unmanaged =>
        CopyOf(new ReadOnlySpan<T>(items), madeOf);

    /// <summary>Copies bits into a new buffer on the device.</summary>
    public Buffer<Bit> CopyOf(BitArray bits)
    {
        byte[] packed = new byte[(bits.Length + 7L) / 8];
        bits.CopyTo(packed, 0);
        Buffer<Bit> buffer = Allocate<Bit>(bits.Length);
        buffer.WriteBits(0, bits.Length, packed);
        return buffer;
    }

    /// <summary>
    /// Uses memory as it is, with no copy. The buffer starts full, and pins the memory until it is
    /// itself disposed or finalised.
    /// </summary>
    public Buffer<T> Register<T>(
        Memory<T> memory, RegisterOptions options = default, ScalarType? madeOf = null)
        where T : unmanaged
    {
        Buffer<T>.RefuseBits();
        return Adopt<T>(memory.Pin(), memory.Length, options, madeOf);
    }

    /// <summary>Uses memory as it is, never as an output.</summary>
    public Buffer<T> Register<T>(
        ReadOnlyMemory<T> memory, RegisterOptions options = default, ScalarType? madeOf = null)
        where T : unmanaged =>
        Register(MemoryMarshal.AsMemory(memory), options | RegisterOptions.ReadOnly, madeOf);

    /// <summary>Uses an array as it is, with no copy.</summary>
    public Buffer<T> Register<T>(
        T[] array, RegisterOptions options = default, ScalarType? madeOf = null)
        where T : unmanaged => Register(array.AsMemory(), options, madeOf);

    /// <summary>Uses the first <paramref name="length"/> bits of packed memory as they are.</summary>
    public Buffer<Bit> RegisterBits(
        Memory<byte> packed, long length, RegisterOptions options = default)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, 8L * packed.Length);
        return Adopt<Bit>(packed.Pin(), length, options, null);
    }

    /// <summary>
    /// Uses another library's host or device memory, which must outlive the buffer. Nothing can
    /// check the address or the length.
    /// </summary>
    public unsafe Buffer<T> RegisterAddress<T>(
        nint address, long length, RegisterOptions options = default, ScalarType? madeOf = null)
        where T : unmanaged => Adopt<T>(new MemoryHandle((void*)address), length, options, madeOf);

    /// <summary>Makes a kernel from statements to run for each i, and what they call.</summary>
    public Kernel CreateKernel(string body, string? definitions = null)
    {
        Check(Native.gpuemit_kernel_create(Handle, definitions, body, out var made));
        return new Kernel(this, made);
    }

    /// <summary>
    /// Takes over the ArrowSchema and ArrowArray of a record batch, with no copy, and marks both as
    /// released. If it throws, they stay the caller's.
    /// </summary>
    public Table ImportTable(nint schema, nint array) => new(
        this,
        (out Native.TableHandle made) => Native.gpuemit_table_import(Handle, schema, array, out made));

    /// <summary>As <see cref="ImportTable"/>, for an ArrowDeviceArray.</summary>
    public Table ImportDeviceTable(nint schema, nint deviceArray) => new(
        this,
        (out Native.TableHandle made) =>
            Native.gpuemit_table_import_device(Handle, schema, deviceArray, out made));

    /// <summary>
    /// Waits, and ends the context and everything made from it. It then throws the first fault that
    /// no call has reported.
    /// </summary>
    public void Dispose()
    {
        // The handle's own release cannot throw, and will find the context already ended.
        using (Handle)
        {
            Status status = Native.DestroyContext(Handle.DangerousGetHandle());
            Check(status == Status.InvalidHandle ? Status.Ok : status);
        }
    }

    /// <summary>Makes a buffer that does not outlive a failure to fill it.</summary>
    internal Buffer<T> Filled<T>(long capacity, ScalarType? madeOf, Action<Buffer<T>> fill)
        where T : unmanaged
    {
        Buffer<T> buffer = Allocate<T>(capacity, madeOf);
        try
        {
            fill(buffer);
            return buffer;
        }
        catch
        {
            buffer.Dispose();
            throw;
        }
    }

    private unsafe Buffer<T> Adopt<T>(
        MemoryHandle pin, long length, RegisterOptions options, ScalarType? madeOf)
        where T : unmanaged
    {
        try
        {
            var (type, width) = Shape.Of<T>(madeOf);
            Check(Native.gpuemit_buffer_register(
                Handle, (nint)pin.Pointer, type, width, length, length, (int)options, out var made));
            return new Buffer<T>(this, made, Handle, pin);
        }
        catch
        {
            pin.Dispose();
            throw;
        }
    }
}
