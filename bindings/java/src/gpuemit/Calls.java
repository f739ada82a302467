package gpuemit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Turns statuses into exceptions, and results into return values. */
final class Calls {
  private Calls() {}

  interface Producer {
    Status run(int flags, long[] count);
  }

  /** An overflow's required size is looked for in {@code outputs}, of which some may be null. */
  static void check(Status status, Buffer... outputs) {
    if (status == Status.OK)
      return;
    String message = Native.gpuemit_status_name(status) + ": " + Native.gpuemit_last_error();
    switch (status) {
      case INVALID_ARGUMENT:
        throw new IllegalArgumentException(message);
      case INVALID_HANDLE:
        throw new IllegalStateException(message);
      case OVERFLOW:
        throw new OutputOverflowException(message, mostRequired(outputs));
      default:
        throw new GpuEmitException(status, message);
    }
  }

  /** For a call that changes nothing if memory runs out, which garbage may be holding. */
  static void checkAllocation(Supplier<Status> call) {
    Status status = call.get();
    if (status == Status.OUT_OF_MEMORY) {
      Collector.collect(100);
      status = call.get();
    }
    check(status);
  }

  static long query(Function<long[], Status> call, Buffer... outputs) {
    long[] result = {0};
    check(call.apply(result), outputs);
    return result[0];
  }

  static long produce(Option[] options, Producer call, Buffer... outputs) {
    int flags = 0;
    long[] count = {0};
    for (Option option : options) {
      flags |= option.flag;
      if (option == Option.NO_WAIT)
        count = null;
    }
    check(call.run(flags, count), outputs);
    if ((flags & NativeConstants.GROW) != 0) {
      for (Buffer output : outputs) {
        if (output != null)
          output.weigh();
      }
    }
    return count == null ? -1 : count[0];
  }

  /** For a C call that has a count but no flags. */
  static long produce(Option[] options, Function<long[], Status> call, Buffer... outputs) {
    return produce(options, (flags, count) -> {
      require(flags == 0, "options: this call takes NO_WAIT alone");
      return call.apply(count);
    }, outputs);
  }

  /** For a call of arrays.h, which returns a count or a negated status. */
  static int counted(long result) {
    if (result < 0)
      check(Status.swigToEnum((int) -result));
    return (int) result;
  }

  static Buffer[] arrayOf(List<Buffer> buffers) {
    return buffers.toArray(new Buffer[0]);
  }

  static Buffer[] outputsFor(Buffer[] inputs, List<Buffer> outputs) {
    require(outputs.size() == inputs.length, "outputs: there must be one for each input");
    return arrayOf(outputs);
  }

  static Buffer[] joined(Buffer[] first, Buffer... more) {
    Buffer[] all = Arrays.copyOf(first, first.length + more.length);
    System.arraycopy(more, 0, all, first.length, more.length);
    return all;
  }

  /** JNI's own strings are not UTF-8 past U+FFFF. */
  static byte[] toC(String text) {
    if (text == null)
      return null;
    require(text.indexOf(0) < 0, "a name or a kernel's source cannot hold U+0000");
    return (text + '\0').getBytes(UTF_8);
  }

  static String fromC(byte[] text) {
    return new String(text, UTF_8);
  }

  static void require(boolean holds, String otherwise) {
    if (!holds)
      throw new IllegalArgumentException(otherwise);
  }

  private static long mostRequired(Buffer[] outputs) {
    long most = -1;
    for (Buffer output : outputs) {
      if (output == null)
        continue;
      long required = output.required();
      if (required > output.capacity())
        most = Math.max(most, required);
    }
    return most;
  }
}
