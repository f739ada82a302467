import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import gpuemit.Buffer;
import gpuemit.GpuEmitException;
import gpuemit.Kernel;
import gpuemit.Option;
import gpuemit.OutputOverflowException;
import gpuemit.ScalarType;
import gpuemit.Status;
import java.nio.IntBuffer;
import java.util.BitSet;
import org.junit.jupiter.api.Test;

class KernelTest extends OnDevice {
  @Test
  void emitsWithOffsetsAndWritesArrays() {
    Buffer values = ints(1, 5, 7);
    Buffer seen = ints(0, 0, 0);
    Buffer hits = room(1);
    Buffer offsets = room(4);
    String body = "seen[i] += 1; if (x[i] > least) hits.emit(twice(x[i]));";
    Kernel kernel = context.kernel(body, "int twice(int v) { return 2 * v; }");
    kernel.bindInput("x", values).bindWritable("seen", seen).bindScalar("least", 1.5);
    kernel.bindOutput("hits", hits, 1).bindOffsets("hits", offsets).compile();

    hits.reserve(assertThrows(OutputOverflowException.class, () -> kernel.run(3)).required());
    assertEquals(2, kernel.run(values));
    assertHolds(hits, 10, 14);
    assertHolds(offsets, 0, 0, 1, 2);
    assertHolds(seen, 2, 2, 2);

    hits.reserve(3);
    kernel.bindAppendedOutput("hits", hits, 1).bindScalar("least", 6.0).run(3, Option.NO_WAIT);
    assertHolds(hits, 10, 14, 14);

    kernel.bindOutput("hits", hits, 1).bindOffsets("hits", 10, offsets).run(3);
    assertHolds(offsets, 10, 10, 10, 11);
  }

  @Test
  void runsForEachResult() {
    Buffer made = room(5);
    Kernel kernel = context.kernel("made.emit(10 * i + k);");
    kernel.setCount("counts[i]").bindInput("counts", ints(2, 0, 3)).bindOutput("made", made, 1);
    assertEquals(5, kernel.run(3));
    assertHolds(made, 0, 1, 20, 21, 22);
    assertEquals(3, kernel.setCount(null).bindScalar("k", 1).run(3));
    assertHolds(made, 1, 11, 21);
  }

  @Test
  void readsAFieldWritesBitsAndChecksBounds() {
    Buffer pairs =
        context.copyOf(IntBuffer.wrap(new int[] {9, 0, 9, 5, 0, 6}), ScalarType.INT32, 2);
    Buffer bits = context.copyOf(new BitSet(), 3);
    Kernel kernel = context.kernel("large[i] = y[i] > 1;");
    kernel.bindInput("y", pairs.field(4, ScalarType.INT32)).bindWritable("large", bits).run(3);
    assertEquals("{1, 2}", bits.toBitSet().toString());
    GpuEmitException failure = assertThrows(GpuEmitException.class, () -> kernel.run(4));
    assertEquals(Status.INVALID_DATA, failure.status());
    assertTrue(failure.getMessage().contains("out of bounds"));
  }

  @Test
  void aCompileErrorCarriesTheCompilersMessage() {
    Kernel kernel = context.kernel("out.emit(unheard_of);").bindOutput("out", room(1), 1);
    GpuEmitException failure = assertThrows(GpuEmitException.class, kernel::compile);
    assertEquals(Status.COMPILE_ERROR, failure.status());
    assertTrue(failure.getMessage().contains("unheard_of"));
  }
}
