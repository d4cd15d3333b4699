package io.sinter.engine.rewrite;

import io.sinter.engine.storage.Records;
import java.io.IOException;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** Reads the rows of a source that are not deleted. */
public final class LiveRecords {
  private static final int ROWS_PER_CHECKPOINT = 4096;

  private LiveRecords() {}

  /** Gives each row, in the task's schema, with its position in the file. */
  public static void forEach(MergeTask task, Source source, ObjIntConsumer<Record> visitor) {
    forEach(task, source, task.schema(), visitor);
  }

  /** Gives only some columns of each row. */
  static void forEach(
      MergeTask task, Source source, Schema columns, ObjIntConsumer<Record> visitor) {
    DataFile file = source.file();
    int position = 0;
    boolean visiting = false;
    try (CloseableIterable<Record> rows = Records.ofData(task.table(), file, columns)) {
      for (Record row : rows) {
        if (position % ROWS_PER_CHECKPOINT == 0) {
          task.checkpoint().run();
        }
        if (!source.deleted().contains(position)) {
          visiting = true;
          visitor.accept(row, position);
          visiting = false;
        }
        position++;
      }
      if (position != file.recordCount()) {
        throw new IOException(
            "it holds " + position + " rows, and its manifest says " + file.recordCount());
      }
    } catch (IOException | RuntimeException e) {
      // A full disk is no fault of the input.
      throw visiting && e instanceof RuntimeException failure
          ? failure
          : Records.unreadable(file, e);
    }
  }
}
