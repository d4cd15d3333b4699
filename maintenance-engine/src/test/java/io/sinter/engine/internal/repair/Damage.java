package io.sinter.engine.internal.repair;

import io.sinter.testing.TableWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/** What goes wrong with a table's files. */
final class Damage {
  private Damage() {}

  /** Gives the bytes that the file had. */
  static byte[] lose(String location) throws IOException {
    byte[] bytes = Files.readAllBytes(Path.of(location));
    Files.delete(Path.of(location));
    return bytes;
  }

  static void zero(String location) throws IOException {
    Files.write(Path.of(location), new byte[(int) Files.size(Path.of(location))]);
  }

  /** Zeroes a stretch of a file of a thousand rows, and spares its header and footer. */
  static void zeroAPage(String location) throws IOException {
    byte[] bytes = Files.readAllBytes(Path.of(location));
    Arrays.fill(bytes, bytes.length / 2, bytes.length / 2 + 2000, (byte) 0);
    Files.write(Path.of(location), bytes);
  }

  static void truncate(String location) throws IOException {
    byte[] bytes = Files.readAllBytes(Path.of(location));
    Files.write(Path.of(location), Arrays.copyOf(bytes, bytes.length - 30));
  }

  /** Appends a file whose entry is off by so many bytes and rows. Gives the true entry. */
  static DataFile appendMisstated(
      TableWriter writer, Table table, List<Record> rows, long bytes, long count) {
    DataFile file = writer.files().data(rows).get(0);
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .copy(file)
                .withFileSizeInBytes(file.fileSizeInBytes() + bytes)
                .withRecordCount(file.recordCount() + count)
                .build())
        .commit();
    return file;
  }
}
