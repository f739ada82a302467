package gpuemit;

/**
 * The thread that ends unreachable resources. It runs only while a context is open, since a running
 * thread keeps its class loader from being unloaded. {@link Lifetime#LOCK} guards this class.
 */
final class Cleaner {
  private static Thread thread;
  private static boolean isNeeded;

  private Cleaner() {}

  static void setNeeded(boolean needed) {
    isNeeded = needed;
    if (needed && thread == null) {
      Thread made = new Thread(Cleaner::run, "gpuemit cleaner");
      made.setDaemon(true);
      made.setContextClassLoader(null);
      made.start();
      thread = made;
    } else if (!needed && thread != null) {
      thread.interrupt();
    }
  }

  private static void run() {
    while (true) {
      try {
        ((Lifetime) Collector.UNREACHABLE.remove()).destroy(true);
      } catch (InterruptedException maybeUnneeded) {
        synchronized (Lifetime.LOCK) {
          if (!isNeeded) {
            thread = null;
            return;
          }
        }
      }
    }
  }
}
