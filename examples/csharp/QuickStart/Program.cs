// Filters a plain array.
using GpuEmit;

int[] values = [1, 300, 2, 4000];
int[] large = PlainArrays.Filter(values, Comparison.GreaterThan, 100);

Console.WriteLine(string.Join(" ", large));
