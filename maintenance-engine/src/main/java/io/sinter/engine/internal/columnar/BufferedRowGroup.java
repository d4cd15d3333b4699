package io.sinter.engine.internal.columnar;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * Rows that were decoded ahead of their use.
 *
 * @param columns by the index of the stored column; null for one that no mapping reads
 */
record BufferedRowGroup(
    ContentFile<?> file,
    int firstRow,
    int rows,
    long heldBytes,
    List<ColumnMapping> mappings,
    List<@Nullable BufferedEntries> columns)
    implements InputRowGroup {

  @Override
  public long compressedBytes() {
    return (long) ((double) file.fileSizeInBytes() * rows / Math.max(rows, file.recordCount()));
  }

  @Override
  public double decodedBytes() {
    return (double) heldBytes;
  }

  @Override
  public ColumnMapping mapping(int column) {
    return mappings.get(column);
  }

  @Override
  public EntrySource open(int column, @Nullable EntrySource spare) {
    return requireNonNull(columns.get(requireNonNull(mapping(column).storedColumn()).index()))
        .open();
  }
}
