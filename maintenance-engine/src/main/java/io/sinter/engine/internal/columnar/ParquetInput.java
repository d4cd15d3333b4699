package io.sinter.engine.internal.columnar;

import static java.util.stream.Collectors.toSet;

import io.sinter.engine.internal.storage.ParquetFooters;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.IntSummaryStatistics;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;

/** A Parquet file whose footer has been read, and ranged reads of the rest. */
final class ParquetInput {
  private static final int MAGIC = 0x31524150;
  private static final int ENCRYPTED_MAGIC = 0x45524150;
  private static final int TRAILER_BYTES = 8;
  private static final int READ_ATTEMPTS = 3;
  private static final int FOOTER_GUESS_BYTES = 64 << 10;

  /** The JDK reads a file through a native buffer as large as the request, and keeps it. */
  private static final int READ_BYTES = 256 << 10;

  private final ContentFile<?> file;
  private final FileIO io;
  private final ReadLimits limits;
  private final long tailStart;
  private final byte[] tail;
  private final FileMetaData footer;
  private final IntSummaryStatistics columnCounts = new IntSummaryStatistics();
  private int footerBytes;

  static ParquetInput open(FileIO io, ContentFile<?> file, ReadLimits limits) {
    try {
      return new ParquetInput(io, file, limits);
    } catch (RuntimeException e) {
      throw BadInputException.withFile(file, e);
    }
  }

  private ParquetInput(FileIO io, ContentFile<?> file, ReadLimits limits) {
    long size = file.fileSizeInBytes();
    this.file = file;
    this.io = io;
    this.limits = limits;
    this.tailStart = size <= limits.wholeFileBytes() ? 0 : Math.max(0, size - FOOTER_GUESS_BYTES);
    this.tail = read(tailStart, (int) (size - tailStart));
    this.footer = readFooter();
    checkRowGroups();
  }

  ContentFile<?> file() {
    return file;
  }

  FileMetaData footer() {
    return footer;
  }

  int footerBytes() {
    return footerBytes;
  }

  /** Whether every row group that has rows has so many columns. */
  boolean hasColumns(int count) {
    return columnCounts.getMin() >= count && columnCounts.getMax() <= count;
  }

  Set<CompressionCodec> codecs() {
    return footer.getRow_groups().stream()
        .flatMap(group -> group.getColumns().stream())
        .map(chunk -> chunk.getMeta_data().getCodec())
        .collect(toSet());
  }

  ReadLimits limits() {
    return limits;
  }

  /** Begins to read a range. */
  Future<ByteCursor> fetch(long start, int length) {
    if (start >= tailStart) {
      return CompletableFuture.completedFuture(range(start, length));
    }
    return CompletableFuture.supplyAsync(() -> range(start, length), limits.storage());
  }

  ByteCursor range(long start, int length) {
    if (start < 0 || length < 0 || start > file.fileSizeInBytes() - length) {
      throw new BadInputException(
          "its footer names " + length + " bytes at " + start + ", outside the file");
    }
    return start >= tailStart
        ? new ByteCursor(tail, (int) (start - tailStart), length)
        : new ByteCursor(read(start, length), 0, length);
  }

  /** Iceberg resumes a stream whose connection broke, but not a ranged read. */
  private byte[] read(long start, int length) {
    for (int attempt = 1; ; attempt++) {
      try {
        return readOnce(start, length);
      } catch (IOException e) {
        if (attempt == READ_ATTEMPTS) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  private byte[] readOnce(long start, int length) throws IOException {
    byte[] bytes = new byte[length];
    try (SeekableInputStream stream =
        io.newInputFile(file.location(), file.fileSizeInBytes()).newStream()) {
      if (stream instanceof RangeReadable ranged) {
        ranged.readFully(start, bytes);
      } else {
        stream.seek(start);
        for (int offset = 0; offset < length; offset += READ_BYTES) {
          IOUtil.readFully(stream, bytes, offset, Math.min(READ_BYTES, length - offset));
        }
      }
      return bytes;
    } catch (EOFException e) {
      // A connection that broke ends early too.
      if (io.newInputFile(file.location()).getLength() >= file.fileSizeInBytes()) {
        throw e;
      }
      throw new BadInputException(
          "it is shorter than the " + file.fileSizeInBytes() + " bytes that its manifest says", e);
    }
  }

  private FileMetaData readFooter() {
    int magic =
        tail.length < TRAILER_BYTES ? 0 : ByteArrayBuilder.intAt(tail, tail.length - Integer.BYTES);
    if (magic == ENCRYPTED_MAGIC) {
      throw BadInputException.unsupported("it is encrypted");
    } else if (magic != MAGIC) {
      throw new BadInputException("it does not end with Parquet's magic number");
    }
    int length = ByteArrayBuilder.intAt(tail, tail.length - TRAILER_BYTES);
    long start = file.fileSizeInBytes() - TRAILER_BYTES - length;
    if (length <= 0 || start < Integer.BYTES) {
      throw new BadInputException("it claims a footer of " + length + " bytes");
    } else if (length > limits.memory().mostBytes()) {
      // One string may be nearly all of it.
      throw limits.memory().exceeded("its footer", length, length);
    }
    footerBytes = length;
    return ParquetFooters.read(
        (offset, count) -> {
          ByteCursor bytes = range(start + offset, count);
          return new ByteArrayInputStream(bytes.array, bytes.position, count);
        },
        length,
        cause -> new BadInputException("its footer is not valid", cause));
  }

  private void checkRowGroups() {
    if (footer.isSetEncryption_algorithm()) {
      throw BadInputException.unsupported("it is encrypted");
    }
    long rows = 0;
    for (RowGroup group : footer.getRow_groups()) {
      if (group.getNum_rows() < 0 || group.getNum_rows() > Integer.MAX_VALUE - rows) {
        throw new BadInputException("it claims a row group of " + group.getNum_rows() + " rows");
      }
      rows += group.getNum_rows();
      if (group.getNum_rows() > 0) {
        columnCounts.accept(group.getColumnsSize());
      }
      for (ColumnChunk chunk : group.getColumns()) {
        if (!chunk.isSetMeta_data()) {
          throw new BadInputException("its footer does not describe every column");
        } else if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
          throw BadInputException.unsupported("its footer puts a column into another file");
        }
      }
    }
    if (!ProjectedFile.matchesRowCount(file, rows)) {
      throw BadInputException.wrongRowCount(file, rows);
    }
  }
}
