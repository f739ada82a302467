// Crops a point cloud: keeps the vertices of an OBJ file that have x < 0 and y >= 0.1.
using GpuEmit;

if (args.Length is not (1 or 2))
{
    Console.Error.WriteLine("usage: Crop INPUT.obj [OUTPUT.obj]");
    return 2;
}

try
{
    // While the input is open, Output.Write cannot replace it under any name.
    using StreamReader input = File.OpenText(args[0]);
    Point[] points = Obj.ReadVertices(input, args[0]);

    using var context = new Context();
    using Buffer<Point> cloud = context.Register(points);
    Buffer<double> x = cloud.Field((ref Point p) => ref p.X);
    Buffer<double> y = cloud.Field((ref Point p) => ref p.Y);
    // In place: the kept points move to the front of the array.
    int kept = (int)cloud.Compact(x < 0 & y >= 0.1, cloud);

    Console.WriteLine($"{kept} of {points.Length} vertices have x < 0 and y >= 0.1");
    if (args.Length == 2)
    {
        Output.Write(args[1], Obj.Lines(points.Take(kept)));
    }
    return 0;
}
catch (Exception failure) when (
    failure is IOException or UnauthorizedAccessException or FormatException or GpuEmitException)
{
    Console.Error.WriteLine(failure.Message);
    return 1;
}
