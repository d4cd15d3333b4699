package io.sinter.engine.internal.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** One local file. Only a missing file is "not found": a denied read stays an I/O error. */
record LocalFile(String location) implements InputFile, OutputFile {
  private static final int BUFFER_BYTES = 8192;
  private static final int WRITE_BUFFER_BYTES = 256 << 10;

  /** The disk takes a large file in parts of this size, while the rest is still being written. */
  private static final int SYNC_BYTES = 8 << 20;

  @Override
  public long getLength() {
    try {
      return Files.size(LocalIO.path(location));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public boolean exists() {
    return !Files.notExists(LocalIO.path(location));
  }

  @Override
  public SeekableInputStream newStream() {
    try {
      return new Input(FileChannel.open(LocalIO.path(location)));
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public PositionOutputStream create() {
    return open(WRITE, CREATE_NEW);
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return open(WRITE, CREATE, TRUNCATE_EXISTING);
  }

  @Override
  public InputFile toInputFile() {
    return this;
  }

  @Override
  public String toString() {
    return location;
  }

  private PositionOutputStream open(OpenOption... options) {
    Path path = LocalIO.path(location);
    try {
      Path folder = requireNonNull(path.getParent());
      // For a folder that exists, createDirectories throws and catches an exception.
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      return new Output(FileChannel.open(path, options));
    } catch (FileAlreadyExistsException e) {
      throw new AlreadyExistsException(e, "Cannot create %s: it exists", location);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot create " + location + ": " + e, e);
    }
  }

  private RuntimeException unreadable(IOException cause) {
    String why = cause instanceof AccessDeniedException ? ": permission is denied" : "";
    return cause instanceof NoSuchFileException
        ? new NotFoundException(cause, "Cannot read %s: it does not exist", location)
        : new UncheckedIOException(
            "Cannot read " + location + ": " + cause.getMessage() + why, cause);
  }

  private static final class Input extends SeekableInputStream {
    private final FileChannel channel;
    private final ByteBuffer window = ByteBuffer.allocate(BUFFER_BYTES).limit(0);
    private long windowStart;
    private long position;

    Input(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long target) {
      position = target;
    }

    @Override
    public int read() throws IOException {
      return inWindow() || fill() ? window.get((int) (position++ - windowStart)) & 0xff : -1;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      if (length == 0) {
        return 0;
      }
      int count;
      if (!inWindow() && length >= BUFFER_BYTES) {
        count = channel.read(ByteBuffer.wrap(bytes, offset, length), position);
      } else if (inWindow() || fill()) {
        int start = (int) (position - windowStart);
        count = Math.min(length, window.limit() - start);
        window.get(start, bytes, offset, count);
      } else {
        count = -1;
      }
      position += Math.max(count, 0);
      return count;
    }

    @Override
    public long skip(long count) throws IOException {
      long skipped = Math.max(0, Math.min(count, channel.size() - position));
      position += skipped;
      return skipped;
    }

    @Override
    public void close() throws IOException {
      channel.close();
    }

    private boolean inWindow() {
      return position >= windowStart && position < windowStart + window.limit();
    }

    private boolean fill() throws IOException {
      windowStart = position;
      channel.read(window.clear(), position);
      return window.flip().hasRemaining();
    }
  }

  private static final class Output extends PositionOutputStream {
    private final FileChannel channel;
    private final OutputStream buffered;
    private long position;
    private long syncedUpTo;

    /** A system reports a failed write to one sync alone, so a failure here stays until the end. */
    private CompletableFuture<Void> syncing = CompletableFuture.completedFuture(null);

    Output(FileChannel channel) {
      this.channel = channel;
      this.buffered =
          new BufferedOutputStream(Channels.newOutputStream(channel), WRITE_BUFFER_BYTES);
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      buffered.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      buffered.write(bytes, offset, length);
      position += length;
      if (position - syncedUpTo >= SYNC_BYTES && syncing.isDone()) {
        syncedUpTo = position;
        syncing = syncing.thenRunAsync(this::sync, Parallel.THREADS);
      }
    }

    @Override
    public void flush() throws IOException {
      buffered.flush();
    }

    @Override
    public void close() throws IOException {
      if (channel.isOpen()) {
        try (channel) {
          buffered.flush();
          // A commit may name this file next, and must not outlive it in a power cut.
          channel.force(false);
          syncing.join();
        } catch (CompletionException e) {
          throw new IOException(e.getMessage(), e.getCause());
        }
      }
    }

    private void sync() {
      try {
        channel.force(false);
      } catch (IOException e) {
        throw new CompletionException(e);
      }
    }
  }
}
