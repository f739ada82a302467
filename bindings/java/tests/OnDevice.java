import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import gpuemit.Buffer;
import gpuemit.Condition;
import gpuemit.Context;
import gpuemit.ScalarType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;

/** Gives each test a context on the device that GPUEMIT_DEVICE names. */
abstract class OnDevice {
  final Context context = new Context();

  @AfterEach
  void closeContext() {
    context.close();
  }

  Buffer ints(int... items) {
    return context.copyOf(items);
  }

  Buffer room(long capacity) {
    return context.allocate(ScalarType.INT32, capacity);
  }

  Condition mask(int... flags) {
    return ints(flags).nonzero();
  }

  static ByteBuffer direct(int bytes) {
    return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
  }

  static void assertHolds(Buffer buffer, int... expected) {
    assertArrayEquals(expected, buffer.toIntArray());
  }

  static void assertRefused(String cause, Executable call) {
    String message = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(message.contains(cause), message);
  }
}
