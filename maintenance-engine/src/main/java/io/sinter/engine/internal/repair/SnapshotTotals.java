package io.sinter.engine.internal.repair;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.engine.internal.files.ManifestSummary;
import io.sinter.engine.internal.files.SnapshotFiles;
import io.sinter.engine.internal.files.SnapshotIndex;
import io.sinter.engine.internal.storage.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;

/** Iceberg derives a snapshot's totals from its parent's, which wrong entries have gone into. */
final class SnapshotTotals {
  private static final List<String> KEYS =
      List.of(
          SnapshotSummary.TOTAL_DATA_FILES_PROP,
          SnapshotSummary.TOTAL_DELETE_FILES_PROP,
          SnapshotSummary.TOTAL_FILE_SIZE_PROP,
          SnapshotSummary.TOTAL_RECORDS_PROP,
          SnapshotSummary.TOTAL_POS_DELETES_PROP,
          SnapshotSummary.TOTAL_EQ_DELETES_PROP);

  private SnapshotTotals() {}

  /** The snapshot, which is to follow the head, with the totals of its own entries. */
  static Snapshot recount(SnapshotFiles head, Snapshot snapshot) {
    Map<String, Long> totals = new HashMap<>();
    Consumer<ManifestSummary.Entry> add =
        file -> {
          boolean data = file.kind() == ManifestSummary.Kind.DATA;
          String rows =
              switch (file.kind()) {
                case DATA -> SnapshotSummary.TOTAL_RECORDS_PROP;
                case EQUALITY -> SnapshotSummary.TOTAL_EQ_DELETES_PROP;
                default -> SnapshotSummary.TOTAL_POS_DELETES_PROP;
              };
          totals.merge(
              data
                  ? SnapshotSummary.TOTAL_DATA_FILES_PROP
                  : SnapshotSummary.TOTAL_DELETE_FILES_PROP,
              1L,
              Long::sum);
          totals.merge(SnapshotSummary.TOTAL_FILE_SIZE_PROP, file.bytes(), Long::sum);
          totals.merge(rows, file.rows(), Long::sum);
        };
    SnapshotIndex index = head.at(snapshot).index();
    index.forEachDataFile(add);
    index.forEachDeleteFile(add);
    ObjectNode json = Json.read(SnapshotParser.toJson(snapshot), ObjectNode.class);
    ObjectNode summary = json.withObjectProperty("summary");
    KEYS.forEach(key -> summary.put(key, String.valueOf(totals.getOrDefault(key, 0L))));
    return SnapshotParser.fromJson(json.toString());
  }
}
