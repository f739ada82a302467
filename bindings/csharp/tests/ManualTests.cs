using System.Numerics;

/// <summary>The fragments of docs/csharp.md.</summary>
internal sealed class ManualTests : OnDevice
{
    public void AKernelSeesWhatAStructIsMadeOf()
    {
        Context context = Context;
        Vector3[] vectors = [new(0, 5, 5), new(2, 0, 0)];
        Buffer<int> found = Room(2);
        Buffer<Vector3> points = context.CopyOf(vectors);
        context.CreateKernel("if (p[i][0] > 1) found.emit(i);")
            .BindInput("p", points).BindOutput("found", found, 1).Run(points);
        Holds(found, 1);
    }

    public void ASelectionFiltersSeveralArrays()
    {
        double[] prices = [5, 20, 70];
        long[] orders = [101, 102, 103];
        Selection mid = Selection.Range(prices, 10, 50);
        long[] midOrders = mid.Filter(orders);
        int[] rows = mid.Indices();
        Equal((102, 1), (midOrders.Single(), rows.Single()));
    }

    public void AScopeKeepsItsResult() => Holds(Large(Context, [1, 300]), 300);

    private static Buffer<int> Large(Context context, int[] batch)
    {
        using Scope scope = context.CreateScope();
        Buffer<int> values = context.CopyOf(batch);
        return scope.Keep(values.Filter(values > 100));
    }
}
