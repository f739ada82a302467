package gpuemit;

import java.lang.ref.Cleaner;
import java.util.function.Function;

/** Something native, which ends when it is closed or, failing that, when it is unreachable. */
public abstract sealed class Resource
    implements AutoCloseable permits Context, Buffer, Condition, Kernel {
  private static final Cleaner CLEANER = Cleaner.create();

  private final long handle;
  private final Cleaner.Cleanable cleanable;
  // Never read: ending one of these would end this too.
  private final Resource[] sources;

  /** {@code memory} stays reachable until the handle has been destroyed. */
  Resource(
      Function<long[], Status> create, Destroyer destroyer, Object memory, Resource... sources) {
    this.handle = Calls.query(create);
    this.sources = sources;
    this.cleanable = CLEANER.register(this, new Ending(handle, destroyer, memory));
  }

  /** Ends this and whatever was made from it. Closing again does nothing. */
  @Override
  public final void close() {
    cleanable.clean();
  }

  static long handleOf(Resource resource) {
    return resource == null ? 0 : resource.handle;
  }

  static long[] handlesOf(Resource[] resources) {
    long[] handles = new long[resources.length];
    for (int i = 0; i < handles.length; i++) handles[i] = handleOf(resources[i]);
    return handles;
  }

  interface Destroyer {
    int destroy(long handle);
  }

  private record Ending(long handle, Destroyer destroyer, Object memory) implements Runnable {
    @Override
    public void run() {
      Status status = Status.swigToEnum(destroyer.destroy(handle));
      java.lang.ref.Reference.reachabilityFence(memory);
      // A stale handle has already ended with its source.
      if (status != Status.INVALID_HANDLE)
        Calls.check(status);
    }
  }
}
