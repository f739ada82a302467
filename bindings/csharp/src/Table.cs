using static GpuEmit.Calls;
using static GpuEmit.UntypedBuffer;

namespace GpuEmit;

/// <summary>
/// An Arrow record batch, which never changes. <see cref="Context.ImportTable"/> makes the first
/// one. The calls that make another wait, and size its memory exactly.
/// </summary>
public sealed class Table : IDisposable
{
    // The library cannot tell the size of imported memory.
    private const long GuessedCellBytes = 8;

    internal Table(Context context, Maker make)
    {
        long before = context.GetMemory().InBuffers;
        Native.TableHandle made = null!;
        CheckAllocation(() => make(out made));
        Context = context;
        Handle = made;
        Lifetime.Begin(context, made, [context.Handle]);
        long guess = RowCount * ColumnCount * GuessedCellBytes;
        Lifetime.Of(made).Weigh(Math.Max(guess, context.GetMemory().InBuffers - before));
    }

    internal delegate Status Maker(out Native.TableHandle made);

    private enum Part
    {
        Values,
        Validity,
        Offsets,
    }

    /// <summary>The context that this belongs to.</summary>
    public Context Context { get; }

    /// <summary>The handle, for the calls of <see cref="Native"/>.</summary>
    public Native.TableHandle Handle { get; }

    /// <summary>How many rows this has.</summary>
    public long RowCount => Describe().Rows;

    /// <summary>How many columns this has.</summary>
    public int ColumnCount => Describe().Columns;

    /// <summary>Makes a view of a column for conditions, which ends with the table.</summary>
    public Column Column(string name) => new(Context, Find(name, Part.Values) ?? throw NoValues(name), Handle);

    /// <summary>
    /// As <see cref="Column"/>, as a read-only buffer of the type that the column is stored in: a
    /// string column's bytes, or a dictionary's codes. Conditions still test what each row means.
    /// </summary>
    public Buffer<T> Values<T>(string column) where T : unmanaged =>
        Find<T>(column, Part.Values) ?? throw NoValues(column);

    /// <summary>Makes a read-only buffer with a 0 for each null, if the column has such bits.</summary>
    public Buffer<Bit>? Validity(string column) => Find<Bit>(column, Part.Validity);

    /// <summary>Makes a read-only buffer of the offsets, if the column is of strings or lists.</summary>
    public Buffer<T>? Offsets<T>(string column) where T : unmanaged => Find<T>(column, Part.Offsets);

    /// <summary>Returns the rows that a condition keeps.</summary>
    public Table Filter(Condition keep) => new(
        Context,
        (out Native.TableHandle made) => Native.gpuemit_table_filter(Handle, keep.Handle, out made));

    /// <summary>Returns the row at each index, or a row of nulls where the validity is 0.</summary>
    public Table Take(UntypedBuffer indices, Buffer<Bit>? validity = null) => new(
        Context,
        (out Native.TableHandle made) =>
            Native.gpuemit_table_take(Handle, indices.Handle, HandleOf(validity), out made));

    /// <summary>
    /// Returns the rows grouped by their keys, from 0 to parts - 1, in their order within each part.
    /// <paramref name="offsets"/> gets the parts + 1 offsets of the parts.
    /// </summary>
    public Table Split(UntypedBuffer keys, long parts, UntypedBuffer? offsets = null) => new(
        Context,
        (out Native.TableHandle made) =>
        {
            Status status =
                Native.gpuemit_table_split(Handle, keys.Handle, parts, HandleOf(offsets), out made);
            Check(status == Status.Overflow ? status : Status.Ok, offsets);
            return status;
        });

    /// <summary>Returns a copy in the memory of a context's device.</summary>
    public Table CopyTo(Context target) => new(
        target,
        (out Native.TableHandle made) => Native.gpuemit_table_copy(Handle, target.Handle, out made));

    /// <summary>
    /// Fills in an ArrowSchema and an ArrowArray, with a copy of what is not on the host. Their
    /// memory outlives this table and its context, until their consumer releases them.
    /// </summary>
    public void Export(nint schema, nint array) =>
        Check(Native.gpuemit_table_export(Handle, schema, array));

    /// <summary>Fills in an ArrowSchema and an ArrowDeviceArray, with no copy.</summary>
    public void ExportDevice(nint schema, nint deviceArray) =>
        Check(Native.gpuemit_table_export_device(Handle, schema, deviceArray));

    /// <summary>Ends the table and the buffers of its columns.</summary>
    public void Dispose() => Handle.Dispose();

    private static ArgumentException NoValues(string column) =>
        new($"\"{column}\" has no values of its own.", nameof(column));

    private (long Rows, int Columns) Describe()
    {
        Check(Native.gpuemit_table_describe(Handle, out long rows, out int columns));
        return (rows, columns);
    }

    private Native.BufferHandle? Find(string column, Part part)
    {
        Check(Native.gpuemit_table_column(
            Handle, column, out var values, out var validity, out var offsets));
        Native.BufferHandle[] all = [values, validity, offsets];
        Native.BufferHandle wanted = all[(int)part];
        foreach (Native.BufferHandle other in all.Where(each => each != wanted))
        {
            other.Dispose();
        }
        return wanted.IsInvalid ? null : wanted;
    }

    private Buffer<T>? Find<T>(string column, Part part) where T : unmanaged
    {
        if (Find(column, part) is not Native.BufferHandle wanted)
        {
            return null;
        }
        Buffer<T> buffer = new(Context, wanted, Handle);
        Shape found = new(buffer.ScalarType, buffer.Width);
        if (found.Suits<T>())
        {
            return buffer;
        }
        buffer.Dispose();
        throw new ArgumentException(
            $"{part} of \"{column}\" are {found.Width} of {found.Type} each, not {typeof(T)}.",
            nameof(column));
    }
}
