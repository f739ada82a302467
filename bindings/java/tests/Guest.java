import gpuemit.Buffer;
import gpuemit.Comparison;
import gpuemit.Context;
import gpuemit.PlainArrays;
import gpuemit.Scope;
import java.io.File;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The ways in which a server uses the jar. A scene ends with status 0 if all is well. */
public final class Guest {
  private Guest() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "redeploy":
        redeploy();
        break;
      case "threads":
        threads();
        break;
      default:
        garbage();
    }
  }

  /** What a deployed application does. It closes all that it opens. */
  public static void application() {
    int[] values = new int[1 << 20];
    values[7] = 300;
    require(PlainArrays.filter(values, Comparison.GT, 100).length == 1, "a wrong result");
    try (Context context = new Context(); Scope scope = context.scope()) {
      Buffer copy = scope.keep(context.copyOf(values));
      require(copy.filter(copy.nonzero()).toIntArray()[0] == 300, "a wrong result");
    }
  }

  private static void redeploy() throws Exception {
    List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
    loaders.add(deploy());
    awaitUnloading(loaders);
    int threads = nativeThreads();
    for (int turn = 0; turn < 20; turn++) loaders.add(deploy());
    awaitUnloading(loaders);
    // The JVM starts a few threads of its own, for compiling and collecting, as it needs them.
    for (int round = 0; nativeThreads() > threads + 15; round++) {
      require(round < 200, nativeThreads() - threads + " threads stay");
      Thread.sleep(50);
    }
  }

  private static WeakReference<ClassLoader> deploy() throws Exception {
    URL[] path = {Guest.class.getProtectionDomain().getCodeSource().getLocation(),
        Context.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(path, null)) {
      loader.loadClass("Guest").getMethod("application").invoke(null);
      return new WeakReference<>(loader);
    }
  }

  private static void awaitUnloading(List<WeakReference<ClassLoader>> loaders)
      throws InterruptedException {
    for (int round = 0; !loaders.isEmpty(); round++) {
      require(round < 200, loaders.size() + " class loaders stay");
      System.gc();
      Thread.sleep(50);
      loaders.removeIf(loader -> loader.get() == null);
    }
  }

  private static int nativeThreads() {
    return new File("/proc/self/task").list().length;
  }

  private static void threads() throws Exception {
    int count = 1000;
    CountDownLatch copied = new CountDownLatch(count);
    ExecutorService pool = Executors.newCachedThreadPool();
    try (Context context = new Context()) {
      List<Future<int[]>> results = new ArrayList<>();
      for (int k = 0; k < count; k++) {
        int[] own = {k, 1, 2, 3};
        results.add(pool.submit(() -> {
          try (Buffer copy = context.copyOf(own)) {
            return copy.toIntArray();
          } finally {
            copied.countDown();
            copied.await();
          }
        }));
      }
      for (int k = 0; k < count; k++) require(results.get(k).get()[0] == k, "a wrong result");
    } finally {
      pool.shutdown();
    }
  }

  private static void garbage() {
    Object[] live = new Object[5_000_000];
    Arrays.setAll(live, i -> new int[] {i});
    int[] items = new int[1 << 20];
    Arrays.fill(items, 1);
    long before = fullCollections();
    long most = 0;
    try (Context context = new Context()) {
      Buffer values = context.copyOf(items);
      // Without a collection, these would come to 2 GiB.
      for (int turn = 0; turn < 500; turn++) {
        values.filter(values.nonzero());
        most = Math.max(most, context.bytesInBuffers());
      }
    }
    require(fullCollections() - before <= 2, fullCollections() - before + " full collections");
    require(most < 500 << 20, most + " bytes");
    require(live[live.length - 1] != null, "the heap is gone");
  }

  private static long fullCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans()
        .stream()
        .filter(collector -> collector.getName().equals("G1 Old Generation"))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .findAny()
        .getAsLong();
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds)
      throw new AssertionError(otherwise);
  }
}
