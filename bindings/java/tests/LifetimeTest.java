import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import gpuemit.Buffer;
import gpuemit.Comparison;
import gpuemit.Condition;
import gpuemit.Context;
import gpuemit.GpuEmitException;
import gpuemit.Kernel;
import gpuemit.Status;
import java.lang.ref.WeakReference;
import java.nio.IntBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class LifetimeTest extends OnDevice {
  /** Returns once the collector has run and the cleaner has had time to follow. */
  private static void collect() throws InterruptedException {
    for (int round = 0; round < 3; round++) {
      System.gc();
      Thread.sleep(20);
    }
  }

  @Test
  void aConditionKeepsItsMemoryBufferAndContextAlive() throws InterruptedException {
    IntBuffer memory = direct(1 << 20).asIntBuffer().put(5, 1).put(9, 1);
    Condition keep = new Context().register(memory).slice(1, 100).nonzero().negate();
    WeakReference<IntBuffer> weak = new WeakReference<>(memory);
    memory = null;
    collect();
    assertNotNull(weak.get());
    assertEquals(98, keep.count());
  }

  @Test
  void aKernelKeepsItsBuffersAlive() throws InterruptedException {
    Kernel kernel = context.kernel("if (x[i]) out.emit(i);");
    kernel.bindInput("x", ints(1, 0, 1)).bindOutput("out", room(3), 1);
    collect();
    assertEquals(2, kernel.run(3));
  }

  @Test
  @Timeout(60)
  void anUnreachableBufferLetsGoOfItsMemory() throws InterruptedException {
    IntBuffer memory = direct(4).asIntBuffer();
    context.register(memory);
    WeakReference<IntBuffer> weak = new WeakReference<>(memory);
    memory = null;
    while (weak.get() != null) collect();
    assertHolds(ints(1), 1);
  }

  @Test
  void memoryStaysBoundedWithNothingClosed() {
    Buffer one = ints(1);
    Buffer many = ints(1 << 18);
    long most = 0;
    // Without a collection, these would come to 2 GiB.
    for (int turn = 0; turn < 1024; turn++) {
      Buffer grown = one.repeat(many);
      assertEquals(1 << 18, grown.filter(grown.compare(Comparison.GT, 0)).length());
      most = Math.max(most, context.bytesInBuffers());
    }
    assertTrue(most < 500 << 20, most + " bytes");
  }

  @Test
  void runningOutOfMemoryEndsGarbageFirst() {
    room(1000);
    GpuEmitException failure = assertThrows(GpuEmitException.class, () -> room(1L << 47));
    assertEquals(Status.OUT_OF_MEMORY, failure.status());
    assertEquals(0, context.bytesInBuffers());
  }

  @Test
  void buffersMayOutliveAClosedContext() throws InterruptedException {
    Buffer survivor = ints(1);
    for (int i = 0; i < 100; i++) ints(i).nonzero();
    context.close();
    collect();
    assertThrows(IllegalStateException.class, survivor::length);
    survivor.close();
    survivor.close();
  }

  @Test
  void aContextDescribesItself() {
    assertTrue(Context.libraryVersion().matches("[1-9]\\d*\\.\\d+\\.\\d+"));
    boolean onGpu = context.device().startsWith("cuda:");
    assertEquals(onGpu, context.stream() != 0);
    assertTrue(!onGpu || Context.cudaDeviceCount() > 0);
    context.setStream(0);
    assertEquals(0, context.stream());
    context.setCachedBytes(0);
    room(1 << 20).close();
    context.synchronize();
    assertEquals(0, context.bytesCached());
    context.setThreads(1);
    assertRefused("value", () -> context.setThreads(-1));
    assertRefused("4294967296", () -> context.setChunkBytes(1L << 32));
    assertRefused("device", () -> new Context("abacus"));
  }
}
