/**
 * Compaction and emission at memory speed, on CUDA and the CPU.
 *
 * <p>{@link gpuemit.PlainArrays} and {@link gpuemit.Selection} work on primitive arrays as they
 * are, with nothing to open or close.
 *
 * <p>For a GPU, or for a chain of operations, a {@link gpuemit.Context} makes {@link
 * gpuemit.Buffer}s, and buffers make {@link gpuemit.Condition}s. The operations on them are in
 * {@link gpuemit.Compaction}, {@link gpuemit.Parts}, {@link gpuemit.Emission}, {@link
 * gpuemit.ConditionalWrites}, {@link gpuemit.Moves} and {@link gpuemit.Kernel}. A {@link
 * gpuemit.Table} is a whole Arrow record batch, and a {@link gpuemit.Scope} ends temporary objects.
 * Sizes and positions count items, and indices count from 0.
 *
 * <p>An operation that returns a count waits for it, unless given {@link gpuemit.Option#NO_WAIT}.
 * The others may only queue their work; a fault that it finds is thrown by the next call that waits
 * for their output.
 *
 * <p>A bad argument is an {@link IllegalArgumentException}, the use of a closed object an {@link
 * IllegalStateException}, and any other failure a {@link gpuemit.GpuEmitException}. Every object
 * may be used from any thread.
 */
package gpuemit;
