internal sealed class ScopeTests : OnDevice
{
    public void EndsWhatWasMadeInIt()
    {
        Buffer<int> values = Ints(1, 300);
        long before = Context.GetMemory().InBuffers;
        Condition large;
        using (Context.CreateScope())
        {
            large = values > 100;
            Holds(values.Filter(large), 300);
            Room(5).Dispose();
        }
        Equal(before, Context.GetMemory().InBuffers);
        Throws<ObjectDisposedException>(() => large.Count());
        Holds(values, 1, 300);
    }

    public void AFaultOutlivesItsBuffer()
    {
        void Overflow()
        {
            using Scope scope = Context.CreateScope();
            Ints(5, 6).Gather(Ints(0, 1, 1), Room(2));
        }
        Overflow();
        Throws<OutputOverflowException>(Context.Synchronize);
        Context.Synchronize();
        Overflow();
        Throws<OutputOverflowException>(Context.Dispose);
        Throws<ObjectDisposedException>(() => _ = Context.Device);
    }

    public void WhatIsKeptPassesOutwardWithWhatItNeeds()
    {
        Condition kept;
        Buffer<int> longest;
        using (Scope outer = Context.CreateScope())
        {
            Kernel kernel = Context.CreateKernel("if (x[i]) out.emit(i);");
            using (Scope inner = Context.CreateScope())
            {
                Condition ofHalves = Context.CopyOf([Half.One, Half.Zero]).NonZero();
                kept = inner.Keep(Ints(0, 1, 1).Slice(1, 2).NonZero() & ofHalves);
                inner.Keep(kernel.BindInput("x", Ints(1, 0, 1)).BindOutput("out", Room(3), 1));
                longest = outer.Keep(Ints(7));
            }
            Equal(1, kept.Count());
            Equal(2, kernel.Run(3));
        }
        Throws<ObjectDisposedException>(() => kept.Count());
        Holds(longest, 7);
    }

    public void FollowsAwaitsAndLeavesOtherFlowsAndContextsAlone()
    {
        using Context second = new();
        TaskCompletionSource resume = new(TaskCreationOptions.RunContinuationsAsynchronously);
        async Task<(Buffer<int> Own, Buffer<int> Other)> InScope()
        {
            using Scope scope = Context.CreateScope();
            await resume.Task;
            return (Ints(1), second.CopyOf([2]));
        }
        var running = InScope();
        Buffer<int> beside = Ints(3);
        resume.SetResult();
        Throws<ObjectDisposedException>(() => running.Result.Own.GetLength());
        Holds(running.Result.Other, 2);
        Holds(beside, 3);
    }

    public void MayEndInAnyOrder()
    {
        Scope outer = Context.CreateScope(), inner = Context.CreateScope();
        outer.Dispose();
        Buffer<int> kept = inner.Keep(Ints(1));
        inner.Dispose();
        inner.Dispose();
        Holds(kept, 1);
        Throws<ObjectDisposedException>(() => inner.Keep(kept));
        using Scope last = Context.CreateScope();
        Ints(1);
        Context.Dispose();
    }
}
