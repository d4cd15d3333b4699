package io.sinter.engine.rewrite;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileWriterFactory;
import org.jspecify.annotations.Nullable;

/** Writes the records of one partition to Parquet files of the target size. */
final class RollingRecords implements AutoCloseable {
  private static final int ROWS_PER_SIZE_CHECK = 100;

  private final MergeTask task;
  private final FileWriterFactory<Record> writers;
  private final List<DataFile> files = new ArrayList<>();
  private long rowsToCome;
  private double bytesPerRow;
  private @Nullable DataWriter<Record> open;
  private long rowsInOpen;

  /** The estimates keep a file from ending early: a writer's length counts its raw buffers. */
  RollingRecords(MergeTask task, long expectedRows, double expectedBytesPerRow) {
    this.task = task;
    this.writers =
        new GenericFileWriterFactory.Builder(task.table())
            .dataSchema(task.schema())
            .dataFileFormat(FileFormat.PARQUET)
            .build();
    this.rowsToCome = expectedRows;
    this.bytesPerRow = expectedBytesPerRow;
  }

  void write(Record row) {
    if (open == null) {
      open =
          writers.newDataWriter(
              EncryptedFiles.plainAsEncryptedOutput(task.newFile().get()),
              task.spec(),
              task.partition());
    }
    open.write(row);
    rowsToCome--;
    if (++rowsInOpen % ROWS_PER_SIZE_CHECK == 0 && isFull(open.length())) {
      close();
    }
  }

  /** The index, among {@link #files}, of the file that takes the next row. */
  int nextFile() {
    return files.size();
  }

  long nextPosition() {
    return rowsInOpen;
  }

  List<DataFile> files() {
    return List.copyOf(files);
  }

  private boolean isFull(long length) {
    long target = task.targetFileSize();
    boolean reached =
        length >= target && (rowsInOpen * bytesPerRow >= target || length >= 4 * target);
    return reached && rowsToCome >= rowsInOpen / 4;
  }

  @Override
  public void close() {
    DataWriter<Record> writer = open;
    if (writer == null) {
      return;
    }
    open = null;
    try {
      writer.close();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot finish a data file", e);
    }
    DataFile file = writer.toDataFile();
    files.add(file);
    bytesPerRow = file.fileSizeInBytes() / (double) file.recordCount();
    rowsInOpen = 0;
  }
}
