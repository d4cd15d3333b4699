package io.sinter.engine.internal.snapshot;

import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;

/** What the keys of a snapshot's summary are about. */
public final class SummaryKeys {
  /** Marks the copy of a branch's snapshot that Sinter made to move the branch. */
  public static final String MOVED_AFTER = "sinter.moved-after";

  /** Marks a snapshot that Sinter wrote, and says what for. */
  public static final String RUN_TYPE = "sinter.run-type";

  /** Marks a snapshot of the readable view, and names the snapshot of main whose rows it has. */
  public static final String READABLE_SOURCE = "sinter.readable-source";

  private static final Pattern COMPUTED =
      Pattern.compile(
          "(added|deleted|removed|total)-(records|files-size|dvs|(data|delete|duplicate)-files"
              + "|(position|equality)-(deletes|delete-files))"
              + "|manifests-(created|replaced|kept)|entries-processed"
              + "|changed-partition-count|partition-summaries-included|partitions\\..*");

  private static final Pattern ORIGIN =
      Pattern.compile(
          "operation|replace-partitions|wap\\.id|source-snapshot-id|engine-(name|version)"
              + "|iceberg-version|app-(id|name)|spark\\.app\\.id|trino_(query_id|user)|sinter\\..*");

  private SummaryKeys() {}

  /** Anyone can write the key, so this is only a hint. */
  public static boolean isMovedCopy(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(MOVED_AFTER);
  }

  /** Whether it looks like a snapshot of the readable view, which has no parent. */
  public static boolean isReadableCopy(Snapshot snapshot) {
    return snapshot.parentId() == null
        && snapshot.summary() != null
        && snapshot.summary().containsKey(READABLE_SOURCE);
  }

  /** Whether it describes files and manifests, and so changes when the snapshot is written anew. */
  public static boolean isComputed(String key) {
    return COMPUTED.matcher(key).matches();
  }

  /**
   * Whether a writer may look for it later, as a streaming job does for its checkpoint. Every tool
   * has keys of its own for that, so any key counts that is not known to be about one commit.
   */
  public static boolean mayRecordProgress(String key) {
    return !isComputed(key) && !ORIGIN.matcher(key).matches();
  }
}
