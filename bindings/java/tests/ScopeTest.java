import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import gpuemit.Buffer;
import gpuemit.Comparison;
import gpuemit.Condition;
import gpuemit.Context;
import gpuemit.Kernel;
import gpuemit.Moves;
import gpuemit.OutputOverflowException;
import gpuemit.Scope;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@SuppressWarnings("try")
class ScopeTest extends OnDevice {
  @Test
  void aFaultOutlivesItsBuffer() {
    Runnable overflow = () -> {
      try (Scope scope = context.scope()) {
        Moves.gather(scope.keep(ints(5, 6)), ints(0, 1, 1), room(2));
      }
    };
    overflow.run();
    assertThrows(OutputOverflowException.class, context::synchronize);
    context.synchronize();
    overflow.run();
    assertThrows(OutputOverflowException.class, context::close);
    assertThrows(IllegalStateException.class, context::device);
  }

  @Test
  void endsWhatWasMadeInIt() {
    Buffer values = ints(1, 300);
    long before = context.bytesInBuffers();
    Condition large;
    try (Scope scope = context.scope()) {
      large = values.compare(Comparison.GT, 100);
      assertHolds(values.filter(large), 300);
      room(5).close();
    }
    assertEquals(before, context.bytesInBuffers());
    assertThrows(IllegalStateException.class, large::count);
    assertHolds(values, 1, 300);
  }

  @Test
  void keepsAResultAsTheManualShows() {
    int[] batch = {1, 300};
    Buffer large;
    try (Scope scope = context.scope()) {
      Buffer values = context.copyOf(batch);
      large = scope.keep(values.filter(values.compare(Comparison.GT, 100)));
    }
    assertHolds(large, 300);
  }

  @Test
  void whatIsKeptPassesOutwardWithWhatItNeeds() {
    Condition kept;
    Buffer longest;
    try (Scope outer = context.scope()) {
      Kernel kernel = context.kernel("if (x[i]) out.emit(i);");
      try (Scope inner = context.scope()) {
        kept = inner.keep(ints(0, 1, 1).slice(1, 2).nonzero().and(mask(1, 0)));
        inner.keep(kernel.bindInput("x", ints(1, 0, 1)).bindOutput("out", room(3), 1));
        longest = outer.keep(ints(7));
      }
      assertEquals(1, kept.count());
      assertEquals(2, kernel.run(3));
    }
    assertThrows(IllegalStateException.class, kept::count);
    assertHolds(longest, 7);
  }

  @Test
  void leavesOtherThreadsAndContextsAlone() {
    try (Context second = new Context()) {
      Buffer ofThread;
      Buffer ofContext;
      try (Scope scope = context.scope()) {
        ofThread = CompletableFuture.supplyAsync(() -> ints(1)).join();
        ofContext = second.copyOf(new int[] {2});
      }
      assertHolds(ofThread, 1);
      assertHolds(ofContext, 2);
    }
  }

  @Test
  void mayBeClosedInAnyOrder() {
    Scope outer = context.scope();
    Scope inner = context.scope();
    outer.close();
    Buffer kept = inner.keep(ints(1));
    inner.close();
    inner.close();
    assertHolds(kept, 1);
    assertThrows(IllegalStateException.class, () -> inner.keep(kept));
    try (Scope last = context.scope()) {
      ints(1);
      context.close();
    }
  }
}
