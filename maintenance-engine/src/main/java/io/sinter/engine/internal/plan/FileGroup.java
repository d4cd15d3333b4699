package io.sinter.engine.internal.plan;

import io.sinter.engine.api.Totals;
import io.sinter.engine.internal.rewrite.SortPart;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * A part of a run that can be done apart from the others, on any node.
 *
 * @param files the locations of data files, in the order in which their rows are written
 * @param part the only rows to write, if the group's sort is divided
 */
public record FileGroup(Kind kind, List<String> files, long bytes, @Nullable SortPart part) {
  /** What is done with the files. */
  public enum Kind {
    /** Merge files of one partition, and keep their spec. */
    MERGE,
    /** As {@link #MERGE}, but worth publishing even if it leaves as many files as before. */
    REWRITE,
    /** Rewrite files of older specs into the current one. */
    REPARTITION,
    /** Find the rows that equality deletes remove from files of one partition. */
    CONVERT,
    /** Read nothing, and drop the delete files that apply to nothing. */
    SWEEP
  }

  public FileGroup(Kind kind, List<String> files, long bytes) {
    this(kind, files, bytes, null);
  }

  static FileGroup of(Kind kind, List<DataFile> files) {
    return new FileGroup(
        kind, files.stream().map(DataFile::location).toList(), Totals.of(files).dataBytes());
  }

  public FileGroup withPart(SortPart range) {
    return new FileGroup(kind, files, bytes, range);
  }

  public boolean rewrites() {
    return kind != Kind.CONVERT && kind != Kind.SWEEP;
  }
}
