using System.Reflection;

/// <summary>
/// Each public method of a subclass is a test, with a context on the device that GPUEMIT_DEVICE
/// names. No framework is used, so that the tests build with no package source.
/// </summary>
internal abstract class OnDevice
{
    protected Context Context { get; } = new();

    protected static void Equal<T>(T expected, T found)
    {
        if (!Equals(expected, found))
        {
            throw new InvalidOperationException($"Expected {expected}, found {found}.");
        }
    }

    protected static void Holds<T>(Buffer<T> buffer, params T[] expected) where T : unmanaged =>
        Equal(string.Join(" ", expected), string.Join(" ", buffer.ToArray()));

    protected static T Throws<T>(Action call, string cause = "") where T : Exception
    {
        try
        {
            call();
        }
        catch (T thrown) when (thrown.Message.Contains(cause))
        {
            return thrown;
        }
        throw new InvalidOperationException($"Expected {typeof(T)}.");
    }

    protected Buffer<int> Ints(params int[] items) => Context.CopyOf(items);

    protected Buffer<int> Room(long capacity) => Context.Allocate<int>(capacity);

    protected Condition Mask(params int[] flags) => Ints(flags).NonZero();

    private static int Main(string[] arguments)
    {
        if (arguments is ["speed"])
        {
            Speed.Run();
            return 0;
        }
        int passed = 0, failed = 0;
        var own = BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly;
        var suites = typeof(OnDevice).Assembly.GetTypes().Where(t => t.BaseType == typeof(OnDevice));
        foreach (MethodInfo test in suites.SelectMany(suite => suite.GetMethods(own)))
        {
            try
            {
                var suite = (OnDevice)Activator.CreateInstance(test.DeclaringType!)!;
                using Context context = suite.Context;
                test.Invoke(suite, null);
                passed++;
            }
            catch (Exception failure)
            {
                Console.WriteLine($"{test.Name}: {failure.InnerException ?? failure}");
                failed++;
            }
        }
        Console.WriteLine($"{passed} passed, {failed} failed");
        return failed == 0 && passed > 0 ? 0 : 1;
    }
}
