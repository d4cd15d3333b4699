package io.sinter.engine.columnar;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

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
  private final InputFile input;
  private final ReadLimits limits;
  private final long tailStart;
  private final byte[] tail;
  private final FileMetaData footer;

  ParquetInput(FileIO io, ContentFile<?> file, ReadLimits limits) throws NeedsRecords {
    if (file.format() != FileFormat.PARQUET) {
      throw new NeedsRecords("the file is " + file.format());
    }
    long size = file.fileSizeInBytes();
    this.file = file;
    this.input = io.newInputFile(file.location(), size);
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

  ReadLimits limits() {
    return limits;
  }

  /** The bytes that stay in memory with this object. */
  int heldBytes() {
    return tail.length;
  }

  /** Begins to read a range. */
  Future<Cursor> fetch(long start, int length) {
    if (start >= tailStart) {
      return CompletableFuture.completedFuture(range(start, length));
    }
    return CompletableFuture.supplyAsync(() -> range(start, length), limits.storage());
  }

  Cursor range(long start, int length) {
    if (start < 0 || length < 0 || start > file.fileSizeInBytes() - length) {
      throw new CorruptInput(
          "its footer names " + length + " bytes at " + start + ", outside the file");
    }
    return start >= tailStart
        ? new Cursor(tail, (int) (start - tailStart), length)
        : new Cursor(read(start, length), 0, length);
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
    try (SeekableInputStream stream = input.newStream()) {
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
      throw new CorruptInput(
          "it is shorter than the " + file.fileSizeInBytes() + " bytes that its manifest says", e);
    }
  }

  private FileMetaData readFooter() throws NeedsRecords {
    int magic = tail.length < TRAILER_BYTES ? 0 : Bytes.intAt(tail, tail.length - Integer.BYTES);
    if (magic == ENCRYPTED_MAGIC) {
      throw new NeedsRecords("the file is encrypted");
    } else if (magic != MAGIC) {
      throw new CorruptInput("it does not end as a Parquet file does");
    }
    int length = Bytes.intAt(tail, tail.length - TRAILER_BYTES);
    long start = file.fileSizeInBytes() - TRAILER_BYTES - length;
    if (length <= 0 || start < Integer.BYTES || length > limits.maxPageBytes()) {
      throw new CorruptInput("it claims a footer of " + length + " bytes");
    }
    Cursor bytes = range(start, length);
    try {
      return Util.readFileMetaData(
          new ByteArrayInputStream(bytes.array, bytes.position, length), length);
    } catch (IOException | RuntimeException e) {
      throw new CorruptInput("its footer is not valid", e);
    }
  }

  private void checkRowGroups() throws NeedsRecords {
    if (footer.isSetEncryption_algorithm()) {
      throw new NeedsRecords("the file is encrypted");
    }
    long rows = 0;
    for (RowGroup group : footer.getRow_groups()) {
      if (group.getNum_rows() < 0 || group.getNum_rows() > Integer.MAX_VALUE - rows) {
        throw new CorruptInput("it claims a row group of " + group.getNum_rows() + " rows");
      }
      rows += group.getNum_rows();
      for (ColumnChunk chunk : group.getColumns()) {
        if (!chunk.isSetMeta_data()) {
          throw new CorruptInput("its footer does not describe every column");
        } else if (!Compression.supports(chunk.getMeta_data().getCodec())) {
          throw new NeedsRecords("the file is compressed with " + chunk.getMeta_data().getCodec());
        }
      }
    }
    if (file.content() == FileContent.DATA && rows != file.recordCount()) {
      throw new CorruptInput(
          "it holds " + rows + " rows, and its manifest says " + file.recordCount());
    }
  }
}
