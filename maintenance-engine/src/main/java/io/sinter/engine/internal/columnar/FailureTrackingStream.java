package io.sinter.engine.internal.columnar;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.avro.SystemLimitException;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file's bytes, for a library that reports a failure of the storage as it reports damage. Only
 * damage may be remembered as a refusal.
 */
final class FailureTrackingStream extends SeekableInputStream {
  private interface Call {
    long on(SeekableInputStream stream) throws IOException;
  }

  private final FileIO io;
  private final ContentFile<?> file;
  private final SeekableInputStream stream;
  private volatile @Nullable Exception failure;

  FailureTrackingStream(FileIO io, ContentFile<?> file) {
    this.io = io;
    this.file = file;
    this.stream = io.newInputFile(file.location(), file.fileSizeInBytes()).newStream();
  }

  /** What to throw for a failure of whoever was reading this stream. */
  RuntimeException classifyFailure(Exception thrown) {
    Exception storage = failure;
    if (storage != null) {
      return new IllegalStateException(storage.getMessage(), storage);
    }
    if (thrown instanceof SystemLimitException) {
      // Avro sets its limits by the size of the heap.
      return new IllegalStateException(thrown.getMessage() + ". Give Sinter a larger heap", thrown);
    }
    return thrown instanceof BadInputException || thrown instanceof MemoryExceededException
        ? (RuntimeException) thrown
        : new BadInputException("its content is not valid", thrown);
  }

  @Override
  public long getPos() throws IOException {
    return track(SeekableInputStream::getPos);
  }

  @Override
  public void seek(long position) throws IOException {
    track(
        source -> {
          source.seek(position);
          return position;
        });
  }

  @Override
  public int read() throws IOException {
    return (int) track(SeekableInputStream::read);
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    return (int) track(source -> source.read(target, offset, length));
  }

  @Override
  public void close() {
    try {
      stream.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private long track(Call call) throws IOException {
    try {
      long result = call.on(stream);
      if (result < 0
          && stream.getPos() < file.fileSizeInBytes()
          && stream.getPos() < io.newInputFile(file.location()).getLength()) {
        throw new EOFException("the storage ended the stream before the end of the file");
      }
      return result;
    } catch (IOException | RuntimeException e) {
      failure = e;
      throw e;
    }
  }
}
