package io.sinter.engine.internal.storage;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Arrays on local disk. The file is opened for deletion, which on Linux and macOS removes its name
 * at once, so that not even a killed process leaves it behind.
 */
public final class SpillFile implements AutoCloseable {
  /** The JDK keeps, for each thread, native memory as large as its largest read or write. */
  private static final int MAX_TRANSFER_BYTES = 1 << 20;

  private final Path folder;
  private final FileChannel channel;
  private final AtomicLong size = new AtomicLong();

  public SpillFile(Path folder) {
    this.folder = folder;
    try {
      this.channel =
          FileChannel.open(
              Files.createTempFile(folder, "sinter-", ".spill"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(folder, e);
    }
  }

  /** Gives the offset at which the bytes went. Any thread may call it. */
  public long append(byte[] bytes, int length) {
    long offset = size.getAndAdd(length);
    try {
      for (int done = 0; done < length; ) {
        done += channel.write(part(bytes, done, length), offset + done);
      }
    } catch (IOException e) {
      throw failure(folder, e);
    }

    return offset;
  }

  public byte[] read(long offset, int length) {
    byte[] bytes = new byte[length];
    try {
      for (int done = 0; done < length; ) {
        int count = channel.read(part(bytes, done, length), offset + done);
        if (count < 0) {
          throw new EOFException("a spill file is truncated");
        }
        done += count;
      }
    } catch (IOException e) {
      throw failure(folder, e);
    }
    return bytes;
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw failure(folder, e);
    }
  }

  private static ByteBuffer part(byte[] bytes, int start, int end) {
    return ByteBuffer.wrap(bytes, start, Math.min(MAX_TRANSFER_BYTES, end - start));
  }

  private static RuntimeException failure(Path folder, IOException cause) {
    return cause instanceof ClosedByInterruptException
        ? new CancellationException("Interrupted while spilling.")
        : new UncheckedIOException(
            "Cannot spill to %s, which must be a directory with room for a group's rows uncompressed: %s"
                .formatted(folder, cause),
            cause);
  }
}
