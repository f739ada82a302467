using System.Collections;

namespace GpuEmit;

/// <summary>Copies between buffers of bits and packed bytes, least significant bit first.</summary>
public static class Bits
{
    /// <summary>Waits, and copies <paramref name="length"/> bits in.</summary>
    public static void WriteBits(
        this Buffer<Bit> buffer, long first, long length, ReadOnlySpan<byte> packed)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, 8L * packed.Length);
        buffer.Write(first, length, packed);
    }

    /// <summary>Waits, and copies bits out. The last byte's other bits stay.</summary>
    public static void ReadBits(this Buffer<Bit> buffer, long first, long length, Span<byte> packed)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(length, 8L * packed.Length);
        buffer.Read(first, length, packed);
    }

    /// <summary>Waits, and copies all bits.</summary>
    public static BitArray ToBitArray(this Buffer<Bit> buffer)
    {
        int length = checked((int)buffer.GetLength());
        byte[] packed = new byte[(length + 7L) / 8];
        buffer.ReadBits(0, length, packed);
        return new BitArray(packed) { Length = length };
    }
}
