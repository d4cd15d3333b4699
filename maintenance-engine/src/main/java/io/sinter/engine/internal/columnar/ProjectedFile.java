package io.sinter.engine.internal.columnar;

import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.jspecify.annotations.Nullable;

/** An open file, and a mapping for each wanted column. It hands out its rows in order. */
interface ProjectedFile extends AutoCloseable {
  /** Null after the last. A row group can still be read once the file is closed. */
  @Nullable InputRowGroup next();

  @Override
  void close();

  /** A delete file may hold more rows than its manifest says, and readers apply them all. */
  static boolean matchesRowCount(ContentFile<?> file, long rows) {
    return file.content() == FileContent.DATA
        ? rows == file.recordCount()
        : rows >= file.recordCount();
  }
}
