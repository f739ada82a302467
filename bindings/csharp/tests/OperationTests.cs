internal sealed class OperationTests : OnDevice
{
    private readonly Buffer<int> output, other;

    public OperationTests() => (output, other) = (Room(8), Room(8));

    public void CompactsAndAppendsColumns()
    {
        UntypedBuffer[] table = [Ints(1, 2, 3), Context.CopyOf([4.5, 5, 6])];
        Buffer<double> reals = Context.Allocate<double>(5);
        Equal(2, Compaction.Compact(table, Mask(1, 0, 1), [output, reals]));
        Equal(3, Compaction.AppendTo(table, [output, reals]));
        Holds(output, 1, 3, 1, 2, 3);
        Holds(reals, 4.5, 6, 4.5, 5, 6);
        Throws<ArgumentException>(() => Compaction.AppendTo(table, [output]), "one for each");
    }

    public void GrowsOutputsAndGivesMemoryBack()
    {
        Context.SetHostWork(HostWork.Cpu);
        Context.SetCheckBounds(false);
        Buffer<int> grown = Room(0);
        Equal(2, Ints(1, 2, 3).Compact(Mask(1, 0, 1), grown, OutputOptions.Grow));
        Holds(grown, 1, 3);
        grown.Dispose();
        Equal(true, Context.GetMemory() is ( > 0, > 0));
        Context.Trim();
        Equal(0, Context.GetMemory().Cached);
        Equal(true, Context.BuildInfo.Contains($"gpuemit {Context.LibraryVersion}"));
    }

    public void SplitsAndKeepsSegmentsAndRanges()
    {
        Buffer<int> values = Ints(5, 6, 7, 8), order = Room(0);
        var options = OutputOptions.DropOutside | OutputOptions.Grow;
        Equal(3, Parts.Split([values], Ints(1, 9, 0, 1), 2, [output], other, order, options));
        Holds(output, 7, 5, 8);
        Holds(other, 0, 1, 3);
        Holds(order, 2, 0, 3);
        Equal(2, Parts.CompactSegments([values], Mask(0, 1, 0, 1), Ints(0, 1, 4), [output], other));
        Holds(other, 0, 0, 2);
        Equal(3, values.CompactRanges(Ints(0, 1, 4), Mask(0, 1), output, other));
        Holds(output, 6, 7, 8);
        Holds(other, 0, 3);
    }

    public void MovesColumns()
    {
        UntypedBuffer[] table = [Ints(1, 2, 3), Ints(4, 5, 6)];
        Equal(2, GpuEmit.Moves.Gather(table, Ints(-1, 0), [output, other], OutputOptions.FromEnd));
        Holds(other, 6, 4);
        GpuEmit.Moves.Scatter(table, Ints(1, 1, 7), [output, other], OutputOptions.DropOutside);
        Holds(other, 6, 5);
        GpuEmit.Moves.Clear([output, other]);
        Holds(other);
    }

    public void PartitionsAndListsIndices()
    {
        Equal(1, Ints(1, 2, 3).Partition(Mask(0, 1, 0), output, other));
        Equal(1, Mask(0, 1).Indices(output, OutputOptions.Append | OutputOptions.Unordered, 10));
        Holds(output, 2, 11);
        Holds(other, 1, 3);
        Buffer<int> slots = Ints(9, 9, 9, 9);
        Equal(3, Mask(0, 1, 1, 1).IndicesByRow(2, slots, output));
        Holds(slots, 1, 9, 0, 1);
        Holds(output, 1, 2);
    }

    public void Emits()
    {
        Buffer<int> counts = Ints(2, 0, 1);
        Equal(3, Emission.Offsets(counts, output));
        Holds(output, 0, 2, 2, 3);
        Ints(7, 8, 9).Repeat(counts, output);
        Holds(output, 7, 7, 9);
        Emission.Expand(counts, output);
        Emission.Expand(counts, null, other);
        Holds(output, 0, 0, 2);
        Holds(other, 0, 1, 0);
        Ints(1, 2, 3, 4, 5, 6).PackSlots(counts, 2, Layout.SlotMajor, output);
        Holds(output, 1, 4, 3);
        Ints(5, 6, 7).GatherRanges(Ints(1, 0), Ints(3, 1), output, other);
        Holds(output, 6, 7, 5);
        Holds(other, 0, 2, 3);
    }

    public void WritesWhereAConditionHolds()
    {
        Condition ends = Mask(5, 0, 5);
        ends.Mask(output);
        Holds(output, 1, 0, 1);
        output.FillWhere(ends, 3, -4);
        output.FillWhere(ends, 6);
        Holds(output, 6, -4, 6);
        Ints(1, 2, 3).CopyWhere(ends, output);
        Holds(output, 1, -4, 3);
        Ints(8, 9).Unpack(ends, output);
        Holds(output, 8, -4, 9);
    }

    public void Moves()
    {
        output.Fill(4, 2);
        Holds(output, 4, 4);
        Ints(1, 2, 3).CopyTo(output);
        output.Rotate(1, output);
        output.Shift(-1, output, 7);
        Holds(output, 7, 2, 3);
        output.Gather(Ints(1, 0), other);
        other.Scatter(Ints(2, 1), output);
        Holds(output, 7, 7, 2);
    }

    public void Merges()
    {
        Buffer<int> kept = Ints(1, 2, 3);
        kept.Merge(Ints(7, 8, 9), Mask(1, 0, 1), kept);
        Holds(kept, 1, 8, 3);
    }

    public void WorksAlongAnAxis()
    {
        Buffer<int> threeByTwo = Ints(1, 2, 3, 4, 5, 6);
        threeByTwo.RotateAxis(2, 3, 1, output);
        Holds(output, 3, 4, 5, 6, 1, 2);
        threeByTwo.ShiftAxis(1, 2, 1, output);
        Holds(output, 2, 0, 4, 0, 6, 0);
        threeByTwo.ShiftAxis(2, 3, -1, output, boundary: 9);
        Holds(output, 9, 9, 1, 2, 3, 4);
        (threeByTwo > 3).CountAxis(2, 3, output);
        Holds(output, 1, 2);
    }

    public void AKernelReadsAFieldWritesBitsAndChecksBounds()
    {
        Buffer<int> high = Context.CopyOf([9L, 5L << 32, 6L << 32]).Field<int>(4);
        Buffer<Bit> bits = Context.CopyOf(new System.Collections.BitArray(3));
        Kernel kernel = Context.CreateKernel("large[i] = y[i] > 1;");
        kernel.BindInput("y", high).BindWritable("large", bits).Run(3);
        Holds(bits.NonZero().Indices(), 1, 2);
        Equal(Status.InvalidData, Throws<GpuEmitException>(() => kernel.Run(4), "out of bounds").Status);
    }

    public void FiveBillionArrivesWhole()
    {
        Buffer<long> counts = Context.CopyOf([5_000_000_000]);
        Equal(5_000_000_000, Emission.Offsets(counts, Context.Allocate<long>(2)));
        Equal(1, counts.Compare(Comparison.Equal, 5_000_000_000).Count());
        var overflow = Throws<OutputOverflowException>(() => Ints(1).Repeat(counts, output));
        Equal(5_000_000_000, overflow.Required);
    }

    public void AnOverflowTellsWhatToReserve()
    {
        Buffer<int> list = Ints(1, 2, 3), more = Ints(4, 5, 6, 7);
        list.Reserve(Throws<OutputOverflowException>(() => more.AppendTo(list)).Required!.Value);
        more.AppendTo(list);
        Equal(7, list.Capacity);
        Holds(list, 1, 2, 3, 4, 5, 6, 7);
    }

    public void ACallThatDoesNotWaitLeavesItsFaultForLater()
    {
        Buffer<int> list = Ints(1);
        Equal(-1, Ints(2).AppendTo(list, OutputOptions.NoWait));
        Equal(null, Throws<OutputOverflowException>(Context.Synchronize).Required);
        Ints(2, 3).AppendTo(list, OutputOptions.NoWait);
        Equal(3, list.GetRequired());
        Throws<ArgumentException>(() => list.AppendTo(output, OutputOptions.Unordered), "NoWait");
        Equal(Status.InvalidData, Throws<GpuEmitException>(() => Emission.Offsets(Ints(-1), output)).Status);
    }

    public void AKernelRunsForEachResult()
    {
        Buffer<int> made = Room(5);
        using Kernel kernel = Context.CreateKernel("made.emit(10 * i + k);");
        kernel.SetCount("counts[i]").BindInput("counts", Ints(2, 0, 3)).BindOutput("made", made, 1);
        Equal(5, kernel.Run(3));
        Holds(made, 0, 1, 20, 21, 22);
        Equal(Status.CompileError, Throws<GpuEmitException>(() => kernel.SetCount(null).Compile(), "k").Status);
    }

    public void AKernelEmitsWithOffsetsAndWritesArrays()
    {
        Buffer<int> values = Ints(1, 5, 7), seen = Ints(0, 0, 0), hits = Room(1);
        using Kernel kernel = Context.CreateKernel(
            "seen[i] += 1; if (x[i] > least) hits.emit(twice(x[i]));",
            "int twice(int v) { return 2 * v; }");
        kernel.BindInput("x", values).BindWritable("seen", seen);
        kernel.BindOutput("hits", hits, 1).BindOffsets("hits", other);
        Equal(Status.CompileError, Throws<GpuEmitException>(() => kernel.Compile(), "least").Status);

        kernel.BindScalar("least", 1.5);
        hits.Reserve(Throws<OutputOverflowException>(() => kernel.Run(3)).Required!.Value);
        Equal(2, kernel.Run(values));
        Holds(other, 0, 0, 1, 2);
        Holds(seen, 2, 2, 2);
        hits.Reserve(3);
        kernel.BindOutput("hits", hits, 1, append: true).BindScalar("least", 6.0).Run(3);
        Holds(hits, 10, 14, 14);
    }
}
