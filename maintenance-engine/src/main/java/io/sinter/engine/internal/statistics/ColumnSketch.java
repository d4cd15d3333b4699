package io.sinter.engine.internal.statistics;

import static io.sinter.engine.internal.snapshot.SketchKeys.ESTIMATE;
import static io.sinter.engine.internal.snapshot.SketchKeys.REMOVED_ROWS;
import static io.sinter.engine.internal.snapshot.SketchKeys.ROWS;
import static io.sinter.engine.internal.snapshot.SketchKeys.TYPE;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BlobMetadata;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.PuffinCompressionCodec;
import org.apache.iceberg.puffin.StandardBlobTypes;
import org.apache.iceberg.types.Types;

/**
 * What a table's metadata says of one of Sinter's sketches.
 *
 * @param rows how many rows were added to it
 * @param removedRows the most of those that the table no longer has
 */
record ColumnSketch(Types.NestedField column, long estimate, long rows, long removedRows) {

  /**
   * Empty unless Sinter made the blob for the rows of this snapshot, and for the column in its
   * present type, since a widened value hashes differently.
   */
  static Optional<ColumnSketch> of(BlobMetadata blob, Snapshot snapshot, Types.NestedField column) {
    Map<String, String> properties = blob.properties();
    if (!isSketchOf(column, blob.type(), blob.fields())
        || blob.sourceSnapshotId() != snapshot.snapshotId()
        || blob.sourceSnapshotSequenceNumber() != snapshot.sequenceNumber()
        || !column.type().toString().equals(properties.get(TYPE))) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          new ColumnSketch(
              column,
              Long.parseLong(properties.getOrDefault(ESTIMATE, "")),
              Long.parseLong(properties.getOrDefault(ROWS, "")),
              Long.parseLong(properties.getOrDefault(REMOVED_ROWS, ""))));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  static boolean isSketchOf(Types.NestedField column, String blobType, List<Integer> fields) {
    return blobType.equals(StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1)
        && fields.equals(List.of(column.fieldId()));
  }

  /** Hashes hardly compress, and without compression a blob's length bounds what reading takes. */
  Blob toBlob(ThetaSketch sketch, Snapshot snapshot) {
    return new Blob(
        StandardBlobTypes.APACHE_DATASKETCHES_THETA_V1,
        List.of(column.fieldId()),
        snapshot.snapshotId(),
        snapshot.sequenceNumber(),
        sketch.toBytes(),
        PuffinCompressionCodec.NONE,
        Map.of(
            ESTIMATE, String.valueOf(sketch.estimate()),
            TYPE, column.type().toString(),
            ROWS, String.valueOf(rows),
            REMOVED_ROWS, String.valueOf(removedRows)));
  }
}
