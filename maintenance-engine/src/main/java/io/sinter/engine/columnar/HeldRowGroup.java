package io.sinter.engine.columnar;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * Rows that were decoded ahead of their use.
 *
 * @param columns by the index of the stored column; null for one that no recipe reads
 */
record HeldRowGroup(
    ContentFile<?> file,
    int firstRow,
    int rows,
    long heldBytes,
    List<Recipe> recipes,
    List<@Nullable HeldEntries> columns)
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
  public Recipe recipe(int column) {
    return recipes.get(column);
  }

  @Override
  public EntrySource open(int column, @Nullable EntrySource spare) {
    return requireNonNull(columns.get(requireNonNull(recipe(column).stored()).index())).open();
  }
}
