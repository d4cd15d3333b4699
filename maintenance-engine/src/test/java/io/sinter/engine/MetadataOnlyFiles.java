package io.sinter.engine;

import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;

/** Files that are listed in a table and exist nowhere, for tests of what reads only metadata. */
public final class MetadataOnlyFiles {
  public static final long KB = 1 << 10;
  public static final long MB = 1 << 20;

  private final Table table;

  /** The table is partitioned by {@link TestWarehouse#BY_PART}. */
  public MetadataOnlyFiles(Table table) {
    this.table = table;
  }

  /** Appends a file of each size in one commit, with a row for each hundred bytes. */
  public List<DataFile> append(String part, long... sizes) {
    return appendNamed("", part, sizes);
  }

  public List<DataFile> appendNamed(String prefix, String part, long... sizes) {
    List<DataFile> files =
        LongStream.of(sizes)
            .mapToObj(
                bytes ->
                    DataFiles.builder(TestWarehouse.BY_PART)
                        .withPath(newPath(prefix))
                        .withPartitionPath("part=" + part)
                        .withFileSizeInBytes(bytes)
                        .withRecordCount(Math.max(1, bytes / 100))
                        .build())
            .toList();
    AppendFiles append = table.newFastAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  public static long[] times(int files, long bytes) {
    return LongStream.generate(() -> bytes).limit(files).toArray();
  }

  public void deleteKeys(String part, long rows) {
    commit(deletes(rows).ofEqualityDeletes(1).withPartitionPath("part=" + part));
  }

  public void deletePositions(DataFile file, long rows) {
    commit(
        deletes(rows)
            .ofPositionDeletes()
            .withPartition(file.partition())
            .withReferencedDataFile(file.location()));
  }

  private FileMetadata.Builder deletes(long rows) {
    return FileMetadata.deleteFileBuilder(TestWarehouse.BY_PART)
        .withPath(newPath(""))
        .withFileSizeInBytes(KB)
        .withRecordCount(rows);
  }

  private void commit(FileMetadata.Builder deletes) {
    table.newRowDelta().addDeletes(deletes.build()).commit();
  }

  private String newPath(String prefix) {
    return table.location() + "/data/" + prefix + UUID.randomUUID() + ".parquet";
  }
}
