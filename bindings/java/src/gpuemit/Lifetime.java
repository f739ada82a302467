package gpuemit;

import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Set;

/** A resource's native half, which can be ended after the resource is unreachable. */
final class Lifetime extends PhantomReference<Resource> {
  /** Guards every lifetime and scope. No native call is made under it. */
  static final Object LOCK = new Object();

  // About what the library spends on any handle.
  private static final long HANDLE_BYTES = 1024;
  // A phantom reference is queued only while it is itself reachable.
  private static final Set<Lifetime> CONTEXTS = new HashSet<>();

  final long handle;
  /** Null for a context's own. */
  final Lifetime context;
  Scope scope;

  private final Destroyer destroyer;
  private final Set<Lifetime> members;
  private Object memory;
  private long bytes;
  private boolean ended;

  interface Destroyer {
    int destroy(long handle);
  }

  Lifetime(Resource resource, long handle, Destroyer destroyer, Lifetime context) {
    super(resource, Collector.UNREACHABLE);
    this.handle = handle;
    this.destroyer = destroyer;
    this.context = context;
    this.members = context == null ? new HashSet<>() : null;
    synchronized (LOCK) {
      ended = context != null && context.ended;
      if (!ended)
        siblings().add(this);
      if (context == null)
        Cleaner.setNeeded(true);
    }
  }

  /** Keeps registered memory reachable until the handle has been destroyed. */
  void hold(Object registered) {
    synchronized (LOCK) {
      memory = registered;
    }
  }

  /** Tells the collector how much native memory this now has. */
  void weigh(long dataBytes) {
    synchronized (LOCK) {
      if (ended)
        return;
      Collector.add(HANDLE_BYTES + dataBytes - bytes);
      bytes = HANDLE_BYTES + dataBytes;
    }
    Collector.collectIfDue();
  }

  void end() {
    Status status = destroy(false);
    // A stale handle has already ended with its source.
    if (status != Status.INVALID_HANDLE)
      Calls.check(status);
  }

  /** A second caller waits for the first, as it may be about to free registered memory. */
  synchronized Status destroy(boolean isGarbage) {
    synchronized (LOCK) {
      if (ended)
        return Status.OK;
      ended = true;
    }
    int status = destroyer.destroy(handle);
    synchronized (LOCK) {
      forget(isGarbage);
    }
    return Status.swigToEnum(status);
  }

  private void forget(boolean isGarbage) {
    if (members != null) {
      for (Lifetime member : new ArrayList<>(members)) member.forget(isGarbage);
    }
    ended = true;
    memory = null;
    Collector.remove(bytes, isGarbage);
    bytes = 0;
    Scope.move(this, null);
    siblings().remove(this);
    if (context == null)
      Cleaner.setNeeded(!CONTEXTS.isEmpty());
    clear();
  }

  private Set<Lifetime> siblings() {
    return context == null ? CONTEXTS : context.members;
  }
}
