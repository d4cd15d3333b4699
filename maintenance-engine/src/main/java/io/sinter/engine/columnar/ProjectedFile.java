package io.sinter.engine.columnar;

import io.sinter.engine.storage.Records;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/**
 * An open Parquet file, and a recipe for each wanted column. It hands out its row groups in order.
 */
final class ProjectedFile {
  private final ParquetInput input;
  private final List<Recipe> recipes;
  private final Iterator<RowGroup> groups;
  private int nextRow;
  private @Nullable InputRowGroup ahead;

  ProjectedFile(ParquetInput input, int storedColumns, List<Recipe> recipes) {
    List<RowGroup> all = input.footer().getRow_groups();
    if (all.stream().anyMatch(group -> group.getColumnsSize() != storedColumns)) {
      throw new CorruptInput("a row group does not have the columns of the schema");
    }
    this.input = input;
    this.recipes = recipes;
    this.groups = all.stream().filter(group -> group.getNum_rows() > 0).iterator();
    fetchAhead();
  }

  /** Null after the last. The one behind it is being fetched by then. */
  @Nullable InputRowGroup next() {
    InputRowGroup group = ahead;
    try {
      fetchAhead();
    } catch (RuntimeException e) {
      throw Records.unreadable(input.file(), e);
    }
    return group;
  }

  private void fetchAhead() {
    ahead = null;
    if (groups.hasNext()) {
      ahead = new InputRowGroup(input, groups.next(), nextRow, recipes);
      nextRow += ahead.rows();
    }
  }
}
