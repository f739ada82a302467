// Filters a plain array.
using GpuEmit;

using var context = new Context();
Buffer<int> values = context.CopyOf([1, 300, 2, 4000]);
int[] large = values.Filter(values > 100).ToArray();

Console.WriteLine(string.Join(" ", large));
