package gpuemit;

/** An output was too small. To recover, {@link Buffer#reserve} more and run the call again. */
public final class OutputOverflowException extends GpuEmitException {
  private static final long serialVersionUID = 1;

  private final long required;

  OutputOverflowException(String message, long required) {
    super(Status.OVERFLOW, message);
    this.required = required;
  }

  /**
   * Returns the capacity that the output needs; of several that are too small, the most. It is -1
   * if the buffer belongs to an earlier call that did not wait: ask {@link Buffer#required}.
   */
  public long required() {
    return required;
  }
}
