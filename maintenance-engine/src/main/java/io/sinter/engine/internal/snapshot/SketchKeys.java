package io.sinter.engine.internal.snapshot;

import org.apache.iceberg.BlobMetadata;

/** The properties of the blobs in which Sinter stores sketches. */
public final class SketchKeys {
  public static final String ESTIMATE = "ndv";
  public static final String TYPE = "sinter.type";
  public static final String ROWS = "sinter.rows";
  public static final String REMOVED_ROWS = "sinter.removed-rows";

  private SketchKeys() {}

  /** Whether it says for itself if it has rows that its snapshot lacks. Trino's do not. */
  public static boolean countsRemovedRows(BlobMetadata blob) {
    return blob.properties().containsKey(REMOVED_ROWS);
  }

  public static boolean hasRemovedRows(BlobMetadata blob) {
    return !blob.properties().getOrDefault(REMOVED_ROWS, "0").equals("0");
  }
}
