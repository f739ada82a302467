using System.Reflection;

namespace GpuEmit;

/// <summary>What one item is made of.</summary>
internal readonly record struct Shape(ScalarType Type, long Width)
{
    /// <summary>A struct is made of what its fields are, or else of bytes, unless told otherwise.</summary>
    public static unsafe Shape Of<T>(ScalarType? madeOf = null) where T : unmanaged
    {
        ScalarType type = madeOf ?? ScalarOfFields<T>() ?? ScalarType.UInt8;
        int bytes = BytesOf(type);
        return sizeof(T) % bytes == 0 && (type == ScalarType.Bit) == (typeof(T) == typeof(Bit))
            ? new Shape(type, sizeof(T) / bytes)
            : throw new ArgumentException($"{typeof(T)} is not made of {type}.", nameof(madeOf));
    }

    /// <summary>For a field or a constant, which must be a number: any struct is bytes.</summary>
    public static Shape OfScalar<T>() where T : unmanaged => Of<T>(Known<T>.Number ?? ScalarType.UInt8);

    /// <summary>The type of a number; null for a struct.</summary>
    public static ScalarType? NumberOf<T>() where T : unmanaged => Known<T>.Number;

    /// <summary>The type of a number, or the one type of all a struct's fields; else null.</summary>
    public static ScalarType? ScalarOfFields<T>() where T : unmanaged => Known<T>.Fields;

    /// <summary>Whether an item of Arrow's is a T: its own number, or a struct of its size.</summary>
    public unsafe bool Suits<T>() where T : unmanaged => Width == 1
        ? this == OfScalar<T>()
        : OfScalar<T>().Width > 1 && sizeof(T) == Width * BytesOf(Type) && typeof(T) != typeof(decimal);

    private static int BytesOf(ScalarType type) => type switch
    {
        ScalarType.Int16 or ScalarType.UInt16 or ScalarType.Float16 or ScalarType.BFloat16 => 2,
        ScalarType.Int32 or ScalarType.UInt32 or ScalarType.Float32 => 4,
        ScalarType.Int64 or ScalarType.UInt64 or ScalarType.Float64 => 8,
        _ => 1,
    };

    private static ScalarType? ScalarOfFields(Type type)
    {
        if (NumberOf(type) is ScalarType number)
        {
            return number;
        }
        var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
        // The runtime's private fields are not the values: DateTime's has flags above its ticks.
        if (type.Assembly == typeof(object).Assembly && fields.Any(field => !field.IsPublic))
        {
            return null;
        }
        ScalarType?[] scalars = [.. fields
            .Select(field => field.FieldType == typeof(Bit) ? ScalarType.UInt8 : ScalarOfFields(field.FieldType))
            .Distinct()];
        return scalars.Length == 1 ? scalars[0] : null;
    }

    private static ScalarType? NumberOf(Type type) => System.Type.GetTypeCode(type) switch
    {
        TypeCode.Byte or TypeCode.Boolean => ScalarType.UInt8,
        TypeCode.SByte => ScalarType.Int8,
        TypeCode.Int16 => ScalarType.Int16,
        TypeCode.UInt16 or TypeCode.Char => ScalarType.UInt16,
        TypeCode.Int32 => ScalarType.Int32,
        TypeCode.UInt32 => ScalarType.UInt32,
        TypeCode.Int64 => ScalarType.Int64,
        TypeCode.UInt64 => ScalarType.UInt64,
        TypeCode.Single => ScalarType.Float32,
        TypeCode.Double => ScalarType.Float64,
        _ when type == typeof(nint) => ScalarType.Int64,
        _ when type == typeof(nuint) => ScalarType.UInt64,
        _ when type == typeof(Half) => ScalarType.Float16,
        _ when type == typeof(Bf16) => ScalarType.BFloat16,
        _ when type == typeof(Bit) => ScalarType.Bit,
        _ => null,
    };

    private static class Known<T> where T : unmanaged
    {
        public static readonly ScalarType? Number = NumberOf(typeof(T));

        // A struct that is given a size of its own may end inside a scalar.
        public static readonly unsafe ScalarType? Fields =
            ScalarOfFields(typeof(T)) is ScalarType type && sizeof(T) % BytesOf(type) == 0 ? type : null;
    }
}
