package gpuemit;

import java.util.function.Function;

/** Which items to keep. It reads its buffers each time that it is used, and keeps them alive. */
public final class Condition extends Resource {
  Condition(Function<long[], Status> create, Resource... sources) {
    super(create, NativeJNI::gpuemit_condition_destroy, null, sources);
  }

  /** Keeps what both conditions keep. Closing either leaves the result working. */
  public Condition and(Condition other) {
    return new Condition(made -> Native.gpuemit_condition_and(this, other, made), this, other);
  }

  /** Keeps what either condition keeps. */
  public Condition or(Condition other) {
    return new Condition(made -> Native.gpuemit_condition_or(this, other, made), this, other);
  }

  /** Keeps what this condition rejects. */
  public Condition negate() {
    return new Condition(made -> Native.gpuemit_condition_not(this, made), this);
  }

  /** Waits, and counts the items that this keeps. */
  public long count() {
    return Calls.query(count -> Native.gpuemit_count(this, count));
  }
}
