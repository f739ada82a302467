package gpuemit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;

/** Copies between buffers and NIO buffers. Arrays can move, so they go through direct memory. */
final class Transfers {
  private static final int STAGE_BYTES = 1 << 20;

  private Transfers() {}

  static void write(Buffer buffer, long first, long length, java.nio.Buffer source) {
    buffer.shape.requireRoom(source, length);
    if (source.isDirect()) {
      long address = Nio.addressOf(source);
      Calls.check(Native.gpuemit_buffer_write(buffer, first, length, address), buffer);
      Collector.keepAlive(source);
      return;
    }
    // Refused here, before the first piece is written.
    if (first + length > buffer.capacity()) {
      throw new OutputOverflowException(
          "the buffer is too small for " + (first + length) + " items", first + length);
    }
    inPieces(buffer.shape, length, source, (done, items, piece, stage) -> {
      Nio.of(source).copy.accept(piece, stage);
      write(buffer, first + done, items, stage.flip());
    });
  }

  static void read(Buffer buffer, long first, long length, java.nio.Buffer target) {
    buffer.shape.requireRoom(target, length);
    if (target.isReadOnly())
      throw new ReadOnlyBufferException();
    if (target.isDirect()) {
      long address = Nio.addressOf(target);
      Calls.check(Native.gpuemit_buffer_read(buffer, first, length, address), buffer);
      Collector.keepAlive(target);
      return;
    }
    inPieces(buffer.shape, length, target, (done, items, piece, stage) -> {
      Nio kind = Nio.of(target);
      // The last byte's other bits must stay as they are.
      if (buffer.type() == ScalarType.BIT)
        kind.copy.accept(kind.duplicate.apply(piece), kind.duplicate.apply(stage));
      read(buffer, first + done, items, stage);
      kind.copy.accept(stage, piece);
    });
  }

  private interface Step {
    void run(long done, long items, java.nio.Buffer piece, java.nio.Buffer stage);
  }

  private static void inPieces(Shape shape, long length, java.nio.Buffer host, Step step) {
    Nio kind = Nio.of(host);
    long most = Math.min(length, Math.max(STAGE_BYTES * 8L / shape.bits(), 1));
    Object memory = Native.allocateStage((int) shape.bytesFor(most));
    if (memory == null)
      throw new GpuEmitException(Status.OUT_OF_MEMORY, "the host has no memory to copy through");
    ByteBuffer bytes = ((ByteBuffer) memory).order(ByteOrder.nativeOrder());
    try {
      java.nio.Buffer stage = kind.view.apply(bytes);
      long done = 0;
      do {
        long items = Math.min(length - done, most);
        int start = host.position() + (int) (shape.bytesFor(done) / kind.bytes());
        int scalars = (int) (shape.bytesFor(items) / kind.bytes());
        java.nio.Buffer piece = kind.duplicate.apply(host).position(start).limit(start + scalars);
        step.run(done, items, piece, stage.clear().limit(scalars));
        done += items;
      } while (done < length);
    } finally {
      Native.freeStage(bytes);
    }
  }
}
