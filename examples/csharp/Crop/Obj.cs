using System.Globalization;

internal struct Point
{
    public double X, Y, Z;
}

/// <summary>The vertices of Wavefront OBJ files.</summary>
internal static class Obj
{
    private static readonly string[] OtherStatements = ("vt vn vp f l p o g s mg usemtl mtllib usemap maplib"
        + " cstype deg bmat step curv curv2 surf parm trim hole scrv sp end con").Split(' ');

    public static Point[] ReadVertices(StreamReader input, string path)
    {
        List<Point> points = [];
        for (int number = 1; input.ReadLine() is string line; ++number)
        {
            string[] words = line.Split('#')[0].Split([' ', '\t'], StringSplitOptions.RemoveEmptyEntries);
            try
            {
                if (words is ["v", .. var numbers])
                {
                    points.Add(Vertex(numbers));
                }
                else if (words is [var keyword, ..] && !OtherStatements.Contains(keyword))
                {
                    throw new FormatException(
                        $"\"{keyword}\" is an unknown statement; a vertex should be v, and then a space");
                }
            }
            catch (FormatException cause)
            {
                throw new FormatException($"{path}:{number}: {cause.Message}");
            }
        }
        return points.Count > 0
            ? [.. points]
            : throw new FormatException($"{path} has no vertices, which are lines such as \"v 1 2 3\"");
    }

    public static IEnumerable<string> Lines(IEnumerable<Point> points) =>
        points.Select(p => FormattableString.Invariant($"v {p.X} {p.Y} {p.Z}"));

    /// <summary>A weight or a colour may follow the coordinates.</summary>
    private static Point Vertex(string[] words) => Array.ConvertAll(words, Number) is [var x, var y, var z, ..]
        ? new Point { X = x, Y = y, Z = z }
        : throw new FormatException("a vertex needs three coordinates");

    private static double Number(string word) =>
        double.TryParse(word, NumberStyles.Float, CultureInfo.InvariantCulture, out double number)
        && double.IsFinite(number)
            ? number
            : throw new FormatException($"\"{word}\" is not a finite number such as -1.5");
}
