package gpuemit;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;

/** Ends unreachable resources, and runs the JVM's collector for the memory that it cannot see. */
final class Collector {
  static final ReferenceQueue<Resource> UNREACHABLE = new ReferenceQueue<>();

  private static final long LEAST_GROWTH = 64 << 20;
  private static final int BALLAST_BYTES = 64 << 10;

  private static volatile Object unmatched = new Object();
  private static volatile byte[] ballast;
  private static volatile long held;
  // What was held at the last collection, less the garbage found since. Closing does not lower it,
  // so a loop that closes what it makes causes no more collections.
  private static long survived;
  // Likewise for the last full collection.
  private static long settled;

  private enum Collection { NONE, YOUNG, FULL }

  private Collector() {}

  /** Stands in for {@code Reference.reachabilityFence}, which Java 8 lacks. */
  static void keepAlive(Object object) {
    // The compiler cannot know the answer, so it must keep the object until here.
    if (object == unmatched)
      unmatched = object;
  }

  static void keepAlive(Resource[] resources) {
    for (Resource resource : resources) keepAlive(resource);
  }

  static synchronized void add(long bytes) {
    held += bytes;
  }

  static synchronized void remove(long bytes, boolean isGarbage) {
    held -= bytes;
    if (isGarbage) {
      survived = Math.max(0, survived - bytes);
      settled = Math.min(settled, survived);
    }
  }

  static void collectIfDue() {
    if (held <= LEAST_GROWTH)
      return;
    // Helping keeps many busy threads from outrunning the one cleaner.
    Lifetime garbage = (Lifetime) UNREACHABLE.poll();
    if (garbage != null)
      garbage.destroy(true);
    Collection due = claimCollection();
    if (due == Collection.FULL) {
      collect(1);
    } else if (due == Collection.YOUNG) {
      collectYoung();
      endGarbage(1);
    }
  }

  static void collect(long patienceMillis) {
    System.gc();
    endGarbage(patienceMillis);
  }

  // A young collection finds recent garbage, and does not cost by the heap's live objects as a full
  // one does. Filling the young generation is the only way to ask for one.
  private static void collectYoung() {
    Reference<Object> witness = new WeakReference<>(new Object());
    long room = Runtime.getRuntime().freeMemory();
    for (; room > 0 && witness.get() != null; room -= BALLAST_BYTES) {
      ballast = new byte[BALLAST_BYTES];
    }
    ballast = null;
  }

  // Either kind costs more in a larger heap, which therefore gets fewer. A full one is for what
  // young ones have left.
  private static synchronized Collection claimCollection() {
    Runtime jvm = Runtime.getRuntime();
    long growth = held - survived;
    if (growth <= Math.max(LEAST_GROWTH, survived) || growth <= jvm.totalMemory() / 8)
      return Collection.NONE;
    long left = survived - settled;
    survived = held;
    if (left <= Math.max(LEAST_GROWTH, settled) || left <= jvm.totalMemory() - jvm.freeMemory())
      return Collection.YOUNG;
    settled = held;
    return Collection.FULL;
  }

  /** The JVM queues garbage from a thread of its own, for which this waits so long at a time. */
  private static void endGarbage(long patienceMillis) {
    try {
      for (Reference<?> next; (next = UNREACHABLE.remove(patienceMillis)) != null;) {
        ((Lifetime) next).destroy(true);
      }
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
    }
  }
}
