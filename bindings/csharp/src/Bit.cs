namespace GpuEmit;

/// <summary>The item of a buffer that packs eight to a byte, least significant first.</summary>
/// <param name="Value">Whether the bit is set.</param>
public readonly record struct Bit(bool Value)
{
    /// <summary>Makes a bit that is set for true.</summary>
    public static implicit operator Bit(bool value) => new(value);
}
