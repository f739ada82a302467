// Filters an array through the raw layer alone, as an older application under Mono would.
using System;
using System.Linq;
using System.Runtime.InteropServices;
using GpuEmit;

internal static class RawLayer
{
    private static void Check(Status status)
    {
        if (status != Status.Ok)
        {
            throw new InvalidOperationException(
                Native.gpuemit_status_name(status) + ": " + Native.gpuemit_last_error());
        }
    }

    private static void Main()
    {
        long[] values = { 1, 300, 2, 4000 };
        long[] kept = { 0 };
        GCHandle pin = GCHandle.Alloc(values, GCHandleType.Pinned);
        Native.ContextHandle context;
        Check(Native.gpuemit_context_create("auto", out context));
        using (context)
        {
            Native.BufferHandle buffer;
            Native.ConditionHandle large;
            Check(Native.gpuemit_buffer_register(
                context, pin.AddrOfPinnedObject(), ScalarType.Int64, 1, 4, 4, 0, out buffer));
            Check(Native.gpuemit_condition_compare_int(buffer, Comparison.GreaterThan, 100, out large));
            Check(Native.gpuemit_compact(buffer, large, buffer, 0, kept));
        }
        pin.Free();
        Console.WriteLine(string.Join(" ", values.Take((int)kept[0])));
    }
}
