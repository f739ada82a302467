using System.Runtime.CompilerServices;

internal sealed class LifetimeTests : OnDevice
{
    public void AConditionKeepsItsArrayBufferAndContextAlive()
    {
        Condition keep = Alone(() =>
        {
            // Garbage before the array gives the collector a reason to move it.
            GC.KeepAlive(new byte[1000]);
            return !new Context().Register(Enumerable.Range(-5, 99).ToArray()).Slice(1, 9).NonZero();
        });
        Collect();
        Equal(1, keep.Count());
    }

    public void AKernelKeepsItsBuffersAlive()
    {
        Kernel kernel = Alone(() => Context.CreateKernel("if (x[i]) out.emit(i);")
            .BindInput("x", Ints(1, 0, 1)).BindOutput("out", Room(3), 1));
        Collect();
        Equal(2, kernel.Run(3));
    }

    public void TemporariesSurviveACollectionDuringTheirCall()
    {
        using CancellationTokenSource done = new();
        Task collector = Task.Run(() =>
        {
            while (!done.Token.WaitHandle.WaitOne(1))
            {
                GC.Collect();
            }
        });
        for (int i = 0; i < 3000; i++)
        {
            Equal(1, Compaction.Compact([Ints(1, 2).Slice(0, 2)], Mask(0, 1), [Room(2)]));
        }
        done.Cancel();
        collector.Wait();
    }

    public void AnUnreachableBufferUnpinsItsArray()
    {
        WeakReference weak = Alone(() =>
        {
            int[] array = new int[1];
            Context.Register(array);
            return new WeakReference(array);
        });
        Collect();
        Equal(false, weak.IsAlive);
    }

    public void MemoryStaysBoundedWithNothingDisposed()
    {
        Buffer<int> one = Ints(1), many = Ints(1 << 18);
        long most = 0;
        // Without a collection, these would come to 2 GiB.
        for (int turn = 0; turn < 1024; turn++)
        {
            Buffer<int> grown = one.Repeat(many);
            Equal(1 << 18, grown.Filter(grown > 0).GetLength());
            most = Math.Max(most, Context.GetMemory().InBuffers);
        }
        Equal(0, most / (500 << 20));
    }

    public void RunningOutOfMemoryEndsGarbageFirst()
    {
        Alone(() => Room(1000).Capacity);
        Equal(Status.OutOfMemory, Throws<GpuEmitException>(() => Room(1L << 47)).Status);
        Equal(0, Context.GetMemory().InBuffers);
    }

    public void BuffersMayOutliveADisposedContext()
    {
        Buffer<int> survivor = Ints(1);
        Alone(() => Enumerable.Range(0, 100).Select(i => Mask(i)).ToArray().Length);
        Context.Dispose();
        Collect();
        Throws<ObjectDisposedException>(() => survivor.GetLength());
        survivor.Dispose();
        survivor.Dispose();
        Throws<ObjectDisposedException>(() => survivor.GetLength());
    }

    public void AContextDescribesItself()
    {
        Equal(typeof(Context).Assembly.GetName().Version!.ToString(3), $"{Context.LibraryVersion}");
        bool onGpu = Context.Device != "cpu";
        Equal(onGpu, Context.Stream != 0);
        Equal(true, !onGpu || Context.CudaDeviceCount > 0);
        Context.Stream = 0;
        Equal(0, Context.Stream);
        Context.SetCachedBytes(0);
        Room(1 << 20).Dispose();
        Context.Synchronize();
        Equal(0, Context.GetMemory().Cached);
        Context.SetThreads(1);
        Throws<ArgumentException>(() => Context.SetThreads(-1), "value");
        Throws<ArgumentException>(() => Context.SetChunkBytes(1L << 32), "4294967296");
        Throws<ArgumentException>(() => _ = new Context("abacus"), "device");
    }

    /// <summary>Leaves no reference on the stack but the result.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static T Alone<T>(Func<T> make) => make();

    private static void Collect()
    {
        for (int round = 0; round < 3; round++)
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
        }
    }
}
